#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>

namespace tensorport::cpu {

/// Starts a scheduler's threads as they are needed, and lets them sleep. They are never joined:
/// each keeps the scheduler alive, and ends by itself after `close`. Any thread may call any
/// method.
class Workers {
 public:
  /// `start` starts one thread, or throws.
  Workers(int64_t limit, std::function<void()> start) : start_(std::move(start)), limit_(limit) {}

  /// Those that have started and do not sleep.
  [[nodiscard]] int64_t awake() const { return awake_.load(); }
  [[nodiscard]] int64_t started() const;

  /// It changes whenever there is something new to do.
  [[nodiscard]] uint64_t news() const { return news_.load(); }

  /// Tells the threads that are awake to look for work.
  void announce() { ++news_; }

  /// Wakes or starts up to `count` more. Throws `OUT_OF_MEMORY` only if not even one has started.
  void wake(int64_t count);

  /// Sleeps until it is woken, unless there is news since `seen`. With `isBrief`, it also returns
  /// after `longest`, unless another sleeper will.
  void sleep(uint64_t seen, bool isBrief, std::chrono::seconds longest);

  /// Whether some thread will soon look around without being woken.
  [[nodiscard]] bool isAnyWatching() const { return awake() > 0 || hasBriefSleeper_.load(); }

  void close();
  [[nodiscard]] bool isClosed() const { return isClosed_.load(); }

 private:
  alignas(128) std::atomic<uint64_t> news_ = 0;
  alignas(128) std::atomic<int64_t> awake_ = 0;
  std::atomic<bool> hasBriefSleeper_ = false;
  std::atomic<bool> isClosed_ = false;

  std::function<void()> start_;
  /// It falls to what has started if the system refuses a thread.
  std::atomic<int64_t> limit_;

  mutable std::mutex mutex_;
  std::condition_variable woken_;
  int64_t started_ = 0;
  /// How many sleepers already count as awake.
  int64_t calls_ = 0;
};

}  // namespace tensorport::cpu
