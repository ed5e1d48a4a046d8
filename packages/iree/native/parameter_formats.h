#pragma once

#include "api.h"

namespace tensorport::iree {

/// Adds the entries of a parameter archive, safetensors or GGUF file in memory to `index`. It
/// throws `BAD_FILE` for any other file, and for a damaged one.
void indexParameters(iree_io_file_handle_t* file, iree_io_parameter_index_t* index);

}  // namespace tensorport::iree
