#pragma once

#include <cstdint>
#include <span>

#include "dtype.h"
#include "elements/operation.h"
#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

/// Computes `count` results from dense, borrowed operands, and ignores those that it has no use
/// for. The results may take the place of an operand that is as wide.
using Loop = void (*)(const void* a, const void* b, const void* c, void* results, int64_t count);

/// A vector loop takes only multiples of this count, so it has no tail that could give other bits.
inline constexpr int64_t kGroup = 16;

struct OperationLoop {
  Operation operation;
  DType dtype;
  Loop loop;
};

struct ConversionLoop {
  DType from;
  DType to;
  Loop loop;
};

TENSORPORT_DECLARE_FOR_EACH_SET(
    std::span<const OperationLoop> arithmeticLoops(); std::span<const OperationLoop> mathLoops();
    std::span<const ConversionLoop> conversionLoops();
    /// Each combines all of its first operand, which has `kGroup` elements or any more, into one.
    std::span<const OperationLoop> foldLoops();)

}  // namespace tensorport::cpu
