#pragma once

#include <algorithm>
#include <cstdint>

namespace tensorport::kernels {

/// The threads that a kernel may use. Its caller owns them, and they last until the kernel returns.
class Threads {
 public:
  /// A borrowed `void(task, nextTask)` that never throws. `nextTask` is a hint for prefetching: the
  /// task that the same thread is likely to run next, or `task` itself.
  struct Body {
    const void* closure;
    void (*call)(const void* closure, int64_t task, int64_t nextTask) noexcept;

    void operator()(int64_t task, int64_t nextTask) const noexcept {
      call(closure, task, nextTask);
    }
  };

  Threads() = default;
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  virtual ~Threads() = default;

  /// The most that can work at once, the caller's included.
  [[nodiscard]] virtual int64_t count() const = 0;

  /// How many a job of this many multiplications is worth.
  [[nodiscard]] int64_t countFor(double work) const {
    const double useful = std::min(work / leastWorkPerThread(), static_cast<double>(count()));
    return std::max<int64_t>(static_cast<int64_t>(useful), 1);
  }

  /// Calls `body` once for each task below `taskCount`, on at most `threadCount` threads.
  ///
  /// A task takes a few milliseconds at most, because only between two can other work take a turn.
  /// If the work is cancelled, this throws once no task is running.
  template <typename Function>
  void parallelFor(int64_t threadCount, int64_t taskCount, const Function& body) {
    const auto call = [](const void* closure, int64_t task, int64_t nextTask) noexcept {
      (*static_cast<const Function*>(closure))(task, nextTask);
    };
    run(std::min(threadCount, taskCount), taskCount, {.closure = &body, .call = call});
  }

 protected:
  virtual void run(int64_t threadCount, int64_t taskCount, Body body) = 0;

  /// About as many multiplications as take the time of handing work to a thread.
  [[nodiscard]] virtual double leastWorkPerThread() const = 0;
};

}  // namespace tensorport::kernels
