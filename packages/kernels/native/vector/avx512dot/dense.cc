#include <cstddef>
#include <cstdint>

#include "../dense_slice.h"
#include "../formats.h"
#include "../row_panels.h"
#include "../row_routines.h"
#include "../slices.h"
#include "tensorport/kernels/simd.h"

// Highway offers these two instructions only with others, which some CPUs that have them lack. The
// compiler writes neither by itself, so a CPU with just one can run that one's routine.

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {
namespace {

/// Both operands have four bytes for each step.
struct FourBytes {
  static constexpr int64_t kWeightBytes = 4;

  static HWY_INLINE Ints weights(const std::byte* source) {
    return hn::LoadU(kInts, reinterpret_cast<const int32_t*>(source));
  }

  static HWY_INLINE Ints step(const std::byte* source) { return splatBytes(source); }
};

struct Bfloat16Pairs : FourBytes {
  static constexpr Element kInput = Element::kBfloat16;
  static constexpr Element kWeight = Element::kBfloat16;
  static constexpr int64_t kDepthPerStep = 2;
  using Sums = Floats;

  static HWY_INLINE Sums addProducts(Sums sums, Ints step, Ints weights) {
    return {_mm512_dpbf16_ps(sums.raw, reinterpret_cast<__m512bh>(weights.raw),
                             reinterpret_cast<__m512bh>(step.raw))};
  }
};

struct Int8Quads : FourBytes {
  static constexpr Element kInput = Element::kUint8;
  static constexpr Element kWeight = Element::kInt8;
  static constexpr int64_t kDepthPerStep = 4;
  using Sums = Ints;

  static HWY_INLINE Sums addProducts(Sums sums, Ints step, Ints weights) {
    return {_mm512_dpbusd_epi32(sums.raw, step.raw, weights.raw)};
  }
};

}  // namespace

constinit const DenseRoutine kDenseBfloat16 = denseRoutineFor<Bfloat16Pairs>("bf16");
constinit const DenseRoutine kDenseInt8 = denseRoutineFor<Int8Quads>("vnni");

void multiplyIntegerRow(const RowProduct& product) { multiplyRowPanels<Int8Quads>(product); }

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
