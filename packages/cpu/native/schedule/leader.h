#pragma once

#include <algorithm>
#include <cstdint>

#include "schedule/batch.h"
#include "schedule/crew.h"
#include "schedule/job.h"
#include "schedule/scheduler.h"
#include "schedule/spin.h"

namespace tensorport::cpu {

/// The pool as one batch's steps see it. It lives on the stack of the thread that leads the batch.
class Scheduler::Leader final : public Crew {
 public:
  /// `depth` counts the batches that this thread leads, this one included.
  Leader(Scheduler& scheduler, const Batch& batch, int depth)
      : Crew(batch.isAborted()), scheduler_(scheduler), job_(scheduler.borrowJob()), depth_(depth) {
    job_.batchWork.store(batch.work(), std::memory_order_relaxed);
  }

  ~Leader() override { scheduler_.returnJob(job_); }

  [[nodiscard]] int64_t count() const override { return scheduler_.threadCount_; }

  void pause() override {
    giveWay();
    Crew::pause();
  }

 protected:
  void run(int64_t threadCount, int64_t taskCount, Body body) override {
    const int64_t seats = std::min(threadCount, count());
    if (seats <= 1) {
      Crew::run(1, taskCount, body);
      return;
    }
    job_.open(seats, taskCount, body, isAborted());
    scheduler_.workers_.announce();
    scheduler_.recruit(seats - 1);
    job_.work(0, [this] {
      giveWay();
      return true;
    });
    job_.close();
    Crew::pause();
  }

 private:
  /// Leads an urgent batch that no other thread is free to. Its own then gets as much time.
  void giveWay() noexcept {
    if (!scheduler_.line_.hasUrgent() || depth_ >= kMostDepth ||
        scheduler_.workers_.awake() > scheduler_.leaders_.load()) {
      return;
    }
    const SpinClock::time_point start = SpinClock::now();
    if (start >= ownUntil_ && scheduler_.leadNext(true, depth_ + 1)) {
      const SpinClock::time_point end = SpinClock::now();
      ownUntil_ = end + (end - start);
    }
  }

  Scheduler& scheduler_;
  Job& job_;
  int depth_;
  SpinClock::time_point ownUntil_;
};

}  // namespace tensorport::cpu
