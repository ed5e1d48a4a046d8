#pragma once

#include <NvInferRuntime.h>

#include <cstdint>
#include <string>

#include "logger.h"
#include "tensorport/error.h"

/// A C entry point of a library, with its type from the header.
#define TENSORPORT_ENTRY(library, function) (library).find<decltype(function)>(#function)

namespace tensorport::tensorrt {

/// A loaded file. It is never unloaded, and any thread may use it.
class SharedObject {
 public:
  explicit SharedObject(const std::string& path);

  [[nodiscard]] bool has(const char* name) const;

  /// Throws if the file has no such function.
  template <typename Function>
  [[nodiscard]] Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address(name));
  }

 private:
  [[nodiscard]] void* address(const char* name) const;

  void* handle_;
};

/// A TensorRT of the version that this addon's headers describe. JavaScript holds one by a handle.
class Library : public SharedObject {
 public:
  /// For any other version it throws, having called only `getInferLibVersion`.
  explicit Library(const std::string& path);

  /// Such as 1.7.1.116.
  [[nodiscard]] const std::string& version() const { return version_; }

  /// False for the lean runtime.
  [[nodiscard]] bool canBuild() const { return has("createInferBuilder_INTERNAL"); }

 private:
  std::string version_;
};

}  // namespace tensorport::tensorrt
