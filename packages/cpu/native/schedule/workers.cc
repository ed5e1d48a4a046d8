#include "schedule/workers.h"

#include <mutex>
#include <string>
#include <system_error>

#include "tensorport/error.h"

namespace tensorport::cpu {

int64_t Workers::started() const {
  const std::lock_guard lock(mutex_);
  return started_;
}

void Workers::wake(int64_t count) {
  for (; count > 0 && awake() < limit_.load(); --count) {
    std::unique_lock lock(mutex_);
    if (awake() < started_) {
      ++awake_;
      ++calls_;
      lock.unlock();
      woken_.notify_one();
    } else if (started_ < limit_.load()) {
      try {
        start_();
        ++started_;
        ++awake_;
      } catch (const std::exception& error) {
        if (started_ == 0) {
          throw Error(kOutOfMemory, std::string("no thread could be started: ") + error.what() +
                                        ". Dispose of clients, or raise the limit on threads.");
        }
        limit_ = started_;
      }
    }
  }
}

void Workers::sleep(uint64_t seen, bool isBrief, std::chrono::seconds longest) {
  std::unique_lock lock(mutex_);
  isBrief = isBrief && !hasBriefSleeper_.exchange(true);
  // Whoever has news counts the awake after announcing it, so one of the two sees the other.
  --awake_;
  const auto isCalled = [this] { return calls_ > 0 || isClosed(); };
  if (news() == seen && isBrief) {
    woken_.wait_for(lock, longest, isCalled);
  } else if (news() == seen) {
    woken_.wait(lock, isCalled);
  }
  if (calls_ > 0) {
    --calls_;
  } else {
    ++awake_;
  }
  if (isBrief) {
    hasBriefSleeper_ = false;
  }
}

void Workers::close() {
  const std::lock_guard lock(mutex_);
  isClosed_ = true;
  announce();
  woken_.notify_all();
}

}  // namespace tensorport::cpu
