#include "tensorport/kernels/row_product.h"

#include <algorithm>

#include "vector/row_routines.h"
#include "vector/slices.h"

namespace tensorport::kernels {

MultiplyRow rowRoutineOf(InstructionSet set, DenseFormat format) {
  if (format == DenseFormat::kFloat32) {
    return TENSORPORT_FOR_SET(set, multiplyFloatRow);
  }
#ifdef TENSORPORT_X86
  if (&denseRoutineOf(set, format) == &avx512dot::kDenseInt8) {
    return avx512dot::multiplyIntegerRow;
  }
#endif
  return TENSORPORT_FOR_SET(std::min(set, InstructionSet::kAvx2), multiplyIntegerRow);
}

}  // namespace tensorport::kernels
