#pragma once

#include <bit>
#include <cstdint>

namespace tensorport::cpu {

/// A float and its position in one number, which is less for the one that comes first.
using Rank = uint64_t;

/// A position has 32 bits.
inline constexpr int64_t kMostRanked = int64_t{1} << 32;

/// Equal numbers keep their order, -0 equals 0, and NaN counts as the greatest.
inline Rank rankOf(float number, int64_t position, bool isDescending) {
  constexpr uint32_t kSign = 1U << 31U;
  constexpr uint32_t kInfinityBits = 0x7f800000;
  const auto bits = std::bit_cast<uint32_t>(number);
  const uint32_t magnitude = bits & ~kSign;
  const uint32_t ordinary = bits == magnitude ? kSign + magnitude : kSign - magnitude;
  const uint32_t key = magnitude > kInfinityBits ? ~0U : ordinary;
  return Rank{isDescending ? ~key : key} << 32U | static_cast<Rank>(position);
}

inline int64_t positionIn(Rank rank) { return static_cast<uint32_t>(rank); }

}  // namespace tensorport::cpu
