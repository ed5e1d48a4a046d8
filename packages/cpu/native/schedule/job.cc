#include "schedule/job.h"

#include <algorithm>
#include <mutex>

#include "schedule/spin.h"

namespace tensorport::cpu {

void Job::open(int64_t seats, int64_t taskCount, Body body, const std::atomic<bool>& isAborted) {
  seats_ = seats;
  body_ = body;
  isAborted_ = &isAborted;
  int64_t start = 0;
  for (int64_t seat = 0; seat < seats; ++seat) {
    Share& share = shares_[static_cast<size_t>(seat)];
    share.next.store(start, std::memory_order_relaxed);
    start += (taskCount / seats) + (seat < taskCount % seats ? 1 : 0);
    share.end = start;
  }
  state_.store(static_cast<uint64_t>(seats - 1) << kRoomShift, std::memory_order_release);
}

void Job::close() {
  state_.fetch_and(~kRoomMask, std::memory_order_relaxed);
  const auto isDone = [this] { return isDeserted(); };
  if (isDone() || spinUntil(SpinClock::now() + kSpinTime, isDone)) {
    return;
  }
  std::unique_lock lock(mutex_);
  state_.fetch_or(kLeaderSleeps, std::memory_order_relaxed);
  deserted_.wait(lock, isDone);
}

int64_t Job::join() {
  constexpr uint64_t kOneMore = (uint64_t{1} << kJoinsShift) + 1;
  uint64_t state = state_.load(std::memory_order_relaxed);
  while (hasRoom(state)) {
    if (state_.compare_exchange_weak(state, state + kOneMore, std::memory_order_acquire,
                                     std::memory_order_relaxed)) {
      return 1 + (static_cast<int64_t>(state >> kJoinsShift) % (seats_ - 1));
    }
  }
  return -1;
}

void Job::leave() {
  if ((state_.fetch_sub(1, std::memory_order_release) & kLeaderSleeps) != 0) {
    const std::lock_guard lock(mutex_);
    deserted_.notify_one();
  }
}

}  // namespace tensorport::cpu
