#include "schedule/scheduler.h"

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <exception>
#include <memory>
#include <thread>
#include <utility>

#include "schedule/leader.h"
#include "schedule/spin.h"
#include "tensorport/exit_gate.h"

namespace tensorport::cpu {
namespace {

/// While it lasts, this thread's arithmetic is IEEE's. A library that was built with fast math
/// makes the thread that loads it flush subnormals, and new threads inherit that.
class IeeeArithmetic {
 public:
  IeeeArithmetic() {
    std::fegetenv(&before_);
    std::fesetenv(FE_DFL_ENV);
  }
  IeeeArithmetic(const IeeeArithmetic&) = delete;
  IeeeArithmetic& operator=(const IeeeArithmetic&) = delete;
  ~IeeeArithmetic() { std::fesetenv(&before_); }

 private:
  std::fenv_t before_{};
};

}  // namespace

Scheduler::Scheduler(int64_t threadCount)
    : threadCount_(threadCount),
      workers_(threadCount,
               [this] {
                 std::thread([self = shared_from_this()] {
                   self->serve(self->helpersNumbered_++);
                 }).detach();
               }),
      jobs_(threadCount, static_cast<size_t>(threadCount * kMostDepth) + 1) {}

void Scheduler::submit(std::unique_ptr<Run> run) {
  if (workers_.started() == 0) {
    workers_.wake(1);
  }
  line_.add(std::move(run));
  workers_.announce();
  if (line_.hasStarted() || workers_.awake() == 0) {
    workers_.wake(1);
  }
}

void Scheduler::runHere(Run& run) {
  const IeeeArithmetic arithmetic;
  Batch batch;
  batch.tryAdd(run);
  line_.start(batch);
  lead(batch, kMostDepth);
  // Only the pool's threads free an arena that has become idle.
  if (arenas_.keptBytes() > 0 && !workers_.isAnyWatching()) {
    recruit(1);
  }
}

void Scheduler::abort(std::optional<int64_t> id) {
  for (const std::unique_ptr<Run>& run : line_.abort(id)) {
    run->finish();
  }
}

void Scheduler::close() {
  abort(std::nullopt);
  workers_.close();
  arenas_.trim({});
}

Scheduler::Statistics Scheduler::statistics() const {
  return {
      .counts = line_.counts(), .threads = workers_.started(), .keptBytes = arenas_.keptBytes()};
}

void Scheduler::serve(int64_t helper) noexcept {
  // Longer than a leader takes from one step's tasks to the next's.
  constexpr std::chrono::microseconds kPatience{10};
  const IeeeArithmetic arithmetic;
  bool takesAny = false;
  auto idleSince = SpinClock::now();
  while (!workers_.isClosed()) {
    const uint64_t news = workers_.news();
    takesAny = takesAny || hasCoresToSpare();
    const bool isWanted = takesAny ? line_.hasWaiting() : line_.hasUrgent();
    takesAny = isWanted && leadNext(takesAny ? std::nullopt : std::optional(kEndlessWork), 1);
    const SpinClock::duration idle = SpinClock::now() - idleSince;
    if (takesAny || help(helper, idle < kPatience, news)) {
      idleSince = SpinClock::now();
      continue;
    }
    if (idle < kSpinTime) {
      spinUntil(idleSince + (idle < kPatience ? kPatience : kSpinTime),
                [&] { return workers_.news() != news; });
      continue;
    }
    takesAny = line_.hasWaiting();
    if (!takesAny) {
      arenas_.trim(Arenas::kKeptFor);
      workers_.sleep(news, arenas_.keptBytes() > 0, Arenas::kKeptFor);
      idleSince = SpinClock::now();
    }
  }
}

bool Scheduler::hasCoresToSpare() const {
  return (leaders_.load() + 1) * kThreadsPerBatch <= threadCount_;
}

std::optional<double> Scheduler::leadNext(std::optional<double> aheadOf, int depth) noexcept {
  Batch batch;
  Runs runs;
  try {
    runs = line_.take(batch, aheadOf);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): they wait for the next try.
  }
  if (runs.empty()) {
    return std::nullopt;
  }
  // During exit, what the steps use may be destroyed already.
  while (!ExitGate::instance().enter()) {
    std::this_thread::sleep_for(std::chrono::hours(1));
  }
  leaders_ += depth == 1 ? 1 : 0;
  if (line_.hasWaiting()) {
    recruit(1);
  }
  lead(batch, depth);
  leaders_ -= depth == 1 ? 1 : 0;
  for (std::unique_ptr<Run>& run : runs) {
    run->finish();
    run.reset();
  }
  ExitGate::instance().leave();
  return batch.work();
}

void Scheduler::lead(Batch& batch, int depth) noexcept {
  try {
    Leader leader(*this, batch, depth);
    batch.execute(leader, arenas_);
  } catch (const std::bad_alloc&) {
    for (Run* run : batch.runs()) {
      run->fail(std::current_exception());
    }
  }
  line_.end(batch);
}

bool Scheduler::help(int64_t helper, bool isPatient, uint64_t news) noexcept {
  Job* job = jobs_.choose(helper, isPatient);
  const int64_t seat = job == nullptr ? -1 : job->join();
  if (seat >= 0) {
    recruit(job->seats() - 1);
    job->work(seat, [&] {
      offerCore();
      if (workers_.news() == news) {
        return true;
      }
      news = workers_.news();
      const bool isWanted = hasCoresToSpare() ? line_.hasWaiting() : line_.hasUrgent();
      return !isWanted && jobs_.choose(helper, /*isPatient=*/false, job) == job;
    });
    job->leave();
  }
  return job != nullptr;
}

void Scheduler::offerCore() const noexcept {
  constexpr std::chrono::microseconds kLongestHold{300};
  thread_local SpinClock::time_point offeredAt;
  if (line_.hasWaiting() && SpinClock::now() - offeredAt > kLongestHold) {
    std::this_thread::yield();
    offeredAt = SpinClock::now();
  }
}

void Scheduler::recruit(int64_t helpers) noexcept {
  // Waking one takes the caller some microseconds.
  constexpr int64_t kMostAtOnce = 2;
  try {
    workers_.wake(std::min(helpers - (workers_.awake() - leaders_.load()), kMostAtOnce));
  } catch (...) {  // NOLINT(bugprone-empty-catch): a leader can do all tasks itself.
  }
}

}  // namespace tensorport::cpu
