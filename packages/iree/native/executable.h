#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "api.h"
#include "buffer.h"
#include "module.h"

namespace tensorport::iree {

using Buffers = std::vector<Buffer::Shared>;

struct RunRequest {
  Buffers inputs;
  /// Positions of the inputs that nobody will look at again.
  std::vector<int64_t> reusable;
  /// How many bytes must be readable from the start of each input. It may be empty.
  std::vector<int64_t> rooms;
};

/// One of a module's functions. A run changes no input, and gives outputs that the module cannot
/// change and that outlive it. Any thread may run it.
class Executable {
 public:
  Executable(std::shared_ptr<Module> module, size_t ordinal,
             std::vector<iree_hal_element_type_t> outputElements, bool writesInputs);

  [[nodiscard]] Module& module() const { return *module_; }

  /// Blocks until the outputs are written.
  [[nodiscard]] Buffers run(const RunRequest& request) const;

 private:
  [[nodiscard]] Owned<iree_vm_list_t> toArguments(const RunRequest& request) const;
  [[nodiscard]] Owned<iree_hal_buffer_t> memoryFor(const RunRequest& request,
                                                   size_t position) const;
  [[nodiscard]] Buffers toOutputs(Owned<iree_vm_list_t> results) const;

  std::shared_ptr<Module> module_;
  Module::Export callee_;
  std::vector<iree_hal_element_type_t> outputElements_;
  bool writesInputs_;
};

}  // namespace tensorport::iree
