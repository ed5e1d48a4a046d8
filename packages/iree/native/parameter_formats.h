#pragma once

#include <cstdint>
#include <vector>

#include "api.h"

namespace tensorport::iree {

/// A type of a GGUF file's tensors, which are stored in blocks of elements. Core has the table.
struct GgmlType {
  uint64_t code;
  uint64_t blockElements;
  uint64_t blockBytes;
};
using GgmlTypes = std::vector<GgmlType>;

/// Adds the entries of a parameter archive, safetensors or GGUF file in memory to `index`. It
/// throws `BAD_FILE` for any other file, and for a damaged one.
void indexParameters(iree_io_file_handle_t* file, iree_io_parameter_index_t* index,
                     const GgmlTypes& types);

}  // namespace tensorport::iree
