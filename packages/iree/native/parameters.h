#pragma once

#include <string>
#include <vector>

#include "api.h"
#include "buffer.h"
#include "parameter_formats.h"

namespace tensorport::iree {

/// Where the parameters of one scope come from.
struct Scope {
  std::string name;
  /// Archives, safetensors or GGUF files.
  std::vector<std::string> paths;
  GgmlTypes ggmlTypes;
  /// Each one's key is its position.
  std::vector<Buffer::Shared> constants;
};

/// The module that programs import their parameters from. It maps the files, which blocks.
Owned<iree_vm_module_t> createParametersModule(const std::vector<Scope>& scopes);

}  // namespace tensorport::iree
