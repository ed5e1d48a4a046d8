#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>

#include "tensorport/kernels/array.h"
#include "tensorport/kernels/threads.h"

// Work is counted in multiplications on the widest vectors, of which about 60 take a nanosecond.

namespace tensorport::kernels {

/// Between two tasks a run can be aborted or overtaken, so none is given more.
inline constexpr double kMostTaskWork = 150e6;

struct Range {
  int64_t begin;
  int64_t end;

  [[nodiscard]] int64_t size() const { return end - begin; }
};

/// Part number `index` when `total` items are cut into `partCount` parts of nearly equal size.
inline Range evenPart(int64_t total, int64_t partCount, int64_t index) {
  const int64_t size = total / partCount;
  const int64_t extra = total % partCount;
  const int64_t begin = (index * size) + std::min(index, extra);
  return {.begin = begin, .end = begin + size + (index < extra ? 1 : 0)};
}

/// How many items of `itemWork` each fit in `work`, from 1 to `most`.
inline int64_t countWithin(double work, double itemWork, int64_t most) {
  return std::max<int64_t>(
      static_cast<int64_t>(std::min(work / std::max(itemWork, 1.0), static_cast<double>(most))), 1);
}

/// Shares out items, with small ones several to a task. It calls `body(items, next)`, where `next`
/// is the item that the same thread is likely to take after them.
template <typename Body>
void forEachRange(Threads& threads, int64_t threadCount, int64_t itemCount, double itemWork,
                  const Body& body) {
  // Enough that taking a task costs little beside it.
  constexpr double kTaskWork = 1e6;
  constexpr int64_t kLeastTasksPerThread = 4;
  const int64_t most =
      threadCount > 1 ? itemCount / (threadCount * kLeastTasksPerThread) : itemCount;
  const int64_t size = countWithin(kTaskWork, itemWork, most);
  threads.parallelFor(
      threadCount, divideRoundingUp(itemCount, size), [&](int64_t task, int64_t nextTask) {
        body(Range{task * size, std::min((task + 1) * size, itemCount)}, nextTask * size);
      });
}

/// Lends a piece of borrowed memory to each task that is running. Threads share it.
class ScratchSlots {
 public:
  /// It stays within int64, and beyond any memory, however large a slot is.
  static int64_t bytesFor(double slotBytes, int64_t threadCount) {
    constexpr double kTooLarge = 0x1p60;
    const double all = (slotBytes + (2 * kLineBytes)) * static_cast<double>(threadCount);
    return slotBytes > 0 ? static_cast<int64_t>(std::min(all, kTooLarge)) : 0;
  }

  /// `memory` is aligned to 64 bytes, and as long as `bytesFor` says for `threadCount` or more.
  ScratchSlots(std::span<std::byte> memory, int64_t slotBytes, int64_t threadCount)
      : memory_(memory.data()),
        stride_((divideRoundingUp(slotBytes, kLineBytes) + 1) * kLineBytes),
        count_(slotBytes > 0 ? threadCount : 0) {
    for (int64_t slot = 0; slot < count_; ++slot) {
      new (memory_ + (slot * stride_)) std::atomic<bool>(false);
    }
  }

  /// Calls `use(slot)`, which must not throw.
  template <typename Use>
  void lend(const Use& use) const {
    std::atomic<bool>* isTaken = count_ > 0 ? take() : nullptr;
    use(isTaken != nullptr ? reinterpret_cast<std::byte*>(isTaken) + kLineBytes : nullptr);
    if (isTaken != nullptr) {
      isTaken->store(false, std::memory_order_release);
    }
  }

 private:
  static constexpr int64_t kLineBytes = 64;

  /// A slot's first line says whether it is taken.
  [[nodiscard]] std::atomic<bool>* take() const {
    // The slot that this thread had last is still in its cache.
    thread_local int64_t slot = 0;
    for (slot %= count_;; slot = (slot + 1) % count_) {
      auto* isTaken = reinterpret_cast<std::atomic<bool>*>(memory_ + (slot * stride_));
      if (!isTaken->exchange(true, std::memory_order_acquire)) {
        return isTaken;
      }
    }
  }

  std::byte* memory_;
  int64_t stride_;
  int64_t count_;
};

}  // namespace tensorport::kernels
