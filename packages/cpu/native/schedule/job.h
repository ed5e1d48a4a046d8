#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <vector>

#include "schedule/overtaking.h"
#include "tensorport/kernels/threads.h"

namespace tensorport::cpu {

/// Where one leader offers the tasks of one `parallelFor` after another. The scheduler owns it for
/// as long as its threads run, so any of them may try to join at any time. The leader never waits
/// for a thread that has not joined, so one that the system has paused holds nobody up.
class Job {
 public:
  using Body = kernels::Threads::Body;

  explicit Job(int64_t threadCount) : shares_(static_cast<size_t>(threadCount)) {}

  /// For the leader: offers tasks to `seats` threads, of which it is the one in seat 0.
  void open(int64_t seats, int64_t taskCount, Body body, const std::atomic<bool>& isAborted);

  /// For the leader: lets nobody else join, and waits until those that have joined have left.
  void close();

  /// Whether a thread could join at this moment.
  [[nodiscard]] bool hasRoom() const { return hasRoom(state_.load(std::memory_order_relaxed)); }

  /// Gives the seat, or -1. After a seat, `leave` must follow.
  int64_t join();
  void leave();

  [[nodiscard]] int64_t seats() const { return seats_; }

  /// Does tasks until none is left, the work is aborted, or `goesOn()` is false before one. Each
  /// seat starts on a share of neighbouring tasks, and then takes from the others'.
  template <typename GoesOn>
  void work(int64_t seat, const GoesOn& goesOn) {
    for (int64_t turn = 0; turn < seats_; ++turn) {
      Share& share = shares_[static_cast<size_t>((seat + turn) % seats_)];
      while (share.next.load(std::memory_order_relaxed) < share.end &&
             !isAborted_->load(std::memory_order_relaxed)) {
        if (!goesOn()) {
          return;
        }
        const int64_t task = share.next.fetch_add(1, std::memory_order_relaxed);
        if (task < share.end) {
          body_(task, task + 1 < share.end ? task + 1 : task);
        }
      }
    }
    state_.fetch_and(~kRoomMask, std::memory_order_relaxed);
  }

  /// The work of the leader's batch, which is endless while it has no leader.
  std::atomic<double> batchWork = kEndlessWork;

 private:
  // `state_` holds how many have joined, how many may, whether the leader sleeps, and a count of
  // joins that deals the seats.
  static constexpr uint64_t kJoinedMask = 0xffff;
  static constexpr unsigned kRoomShift = 16;
  static constexpr uint64_t kRoomMask = kJoinedMask << kRoomShift;
  static constexpr uint64_t kLeaderSleeps = uint64_t{1} << 32U;
  static constexpr unsigned kJoinsShift = 33;

  /// Two cache lines, since a processor fetches them in pairs.
  static constexpr size_t kApart = 128;

  struct alignas(kApart) Share {
    std::atomic<int64_t> next = 0;
    int64_t end = 0;
  };

  static bool hasRoom(uint64_t state) {
    return (state & kJoinedMask) < ((state & kRoomMask) >> kRoomShift);
  }

  [[nodiscard]] bool isDeserted() const {
    return (state_.load(std::memory_order_acquire) & kJoinedMask) == 0;
  }

  alignas(kApart) std::atomic<uint64_t> state_ = 0;

  // The leader writes these while nobody has joined.
  alignas(kApart) std::vector<Share> shares_;
  int64_t seats_ = 0;
  Body body_{};
  const std::atomic<bool>* isAborted_ = nullptr;

  std::mutex mutex_;
  std::condition_variable deserted_;
};

}  // namespace tensorport::cpu
