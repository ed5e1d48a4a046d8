#include <cstdint>

#include "routines.h"
#include "simd.h"

// This file may call nothing from `std`: see simd.h.

namespace tensorport::kernels::TENSORPORT_INSTRUCTION_SET {
namespace {

/// The mean of what `term(at, count)` gives for each vector of a row. Spare lanes are left out.
template <typename Term>
[[gnu::always_inline]] inline float meanOf(int64_t length, const Term& term) {
  Floats even = {};
  Floats odd = {};
  int64_t at = 0;
  for (; at + (2 * kLaneCount) <= length; at += 2 * kLaneCount) {
    even += term(at, kLaneCount);
    odd += term(at + kLaneCount, kLaneCount);
  }
  float sum = 0;
  for (; at < length; at += kLaneCount) {
    const Floats last = term(at, length - at);
    for (int64_t lane = 0; lane < least(kLaneCount, length - at); ++lane) {
      sum += last[lane];
    }
  }
  return (sum + sumOfLanes(even + odd)) / static_cast<float>(length);
}

/// For a row that needs more than float's range or digits. The result holds its sum with the
/// residual.
[[gnu::cold, gnu::noinline]] void normalizeInDouble(const NormalizationRow& row) {
  const auto average = [&](const auto& term) {
    double sum = 0;
    for (int64_t at = 0; at < row.length; ++at) {
      sum += term(static_cast<double>(row.result[at]));
    }
    return sum / static_cast<double>(row.length);
  };
  const double center = row.centers ? average([](double x) { return x; }) : 0;
  const double variance = average([&](double x) { return (x - center) * (x - center); });
  const double factor = 1 / __builtin_sqrt(variance + row.epsilon);
  for (int64_t at = 0; at < row.length; ++at) {
    const auto standard = static_cast<float>((row.result[at] - center) * factor);
    row.result[at] = (standard * row.scale[at]) + row.bias[at];
  }
}

}  // namespace

void normalize(const NormalizationRow& given) {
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
    const Floats distance = loadSome(row.result + at, count) - center;
    return distance * distance;
  });
  // Below this, squares that underflowed could have counted.
  constexpr float kLeastSpread = 0x1p-100F;
  const float spread = variance + row.epsilon;
  // Where the deviation is a smaller part of the mean, the mean's rounding would show.
  constexpr float kLeastDeviation = 0x1p-10F;
  const float leastDeviation = center * kLeastDeviation;
  const bool suitsFloat = spread >= kLeastSpread && spread < __builtin_inff() &&
                          leastDeviation * leastDeviation < spread;
  if (!suitsFloat) {
    normalizeInDouble(given);
    return;
  }
  const float factor = 1 / __builtin_sqrtf(spread);
  for (int64_t at = 0; at < row.length; at += kLaneCount) {
    const int64_t count = row.length - at;
    const Floats standard = (loadSome(row.result + at, count) - center) * factor;
    const Floats scaled = standard * loadSome(row.scale + at, count);
    storeSome(row.result + at, scaled + loadSome(row.bias + at, count), count);
  }
}

}  // namespace tensorport::kernels::TENSORPORT_INSTRUCTION_SET
