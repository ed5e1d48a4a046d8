#pragma once

#include <cstddef>
#include <cstdint>

#include "steps/dims.h"
#include "steps/view.h"
#include "tensorport/kernels/threads.h"

namespace tensorport::cpu {

/// Copies elements of `width` bytes between two layouts that do not overlap. Strides count
/// elements, and those of the source may be 0 or negative. It is not for a task of `parallelFor`,
/// which has `Box`.
void copyStrided(kernels::Threads& threads, const Dims& shape, int64_t width, const std::byte* from,
                 const Dims& fromStrides, std::byte* to, const Dims& toStrides);

/// Copies all of `from` to a layout of its shape.
inline void copyStrided(kernels::Threads& threads, const View& from, std::byte* to,
                        const Dims& toStrides) {
  copyStrided(threads, from.shape, widthOf(from.dtype), from.data, from.strides, to, toStrides);
}

}  // namespace tensorport::cpu
