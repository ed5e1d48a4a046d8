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

}  // namespace

bool normalizeRow(const NormalizationRow& given) {
  // A copy, which no store to the result could change.
  const NormalizationRow row = given;
  const float mean = meanOf(row.length, [&](int64_t at, int64_t count) {
    Floats x = loadSome(row.x + at, count);
    if (row.residual != nullptr) {
      x += loadSome(row.residual + at, count);
    }
    storeSome(row.result + at, x, count);
    return x;
  });
  const float center = row.centers ? mean : 0;
  const float variance = meanOf(row.length, [&](int64_t at, int64_t count) {
    const Floats distance = loadSome(row.result + at, count) - splat(center);
    return distance * distance;
  });
  const float spread = variance + row.epsilon;
  if (!suitsFloat(center, spread)) {
    return false;
  }
  const Floats factor = splat(1 / std::sqrt(spread));
  for (int64_t at = 0; at < row.length; at += kLaneCount) {
    const int64_t count = row.length - at;
    const Floats standard = (loadSome(row.result + at, count) - splat(center)) * factor;
    const Floats scale = loadSome(row.scale + at, count);
    storeSome(row.result + at, hn::MulAdd(standard, scale, loadSome(row.bias + at, count)), count);
  }
  return true;
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
