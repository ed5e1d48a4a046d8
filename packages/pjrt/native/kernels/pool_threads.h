#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <new>
#include <thread>
#include <utility>

#include "ordering.h"
#include "tensorport/kernels/threads.h"
#include "xla/ffi/api/ffi.h"

namespace tensorport::kernels {

/// Hands out the tasks of one `parallelFor`. The caller and its helpers own it together, because a
/// helper may start long after the caller has returned.
class TaskCounter {
 public:
  TaskCounter(int64_t taskCount, int64_t threadCount)
      : taskCount_(taskCount), threadCount_(threadCount) {}

  /// Runs tasks until all are taken. `body` is called only for a task that is unfinished, and so
  /// only while its owner is still waiting.
  void runTasks(Threads::Body body) noexcept {
    int64_t task = take();
    while (task < taskCount_) {
      // Taking a task early tells the body what to prefetch. The last few are left for whichever
      // thread is free first.
      const int64_t firstFree = taken_.load(std::memory_order_relaxed);
      const bool takesEarly = firstFree + threadCount_ <= taskCount_;
      const int64_t next = takesEarly ? take() : firstFree;
      body(task, next < taskCount_ ? next : task);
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
class Helper {
 public:
  Helper(std::shared_ptr<TaskCounter> counter, Threads::Body body)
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
  Threads::Body body_;
};

/// This thread and helpers from XLA's pool, which it borrows for one custom call.
///
/// The caller waits only for tasks that a running helper has taken, so it may itself be one of the
/// pool's threads, and a busy pool only leaves it more to do.
class PoolThreads final : public Threads {
 public:
  explicit PoolThreads(xla::ffi::ThreadPool& pool) : pool_(pool) {}

  [[nodiscard]] int64_t count() const override { return std::max<int64_t>(pool_.num_threads(), 1); }

 private:
  void run(int64_t threadCount, int64_t taskCount, Body body) override {
    if (threadCount <= 1) {
      TaskCounter(taskCount, 1).runTasks(body);
      return;
    }
    const auto counter = std::make_shared<TaskCounter>(taskCount, threadCount);
    for (int64_t helper = 1; helper < threadCount; ++helper) {
      try {
        pool_.Schedule(Helper(counter, body));
      } catch (const std::bad_alloc&) {
        break;  // Unwinding would free `body` under the helpers that are already running.
      }
    }
    counter->runTasks(body);
    counter->waitUntilFinished();
  }

  /// About as many as take the time of waking a thread.
  [[nodiscard]] double leastWorkPerThread() const override { return 500'000; }

  xla::ffi::ThreadPool& pool_;
};

}  // namespace tensorport::kernels
