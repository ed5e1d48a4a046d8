// Finds the source of an image, and compiles it for the host.
#pragma once

#include <string>

#include "abi.h"

namespace cuda_double {

bool is_cubin(const void* image);

std::string image_key(const void* image);

/// The program of an image, or null if no source is known. It stays loaded for good.
/// The lock is released meanwhile, as the first load takes a compiler's time.
const Program* load_program(const void* image);

}  // namespace cuda_double
