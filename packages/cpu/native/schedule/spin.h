#pragma once

#include <chrono>
#include <thread>

#include "system.h"

namespace tensorport::cpu {

using SpinClock = std::chrono::steady_clock;

/// For how long a thread spins before it sleeps: several times what waking it costs, and enough for
/// JavaScript to take one result and start the next run.
inline constexpr std::chrono::microseconds kSpinTime{150};

/// Waits for `isDone()` until `deadline`, and returns whether it came. About once a microsecond it
/// offers its core to any other thread that wants it.
template <typename IsDone>
bool spinUntil(SpinClock::time_point deadline, const IsDone& isDone) {
  constexpr int kLooksPerYield = 64;
  for (;;) {
    for (int look = 0; look < kLooksPerYield; ++look) {
      if (isDone()) {
        return true;
      }
      relax();
    }
    if (SpinClock::now() >= deadline) {
      return false;
    }
    std::this_thread::yield();
  }
}

}  // namespace tensorport::cpu
