#pragma once

#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/slice.h"

namespace tensorport::cpu {

TENSORPORT_DECLARE_FOR_EACH_SET(
    /// Matrix products, with weights of any strides. Integers wrap.
    extern const kernels::Routine kFloat64Product; extern const kernels::Routine kInt32Product;)

}  // namespace tensorport::cpu
