#include "tensorport/kernels/routines.h"

#include <array>
#include <cstddef>

#include "tensorport/kernels/instruction_set.h"
#include "vector/slices.h"

namespace tensorport::kernels {

const FloatRoutines& floatRoutinesOf(InstructionSet set) {
  return TENSORPORT_FOR_SET(set, kFloatRoutines);
}

const char* nameOf(DenseFormat format) {
  constexpr std::array kNames = {"dense", "denseBfloat16", "denseInt8"};
  return kNames[static_cast<size_t>(format)];
}

const DenseRoutine& denseRoutineOf(InstructionSet set, DenseFormat format) {
  if (format == DenseFormat::kFloat32) {
    return TENSORPORT_FOR_SET(set, kDenseFloat32);
  }
  const bool isInteger = format == DenseFormat::kInt8;
#ifdef TENSORPORT_X86
  if (set == InstructionSet::kAvx512) {
    const DotProducts products = supportedDotProducts();
    if (isInteger) {
      return products.vnni ? avx512dot::kDenseInt8 : avx2::kDenseInt8;
    }
    return products.bf16 ? avx512dot::kDenseBfloat16 : avx512::kDenseBfloat16;
  }
#endif
  return isInteger ? TENSORPORT_FOR_SET(set, kDenseInt8) : TENSORPORT_FOR_SET(set, kDenseBfloat16);
}

}  // namespace tensorport::kernels
