#include "vector/rotated_rows.h"

#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {

using namespace kernels::TENSORPORT_SET;

void rotateRows(const RotatedRows& rows) {
  const auto [operands, strides, results, rowCount, half, pairCount] = rows;
  for (int64_t row = 0; row < rowCount; ++row) {
    const float* x = operands[0] + (row * strides[0]);
    const float* cosines = operands[1] + (row * strides[1]);
    const float* sines = operands[2] + (row * strides[2]);
    float* result = results + (row * 2 * half);
    for (int64_t low = 0, high = half; low < pairCount; low += kLaneCount, high += kLaneCount) {
      const int64_t count = pairCount - low;
      const Floats first = loadSome(x + low, count);
      const Floats second = loadSome(x + high, count);
      const Floats lower =
          (first * loadSome(cosines + low, count)) - (second * loadSome(sines + low, count));
      const Floats upper =
          (second * loadSome(cosines + high, count)) + (first * loadSome(sines + high, count));
      storeSome(result + low, lower, count);
      storeSome(result + high, upper, count);
    }
  }
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
