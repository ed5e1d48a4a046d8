#pragma once

#include <algorithm>
#include <array>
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
      : Crew(batch.isAborted()),
        scheduler_(scheduler),
        job_(scheduler.jobs_.borrow(batch.work())),
        depth_(depth) {}

  ~Leader() override { scheduler_.jobs_.giveBack(job_); }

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
  /// Time that this leader's own batch gets, for as much as another took from it. Until then only
  /// what overtakes that other goes ahead, so no stream of runs of one size takes more than half.
  struct Debt {
    double work = kEndlessWork;
    SpinClock::time_point paidAt;
  };

  /// Leads an urgent batch that no other thread is free to.
  void giveWay() noexcept {
    scheduler_.offerCore();
    const Line& line = scheduler_.line_;
    if (!line.hasUrgent() || depth_ >= kMostDepth ||
        scheduler_.workers_.awake() > scheduler_.leaders_.load()) {
      return;
    }
    const SpinClock::time_point start = SpinClock::now();
    Debt* paid = nullptr;
    double aheadOf = kEndlessWork;
    for (Debt& debt : debts_) {
      paid = debt.paidAt <= start ? &debt : paid;
      aheadOf = debt.paidAt <= start ? aheadOf : std::min(aheadOf, debt.work);
    }
    if (paid == nullptr || !overtakes(line.leastWaitingWork(), aheadOf)) {
      return;
    }
    if (const auto work = scheduler_.leadNext(aheadOf, depth_ + 1)) {
      const SpinClock::duration taken = SpinClock::now() - start;
      *paid = {.work = *work, .paidAt = start + taken};
      for (Debt& debt : debts_) {
        debt.paidAt += taken;
      }
    }
  }

  Scheduler& scheduler_;
  Job& job_;
  int depth_;
  std::array<Debt, 8> debts_;
};

}  // namespace tensorport::cpu
