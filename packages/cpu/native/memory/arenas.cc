#include "memory/arenas.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <mutex>
#include <utility>

#include "memory/guard.h"
#include "tensorport/memory_limit.h"

namespace tensorport::cpu {
namespace {

/// The heap reuses blocks of this size by itself.
constexpr size_t kMostFromHeap = size_t{32} << 10;
constexpr size_t kLeastCapacity = size_t{16} << 20;

/// What is kept counts towards no limit, so it stays a small part of it. A run that needs more
/// takes far longer than its pages do.
size_t mostKeptBytes() {
  return std::min(size_t{256} << 20, memoryLimit.load(std::memory_order_relaxed) / 16);
}

}  // namespace

Arenas::Loan::Loan(Arenas& owner, size_t byteLength) {
  if (byteLength <= kMostFromHeap || byteLength > mostKeptBytes() || kIsGuarded) {
    arena_.block = Block::toFill(byteLength);
  } else {
    arena_ = owner.take(byteLength);
    arena_.usedBytes = std::max(arena_.usedBytes, byteLength);
    owner_ = &owner;
    isNeeded_ = byteLength >= arena_.usedBytes / 4;
  }
  forbid(arena_.block.bytes());
}

Arenas::Loan::~Loan() {
  if (owner_ != nullptr) {
    arena_.lastNeed = isNeeded_ ? Clock::now() : arena_.lastNeed;
    owner_->keep(std::move(arena_));
  }
}

size_t Arenas::keptBytes() const {
  const std::lock_guard lock(mutex_);
  return keptBytes_;
}

void Arenas::trim(Clock::duration age) noexcept {
  for (;;) {
    Arena oldest;  // It is freed after the lock is.
    const std::lock_guard lock(mutex_);
    const auto isOlder = [](const Arena& a, const Arena& b) { return a.lastNeed < b.lastNeed; };
    const auto found = std::min_element(kept_.begin(), kept_.end(), isOlder);
    const bool isTooMuch = keptBytes_ > mostKeptBytes();
    if (found == kept_.end() || (!isTooMuch && Clock::now() - found->lastNeed < age)) {
      return;
    }
    oldest = std::move(*found);
    kept_.erase(found);
    keptBytes_ -= oldest.usedBytes;
  }
}

Arenas::Arena Arenas::take(size_t byteLength) {
  Arena arena;
  {
    const std::lock_guard lock(mutex_);
    // The smallest that has enough pages already, or else the largest.
    const auto isBetter = [byteLength](const Arena& a, const Arena& b) {
      const bool areEnough = std::min(a.usedBytes, b.usedBytes) >= byteLength;
      return areEnough ? a.usedBytes < b.usedBytes : a.usedBytes > b.usedBytes;
    };
    const auto best = std::min_element(kept_.begin(), kept_.end(), isBetter);
    if (best != kept_.end()) {
      arena = std::move(*best);
      kept_.erase(best);
      keptBytes_ -= arena.usedBytes;
    }
  }
  if (arena.block.bytes().size() >= byteLength) {
    return arena;
  }
  // With room to spare, a larger run later touches only the pages that it adds.
  return {.block = Block::toGrowInto(std::max(std::bit_ceil(2 * byteLength), kLeastCapacity))};
}

void Arenas::keep(Arena arena) noexcept {
  try {
    const std::lock_guard lock(mutex_);
    kept_.push_back(std::move(arena));
    keptBytes_ += kept_.back().usedBytes;
  } catch (...) {  // NOLINT(bugprone-empty-catch): with no memory to keep it, it is freed.
  }
  trim(kKeptFor);
}

}  // namespace tensorport::cpu
