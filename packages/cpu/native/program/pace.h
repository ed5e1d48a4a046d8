#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>

#include "steps/step.h"

namespace tensorport::cpu {

/// How fast a function's latest run went, which tells whether the next may hold the event loop.
/// Stated work alone cannot, since the time of one unit differs a hundredfold among steps and CPUs.
/// Any thread may use it.
class Pace {
 public:
  using Clock = std::chrono::steady_clock;

  /// Whether it takes a measurement to tell if a run is brief.
  static bool isInDoubt(double work) { return work > kSurelyBriefWork && work <= kMostInlineWork; }

  void note(double work, Clock::duration taken) {
    const double fitting = work * (kLongestHold / std::chrono::duration<double>(taken));
    // Little follows from one run for a far larger one.
    briefWork_.store(std::min({fitting, 2 * work, kMostInlineWork}), std::memory_order_relaxed);
  }

  [[nodiscard]] bool isBrief(double work) const {
    return work <= kSurelyBriefWork || work <= briefWork_.load(std::memory_order_relaxed);
  }

 private:
  /// Over in some tens of microseconds, before another thread would have reported.
  static constexpr double kSurelyBriefWork = 1 << 19;
  /// Handing a longer run over adds only a few percent to its time.
  static constexpr std::chrono::duration<double, std::milli> kLongestHold{0.75};

  std::atomic<double> briefWork_ = 0;
};

}  // namespace tensorport::cpu
