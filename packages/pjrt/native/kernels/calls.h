#pragma once

#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/slice.h"
#include "xla/ffi/api/ffi.h"

// The custom calls that docs/kernels.md describes. Any thread may call a handler. None is ever
// freed, because XLA's threads may still call it while the process exits.

namespace tensorport::kernels {

const xla::ffi::Ffi* makeDenseHandler(const DenseRoutine& routine);
const xla::ffi::Ffi* makeAttentionHandler(InstructionSet set);
const xla::ffi::Ffi* makeNormalizationHandler(InstructionSet set);

}  // namespace tensorport::kernels
