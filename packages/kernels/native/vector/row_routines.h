#pragma once

#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/row_product.h"

namespace tensorport::kernels {

TENSORPORT_DECLARE_FOR_EACH_SET(void multiplyFloatRow(const RowProduct& product);
                                void multiplyIntegerRow(const RowProduct& product);)

namespace avx512dot {
void multiplyIntegerRow(const RowProduct& product);
}  // namespace avx512dot

}  // namespace tensorport::kernels
