#pragma once

#include <cstdint>

namespace tensorport::kernels {

/// The size of a core's L2 cache, or 1 MB where the system does not say. No bit of a result may
/// depend on it.
int64_t cacheBytesPerCore();

}  // namespace tensorport::kernels
