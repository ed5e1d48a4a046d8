#pragma once

#include <nvrtc.h>

#include <string>
#include <vector>

namespace tensorport::cuda {

/// What a compile gave. A failed one has only its log.
struct Compiled {
  nvrtcResult result;
  std::string log;
  std::string ptx;
  std::string cubin;
};

/// One copy of NVRTC, which is never unloaded. Any thread may use it, and every function blocks.
class Nvrtc {
 public:
  /// Loads `dependencies` first, since NVRTC opens its built-ins by name. Throws RUNTIME_NOT_FOUND.
  Nvrtc(const std::string& path, const std::vector<std::string>& dependencies);

  /// Such as "13.0".
  [[nodiscard]] std::string version() const;
  /// Such as 90, for sm_90.
  [[nodiscard]] std::vector<int> architectures() const;
  [[nodiscard]] Compiled compile(const std::string& source, const std::string& name,
                                 const std::vector<std::string>& flags) const;

 private:
  template <typename Function>
  Function* find(const char* name) const;

  void* library_;
};

}  // namespace tensorport::cuda
