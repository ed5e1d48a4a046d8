#pragma once

#include "tensorport/kernels/winograd.h"
#include "vector/winograd_scheme.h"

namespace tensorport::kernels {

/// For a scheme that `chooseScheme` gave. It borrows `filtering`.
Tiling tilingOf(const WinogradScheme& scheme, const Filtering& filtering);

}  // namespace tensorport::kernels
