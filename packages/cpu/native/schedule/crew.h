#pragma once

#include <atomic>
#include <cstdint>

#include "tensorport/kernels/threads.h"

namespace tensorport::cpu {

/// Unwinds the steps of a run that nobody waits for. It is no `std::exception`, so no step catches
/// it.
struct Aborted {};

/// The threads that steps get. As it is, that is the calling thread alone. One thread uses it.
class Crew : public kernels::Threads {
 public:
  explicit Crew(const std::atomic<bool>& isAborted) : isAborted_(&isAborted) {}

  [[nodiscard]] int64_t count() const override { return 1; }

  /// Call it between two pieces of work. It throws `Aborted`, or lets other work take a turn.
  virtual void pause() {
    if (isAborted_->load(std::memory_order_relaxed)) {
      throw Aborted{};
    }
  }

  /// From now on, this says when the work stops.
  void watch(const std::atomic<bool>& isAborted) { isAborted_ = &isAborted; }

  [[nodiscard]] const std::atomic<bool>& isAborted() const { return *isAborted_; }

 protected:
  void run(int64_t /*threadCount*/, int64_t taskCount, Body body) override {
    for (int64_t task = 0; task < taskCount; ++task) {
      pause();
      body(task, task + 1 < taskCount ? task + 1 : task);
    }
  }

  [[nodiscard]] double leastWorkPerThread() const override { return 1 << 16; }

 private:
  const std::atomic<bool>* isAborted_;
};

}  // namespace tensorport::cpu
