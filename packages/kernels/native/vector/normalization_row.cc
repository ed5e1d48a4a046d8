#include "normalization_row.h"

#include <cmath>
#include <cstdint>
#include <limits>

#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {
namespace {

/// The mean of what `term(at, count)` gives for each vector of a row. Spare lanes are left out.
template <typename Term>
HWY_INLINE float meanOf(int64_t length, const Term& term) {
  Floats even = zeros();
  Floats odd = zeros();
  int64_t at = 0;
  for (; at + (2 * kLaneCount) <= length; at += 2 * kLaneCount) {
    even += term(at, kLaneCount);
    odd += term(at + kLaneCount, kLaneCount);
  }
  for (; at < length; at += kLaneCount) {
    const auto used = hn::FirstN(kFloats, static_cast<size_t>(length - at));
    even += hn::IfThenElseZero(used, term(at, length - at));
  }
  return sumOfLanes(even + odd) / static_cast<float>(length);
}

bool suitsFloat(float center, float spread) {
  // Below this, squares that underflowed could have counted.
  constexpr float kLeastSpread = 0x1p-100F;
  // Where the deviation is a smaller part of the mean, the mean's rounding would show.
  constexpr float kLeastDeviation = 0x1p-10F;
  const float leastDeviation = center * kLeastDeviation;
  return spread >= kLeastSpread && spread < std::numeric_limits<float>::infinity() &&
         leastDeviation * leastDeviation < spread;
}

// Each pass takes a copy of its row, which no store to the result could change.

HWY_INLINE float addAndCenter(const NormalizationRow row) {
  const float mean = meanOf(row.length, [&](int64_t at, int64_t count) {
    Floats x = loadSome(row.x + at, count);
    if (row.residual != nullptr) {
      x += loadSome(row.residual + at, count);
    }
    storeSome(row.result + at, x, count);
    return x;
  });
  return row.centers ? mean : 0;
}

HWY_INLINE float spreadOf(const NormalizationRow row, float center) {
  return row.epsilon + meanOf(row.length, [&](int64_t at, int64_t count) {
           const Floats distance = loadSome(row.result + at, count) - splat(center);
           return distance * distance;
         });
}

HWY_INLINE void rescaleRow(const NormalizationRow row, float center, float factor) {
  const auto rescale = [&](int64_t at, int64_t count) {
    const Floats standard = (loadSome(row.result + at, count) - splat(center)) * splat(factor);
    const Floats scale = loadSome(row.scale + at, count);
    storeSome(row.result + at, hn::MulAdd(standard, scale, loadSome(row.bias + at, count)), count);
  };
  int64_t at = 0;
  for (; at + kLaneCount <= row.length; at += kLaneCount) {
    rescale(at, kLaneCount);
  }
  if (at < row.length) {
    rescale(at, row.length - at);
  }
}

}  // namespace

HWY_FLATTEN uint32_t normalizeRows(const NormalizationRow* rows, int64_t count) {
  float centers[kMostRowsTogether];
  float factors[kMostRowsTogether];
  for (int64_t at = 0; at < count; ++at) {
    centers[at] = addAndCenter(rows[at]);
  }
  uint32_t unsuited = 0;
  for (int64_t at = 0; at < count; ++at) {
    const float spread = spreadOf(rows[at], centers[at]);
    unsuited |= (suitsFloat(centers[at], spread) ? 0U : 1U) << at;
    factors[at] = 1 / std::sqrt(spread);
  }
  for (int64_t at = 0; at < count; ++at) {
    if (((unsuited >> at) & 1U) == 0) {
      rescaleRow(rows[at], centers[at], factors[at]);
    }
  }
  return unsuited;
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
