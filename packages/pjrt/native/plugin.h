#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "api.h"
#include "kernels/kernels.h"
#include "named_values.h"

namespace tensorport::pjrt {

/// Loads a library for good, since it may start threads as it loads. It blocks. A later request for
/// the library's soname, from anywhere in the process, gets this copy.
void* loadLibrary(const std::string& path);

/// An initialized PJRT plugin. A library has one, which lasts as long as the process and is shared
/// by every environment and thread.
class Plugin {
 public:
  /// Loads the library at `path`, unless it is loaded already. It blocks.
  static std::shared_ptr<Plugin> load(const std::string& path);

  explicit Plugin(Api api);

  [[nodiscard]] Api api() const { return api_; }
  [[nodiscard]] const NamedValues& attributes() const { return attributes_; }

  /// Registers, once, the kernels that this CPU can run, and returns them. No header describes the
  /// extension that takes them, so the caller must know that this plugin has the expected layout.
  const std::vector<kernels::Kernel>& registerKernels();

 private:
  Api api_;
  NamedValues attributes_;
  std::mutex kernelsMutex_;
  std::vector<kernels::Kernel> kernels_;
};

}  // namespace tensorport::pjrt
