#pragma once

#include <cstdint>

#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

/// As many vectors as one has lanes. It stays in registers where each loop over it is unrolled.
using Square = Floats[kLaneCount];

/// Transposes a square. Each round interleaves pairs of vectors, like a riffle of cards. The first
/// two stay within blocks of four lanes, which is the quickest kind of shuffle.
HWY_INLINE void turn(Square& square) {
  TENSORPORT_UNROLL(4)
  for (int64_t at = 0; at < kLaneCount; at += 4) {
    const Floats a = hn::InterleaveLower(kFloats, square[at], square[at + 2]);
    const Floats b = hn::InterleaveUpper(kFloats, square[at], square[at + 2]);
    const Floats c = hn::InterleaveLower(kFloats, square[at + 1], square[at + 3]);
    const Floats d = hn::InterleaveUpper(kFloats, square[at + 1], square[at + 3]);
    square[at] = hn::InterleaveLower(kFloats, a, c);
    square[at + 1] = hn::InterleaveUpper(kFloats, a, c);
    square[at + 2] = hn::InterleaveLower(kFloats, b, d);
    square[at + 3] = hn::InterleaveUpper(kFloats, b, d);
  }
#if HWY_MAX_BYTES > 16
  // Swaps the corners of ever larger squares of blocks.
  TENSORPORT_UNROLL(16)
  for (int64_t at = 0; at < kLaneCount; ++at) {
    if (kLaneCount == 16 && (at & 4) == 0) {
      const Floats even = square[at];
      square[at] = hn::OddEvenBlocks(hn::SwapAdjacentBlocks(square[at + 4]), even);
      square[at + 4] = hn::OddEvenBlocks(square[at + 4], hn::SwapAdjacentBlocks(even));
    }
  }
  constexpr int64_t kHalf = kLaneCount / 2;
  TENSORPORT_UNROLL(8)
  for (int64_t at = 0; at < kHalf; ++at) {
    const Floats lower = square[at];
    square[at] = hn::ConcatLowerLower(kFloats, square[at + kHalf], lower);
    square[at + kHalf] = hn::ConcatUpperUpper(kFloats, square[at + kHalf], lower);
  }
#endif
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
