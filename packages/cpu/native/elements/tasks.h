#pragma once

// How the steps cut their work into tasks. A cost of 1 is the time of one simple vector operation
// on one float32, which is about a twentieth of a nanosecond.

#include <algorithm>
#include <cstdint>

#include "tensorport/kernels/threads.h"

namespace tensorport::cpu {

/// Some tens of microseconds, so that threads end close together.
inline constexpr int64_t kTaskCost = 1 << 19;

/// What a plain loop spends on an element.
inline constexpr int64_t kScalarCost = 16;

constexpr int64_t costOfMoving(int64_t byteLength) { return byteLength / 2 + 1; }

/// As the multiplications in which `Threads` and the planner count work.
constexpr double workOf(int64_t count, int64_t itemCost) {
  return 3 * static_cast<double>(count) * static_cast<double>(itemCost);
}

/// Calls `body(first, end)` for ranges that cover `count` items, each of which costs `itemCost`.
template <typename Body>
void inParallel(kernels::Threads& threads, int64_t count, int64_t itemCost, const Body& body) {
  const int64_t threadCount = threads.countFor(workOf(count, itemCost));
  const int64_t share = (count + threadCount - 1) / threadCount;
  const int64_t length = std::max<int64_t>(std::min(kTaskCost / itemCost, share), 1);
  threads.parallelFor(threadCount, (count + length - 1) / length, [&](int64_t task, int64_t) {
    body(task * length, std::min(count, (task + 1) * length));
  });
}

/// Calls `body(task)` for one task after another. Between two, the run may be aborted or overtaken.
template <typename Body>
void inOrder(kernels::Threads& threads, int64_t taskCount, const Body& body) {
  for (int64_t task = 0; task < taskCount; ++task) {
    threads.parallelFor(1, 1, [&](int64_t, int64_t) { body(task); });
  }
}

}  // namespace tensorport::cpu
