#include "slices.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "dense_slice.h"
#include "formats.h"
#include "matrix.h"
#include "tensorport/kernels/simd.h"
#include "window_slice.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {
namespace {

Matrix<float> weightsOf(const Slice& slice) {
  constexpr int64_t kWidth = sizeof(float);
  return {reinterpret_cast<const float*>(slice.weights), slice.strides.weightStep / kWidth,
          slice.strides.weightColumn / kWidth};
}

void packAndMultiply(const Slice& slice) {
  const int64_t depth = slice.tapCount * slice.runLength;
  auto* panel = reinterpret_cast<float*>(slice.scratch);
  // What a spare lane holds is never used, but a subnormal in it would be slow.
  for (int64_t step = 0; slice.columnCount < kPanelWidth && step < depth; ++step) {
    for (int64_t at = slice.columnCount / kLaneCount * kLaneCount; at < kPanelWidth;
         at += kLaneCount) {
      store(panel + (step * kPanelWidth) + at, zeros());
    }
  }
  copyMatrix(weightsOf(slice), depth, slice.columnCount, panel, kPanelWidth);
  Slice packed = slice;
  packed.weights = slice.scratch;
  packed.nextWeights = slice.scratch;
  computeSlice<Float32>(packed);
}

constexpr int64_t kVectorPanelWidth = 256;

/// A slice's sums start from zero, as a tile's do, so that a long sum loses fewer digits.
void multiplyVectors(const Slice& slice) {
  const Matrix<float> weights = weightsOf(slice);
  const int64_t count = slice.columnCount;
  HWY_ALIGN float sums[kVectorPanelWidth];
  for (const Row* row = slice.rows; row != slice.rows + slice.rowCount; ++row) {
    for (int64_t at = 0; at < count; at += kLaneCount) {
      store(&sums[at], zeros());
    }
    for (int64_t tap = 0; tap < slice.tapCount; ++tap) {
      addVectorProduct(reinterpret_cast<const float*>(row->x + slice.taps[tap]),
                       weights.from(tap * slice.runLength), slice.runLength, count, &sums[0]);
    }
    float* result = resultOf(*row, slice.column);
    for (int64_t at = 0; at < count; at += kLaneCount) {
      const Floats before = slice.isFirst ? zeros() : loadSome(result + at, count - at);
      storeSome(result + at, before + load(&sums[at]), count - at);
    }
  }
}

template <typename Operation>
void computeAnyWindows(const Slice& slice) {
  (slice.isBorder ? computeWindows<Operation, true> : computeWindows<Operation>)(slice);
}

/// Each multiplication of these reads an element of its own.
constexpr double kReadingCost = 4 * kMultiplyCost;

constexpr int64_t kWindowPanelWidth = 256;

template <typename Operation>
constexpr Routine kWindows = {.computeSlice = computeAnyWindows<Operation>,
                              .panelWidth = kWindowPanelWidth,
                              .cost = kReadingCost,
                              .masks = true};

}  // namespace

constinit const DenseRoutine kDenseFloat32 = denseRoutineFor<Float32>();
constinit const DenseRoutine kDenseBfloat16 = denseRoutineFor<Bfloat16Weights>();
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
// Without VNNI, AVX2's routine serves.
constinit const DenseRoutine kDenseInt8 = {};
#else
constinit const DenseRoutine kDenseInt8 = denseRoutineFor<Int8Pairs>();
#endif

constinit const FloatRoutines kFloatRoutines = {
    .matrices = {.computeSlice = packAndMultiply,
                 .panelWidth = kPanelWidth,
                 .cost = kMultiplyCost,
                 .packs = true},
    .vectors = {.computeSlice = multiplyVectors,
                .panelWidth = kVectorPanelWidth,
                .cost = kReadingCost},
    .depthwise = kWindows<WeightedSum>,
    .add = kWindows<Sum>,
    .multiply = kWindows<RunningProduct>,
    .maximum = kWindows<Greatest>,
    .minimum = kWindows<Least>,
};

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
