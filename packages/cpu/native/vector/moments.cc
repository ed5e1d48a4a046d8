#include "vector/moments.h"

#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace {

using namespace kernels::TENSORPORT_SET;

constexpr hn::ScalableTag<double> kWide;
constexpr hn::Rebind<float, hn::ScalableTag<double>> kNarrow;
constexpr int64_t kWideCount = hn::MaxLanes(kWide);

using Wide = hn::Vec<hn::ScalableTag<double>>;

HWY_INLINE Wide loadWide(const float* source) {
  return hn::PromoteTo(kWide, hn::LoadU(kNarrow, source));
}

/// Vectors take all but a few rows of a lone column, and otherwise all but a few columns.
struct Remainder {
  int64_t firstRow;
  int64_t firstColumn;
};

HWY_INLINE Remainder remainderOf(const Patch& patch) {
  return {patch.width == 1 ? patch.rows / kWideCount * kWideCount : 0,
          patch.width / kWideCount * kWideCount};
}

struct WideMoments {
  Wide sum;
  Wide squares;
};

HWY_INLINE WideMoments momentsOf(const float* x, int64_t count, int64_t stride, Wide center) {
  WideMoments moments{hn::Zero(kWide), hn::Zero(kWide)};
  for (int64_t at = 0; at < count; ++at) {
    const Wide difference = loadWide(x + at * stride) - center;
    moments.sum += difference;
    moments.squares = hn::MulAdd(difference, difference, moments.squares);
  }
  return moments;
}

HWY_INLINE void normalizeVector(const float* x, Wide center, Wide factor, Wide bias,
                                float* result) {
  hn::StoreU(hn::DemoteTo(kNarrow, hn::MulAdd(loadWide(x) - center, factor, bias)), kNarrow,
             result);
}

}  // namespace

void measurePatch(const Patch& patch, double* sums, double* squares) {
  const auto [firstRow, firstColumn] = remainderOf(patch);
  for (int64_t column = 0; column < firstColumn; column += kWideCount) {
    const Wide center = hn::LoadU(kWide, patch.centers + column);
    const WideMoments moments = momentsOf(patch.x + column, patch.rows, patch.width, center);
    hn::StoreU(moments.sum, kWide, sums + column);
    hn::StoreU(moments.squares, kWide, squares + column);
  }
  for (int64_t column = firstColumn; column < patch.width; ++column) {
    const double center = patch.centers[column];
    const WideMoments most =
        momentsOf(patch.x, firstRow / kWideCount, kWideCount, hn::Set(kWide, center));
    double sum = hn::ReduceSum(kWide, most.sum);
    double sumOfSquares = hn::ReduceSum(kWide, most.squares);
    for (int64_t row = firstRow; row < patch.rows; ++row) {
      const double difference = patch.x[row * patch.width + column] - center;
      sum += difference;
      sumOfSquares += difference * difference;
    }
    sums[column] = sum;
    squares[column] = sumOfSquares;
  }
}

void normalizePatch(const Patch& patch, const double* factors, const float* biases, float* result) {
  const auto [firstRow, firstColumn] = remainderOf(patch);
  const auto [x, rows, width, centers] = patch;
  const Wide center = hn::Set(kWide, *centers);
  const Wide factor = hn::Set(kWide, *factors);
  const Wide bias = hn::Set(kWide, *biases);
  for (int64_t row = 0; row < firstRow; row += kWideCount) {
    normalizeVector(x + row, center, factor, bias, result + row);
  }
  for (int64_t offset = firstRow * width; offset < rows * width; offset += width) {
    for (int64_t column = 0; column < firstColumn; column += kWideCount) {
      normalizeVector(x + offset + column, hn::LoadU(kWide, centers + column),
                      hn::LoadU(kWide, factors + column), loadWide(biases + column),
                      result + offset + column);
    }
    for (int64_t column = firstColumn; column < width; ++column) {
      const double scaled = (x[offset + column] - centers[column]) * factors[column];
      result[offset + column] = static_cast<float>(scaled + biases[column]);
    }
  }
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
