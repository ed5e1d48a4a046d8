#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace tensorport {

/// Keeps `exit` from destroying a runtime's globals under a job that is using them. There is one
/// for each addon in a process, it is never destroyed, and any thread may use it.
class ExitGate {
 public:
  static ExitGate& instance() {
    static auto* const gate = new ExitGate;
    return *gate;
  }

  /// Call on each JavaScript thread.
  ///
  /// Exit handlers run newest first and a runtime keeps adding its own, so ours must be added last.
  /// A thread's destructors are the place: `exit` runs those of the main thread before any handler,
  /// and Node ends its workers before it calls `exit`. If only workers load the addon, a job that
  /// outlives its worker may still add handlers after ours.
  static void guardThisThread() {
    struct Guard {
      ~Guard() { addExitHandler(); }
    };
    thread_local const Guard guard;
    isGuarded() = true;
    instance();  // Here a failure to allocate it can be thrown, whereas on a lane it cannot.
  }

  /// Counts a job as running. Returns false, and the job must not start, if the process is exiting.
  [[nodiscard]] bool enter() {
    const std::lock_guard lock(mutex_);
    running_ += isClosed_ ? 0 : 1;
    return !isClosed_;
  }

  void leave() {
    const std::lock_guard lock(mutex_);
    if (--running_ == 0) {
      idle_.notify_all();
    }
  }

 private:
  static constexpr std::chrono::seconds kGrace{1};

  static bool& isGuarded() {
    thread_local bool is = false;
    return is;
  }

  static void addExitHandler() {
#ifdef __GLIBC__
    on_exit(
        [](int status, void* /*unused*/) {
          // With no guard here, newer handlers may have destroyed globals that a job will soon use.
          if (!instance().close(isGuarded() ? kGrace : std::chrono::seconds(0))) {
            // A compile or a run cannot be cancelled, so the other handlers are skipped instead.
            std::fflush(nullptr);
            std::_Exit(status);
          }
        },
        nullptr);
#else
    // Only glibc tells a handler the status, so elsewhere the exit waits for as long as it takes.
    std::atexit([] {
      while (!instance().close(kGrace)) {
      }
    });
#endif
  }

  /// Lets no more jobs start, and returns whether those that are running ended within `grace`.
  bool close(std::chrono::seconds grace) {
    std::unique_lock lock(mutex_);
    isClosed_ = true;
    return idle_.wait_for(lock, grace, [this] { return running_ == 0; });
  }

  std::mutex mutex_;
  std::condition_variable idle_;
  int running_ = 0;
  bool isClosed_ = false;
};

}  // namespace tensorport
