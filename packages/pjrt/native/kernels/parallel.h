#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <new>
#include <thread>
#include <utility>

#include "ordering.h"
#include "xla/ffi/api/ffi.h"

namespace tensorport::kernels {

/// Hands out the tasks of one `parallelFor`. The caller and its helpers own it together, because a
/// helper may start long after the caller has returned.
class TaskCounter {
 public:
  TaskCounter(int64_t taskCount, int64_t threadCount)
      : taskCount_(taskCount), threadCount_(threadCount) {}

  /// Runs tasks until all are taken. `body` is followed only for a task that is unfinished, and so
  /// only while its owner is still waiting.
  template <typename Body>
  void runTasks(const Body* body) noexcept {
    int64_t task = take();
    while (task < taskCount_) {
      // Taking a task early tells the body what to prefetch. The last few are left for whichever
      // thread is free first.
      const int64_t firstFree = taken_.load(std::memory_order_relaxed);
      const bool takesEarly = firstFree + threadCount_ <= taskCount_;
      const int64_t next = takesEarly ? take() : firstFree;
      (*body)(task, next < taskCount_ ? next : task);
      finished_.fetch_add(1, std::memory_order_release);
      task = takesEarly ? next : take();
    }
  }

  /// Yields and never sleeps, because the last tasks end sooner than a sleeping thread wakes.
  void waitUntilFinished() const noexcept {
    while (finished_.load(std::memory_order_acquire) < taskCount_) {
      std::this_thread::yield();
    }
  }

 private:
  int64_t take() { return taken_.fetch_add(1, std::memory_order_relaxed); }

  int64_t taskCount_;
  int64_t threadCount_;
  std::atomic<int64_t> taken_ = 0;
  std::atomic<int64_t> finished_ = 0;
};

/// A task for XLA's pool. `Schedule` moves it to the heap, and then hands it to another thread.
template <typename Body>
class Helper {
 public:
  Helper(std::shared_ptr<TaskCounter> counter, const Body* body)
      : counter_(std::move(counter)), body_(body) {}

  Helper(Helper&& other) noexcept : Helper(std::move(other.counter_), other.body_) {
    happensBefore(this);
  }

  void operator()() const noexcept {
    happensAfter(this);
    counter_->runTasks(body_);
  }

 private:
  std::shared_ptr<TaskCounter> counter_;
  const Body* body_;
};

/// How many of the pool's threads a job of this many multiplications is worth.
inline int64_t usefulThreadCount(const xla::ffi::ThreadPool& pool, double work) {
  // About as many as take the time of waking a thread.
  constexpr double kMinWorkPerThread = 500'000;
  const double useful = std::min(work / kMinWorkPerThread, static_cast<double>(pool.num_threads()));
  return std::max<int64_t>(static_cast<int64_t>(useful), 1);
}

/// Calls `body(task, nextTask)` once for each task below `taskCount`, on this thread and on at most
/// `threadCount - 1` helpers from `pool`. `nextTask` is a hint for prefetching: the task that the
/// same thread is likely to run next, or `task` itself if none is left. `body` must not throw.
///
/// The caller waits only for tasks that a running helper has taken, so it may itself be one of the
/// pool's threads, and a busy pool only leaves it more to do.
template <typename Body>
void parallelFor(xla::ffi::ThreadPool& pool, int64_t threadCount, int64_t taskCount,
                 const Body& body) {
  threadCount = std::min(threadCount, taskCount);
  if (threadCount <= 1) {
    TaskCounter(taskCount, 1).runTasks(&body);
    return;
  }
  const auto counter = std::make_shared<TaskCounter>(taskCount, threadCount);
  for (int64_t helper = 1; helper < threadCount; ++helper) {
    try {
      pool.Schedule(Helper<Body>(counter, &body));
    } catch (const std::bad_alloc&) {
      break;  // Unwinding would free `body` under the helpers that are already running.
    }
  }
  counter->runTasks(&body);
  counter->waitUntilFinished();
}

}  // namespace tensorport::kernels
