#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "activator.h"
#include "tensorport/kernels/simd.h"
#include "tensorport/kernels/slice.h"

// Depthwise convolution and pooling, where each column has its own elements of x. An operation
// keeps a state for each window, which it turns from and to a result with `exchange`.

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

struct Sum {
  static constexpr bool kHasWeights = false;
  static constexpr float kStart = 0;
  static HWY_INLINE Floats exchange(Floats x) { return x; }
  static HWY_INLINE Floats combine(Floats sum, Floats x, Floats /*weights*/) { return sum + x; }
};

struct WeightedSum : Sum {
  static constexpr bool kHasWeights = true;
  static HWY_INLINE Floats combine(Floats sum, Floats x, Floats weights) {
    return hn::MulAdd(x, weights, sum);
  }
};

struct RunningProduct : Sum {
  static constexpr float kStart = 1;
  static HWY_INLINE Floats combine(Floats product, Floats x, Floats /*weights*/) {
    return product * x;
  }
};

struct Least : Sum {
  static constexpr float kStart = std::numeric_limits<float>::infinity();

  static HWY_INLINE Floats combine(Floats a, Floats b, Floats /*weights*/) { return least(a, b); }
};

/// Its state is the least of the negated elements.
struct Greatest : Least {
  static HWY_INLINE Floats exchange(Floats x) { return hn::Neg(x); }
  static HWY_INLINE Floats combine(Floats state, Floats x, Floats weights) {
    return Least::combine(state, hn::Neg(x), weights);
  }
};

/// Reads `count` floats, from 1 to a vector, that lie `strideBytes` apart.
HWY_NOINLINE inline Floats loadSpaced(const float* source, int64_t strideBytes, int64_t count) {
  const int64_t stride = strideBytes / int64_t{sizeof(float)};
  if (stride == 2) {
    const int64_t span = (2 * count) - 1;
    const Floats upper =
        span > kLaneCount ? loadPart(source + kLaneCount, span - kLaneCount) : zeros();
    return hn::ConcatEven(kFloats, upper, loadSome(source, span));
  }
  float lanes[kLaneCount] = {};
  for (int64_t lane = 0; lane < count; ++lane) {
    lanes[lane] = source[lane * stride];
  }
  return load(&lanes[0]);
}

inline constexpr int64_t kWindowRows = 4;

/// What an operation reads outside x, which leaves its state as it is.
template <typename Operation>
inline constexpr auto kPadding = [] {
  std::array<float, kLaneCount> lanes = {};
  lanes.fill(std::is_same_v<Operation, Greatest> ? -Operation::kStart : Operation::kStart);
  return lanes;
}();

/// Computes one vector of columns, `at` columns into the slice, for `kWindowRows` rows that need
/// not differ. `kIsWhole` says that the vector is full, and side by side in x.
template <typename Operation, bool kIsBorder, bool kIsWhole>
HWY_INLINE void combineWindows(const Slice& slice, const Row* const (&rows)[kWindowRows],
                               int64_t at, uintptr_t ahead, const Activator& activate) {
  const int64_t count = kIsWhole ? kLaneCount : std::min(kLaneCount, slice.columnCount - at);
  const int64_t column = slice.column + at;
  const int64_t columnBytes = slice.strides.xColumn;
  const auto resultOf = [&](int64_t row) {
    return reinterpret_cast<float*>(rows[row]->result) + column;
  };
  Floats states[kWindowRows];
  TENSORPORT_UNROLL(4)
  for (int64_t row = 0; row < kWindowRows; ++row) {
    states[row] = slice.isFirst ? splat(Operation::kStart)
                                : Operation::exchange(loadSome(resultOf(row), count));
  }
  for (int64_t tap = 0; tap < slice.tapCount; ++tap) {
    Floats weights = zeros();
    if constexpr (Operation::kHasWeights) {
      const std::byte* step = slice.weights + (tap * slice.strides.weightStep);
      weights = loadSome(reinterpret_cast<const float*>(step) + at, count);
    }
    const int64_t offset = slice.taps[tap] + (column * columnBytes);
    TENSORPORT_UNROLL(4)
    for (int64_t row = 0; row < kWindowRows; ++row) {
      const auto* source = reinterpret_cast<const float*>(rows[row]->x + offset);
      if constexpr (kIsBorder) {
        source = rows[row]->isOutside(tap) ? kPadding<Operation>.data() : source;
      }
      if constexpr (kIsWhole && !kIsBorder) {
        prefetch<Cache::kL1>(reinterpret_cast<uintptr_t>(source) + ahead);
      }
      const Floats x = kIsWhole                       ? load(source)
                       : columnBytes == sizeof(float) ? loadPart(source, count)
                                                      : loadSpaced(source, columnBytes, count);
      states[row] = Operation::combine(states[row], x, weights);
    }
  }
  if (Operation::kHasWeights && slice.finish != nullptr) {
    const Floats bias = loadSome(slice.finish->bias + column, count);
    TENSORPORT_UNROLL(4)
    for (Floats& state : states) {
      state = activate.clamp(state + bias);
    }
  }
  TENSORPORT_UNROLL(4)
  for (int64_t row = 0; row < kWindowRows; ++row) {
    storeSome(resultOf(row), Operation::exchange(states[row]), count);
  }
}

/// The columns of a border are side by side in x.
template <typename Operation, bool kIsBorder = false>
void computeWindows(const Slice& given) {
  // A copy, which no store to the result could change.
  const Slice slice = given;
  const Activator activate(slice.finish != nullptr ? slice.finish->activation : Activation::kNone);
  const int64_t wholeCount =
      slice.strides.xColumn == sizeof(float) ? slice.columnCount / kLaneCount * kLaneCount : 0;
  for (int64_t first = 0; first < slice.rowCount; first += kWindowRows) {
    const Row* rows[kWindowRows];
    TENSORPORT_UNROLL(4)
    for (int64_t row = 0; row < kWindowRows; ++row) {
      rows[row] = slice.rows + std::min(first + row, slice.rowCount - 1);
    }
    const Row& later = slice.rows[std::min(first + (2 * kWindowRows), slice.rowCount - 1)];
    const uintptr_t ahead = later.x - rows[0]->x;
    int64_t at = 0;
    for (; at < wholeCount; at += kLaneCount) {
      combineWindows<Operation, kIsBorder, true>(slice, rows, at, ahead, activate);
    }
    for (; at < slice.columnCount; at += kLaneCount) {
      combineWindows<Operation, kIsBorder, false>(slice, rows, at, ahead, activate);
    }
  }
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
