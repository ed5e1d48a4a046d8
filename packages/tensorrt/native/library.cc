#include "library.h"

#include <dlfcn.h>

namespace tensorport::tensorrt {
namespace {

/// Such as 1.7 for 10701. Patches of one release share their layouts.
std::string releaseOf(int64_t version) {
  return std::to_string(version / 10000) + "." + std::to_string(version / 100 % 100);
}

}  // namespace

SharedObject::SharedObject(const std::string& path)
    : handle_(dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr) {
    throw Error(kRuntimeNotFound, dlerror());
  }
}

bool SharedObject::has(const char* name) const { return dlsym(handle_, name) != nullptr; }

void* SharedObject::address(const char* name) const {
  void* function = dlsym(handle_, name);
  if (function == nullptr) {
    throw Error(kRuntimeNotFound, std::string("the library has no function ") + name);
  }
  return function;
}

Library::Library(const std::string& path) : SharedObject(path) {
  // TensorRT takes any header's version, and then calls through the wrong slots.
  const int32_t version = TENSORPORT_ENTRY(*this, getInferLibVersion)();
  if (releaseOf(version) != releaseOf(NV_TENSORRT_VERSION)) {
    throw Error(kUnsupported, "it is version " + releaseOf(version) +
                                  ", and this package is built for " +
                                  releaseOf(NV_TENSORRT_VERSION));
  }
  version_ = releaseOf(version) + "." + std::to_string(version % 100);
  if (has("getInferLibBuildVersion")) {
    version_ += "." + std::to_string(TENSORPORT_ENTRY(*this, getInferLibBuildVersion)());
  }
}

}  // namespace tensorport::tensorrt
