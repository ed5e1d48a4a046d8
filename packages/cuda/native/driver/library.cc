#include "library.h"

#include <dlfcn.h>

#include <map>
#include <memory>
#include <mutex>

namespace tensorport::cuda {
namespace {

void* resolve(PFN_cuGetProcAddress_v12000 find, const char* name, int version) {
  void* address = nullptr;
  CUdriverProcAddressQueryResult status{};
  find(name, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, &status);
  if (address == nullptr) {
    throw Error(kNoDevice, std::string("it has no ") + name + ".");
  }
  return address;
}

ErrorCode codeOf(CUresult result) {
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return kOutOfMemory;
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
      return kInvalidArgument;
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND:
      return kCompileFailed;
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_SOURCE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return kIncompatibleArtifact;
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
      return kRuntimeNotFound;
    case CUDA_ERROR_NOT_FOUND:
      return kNotFound;
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
    case CUDA_ERROR_DEVICE_NOT_LICENSED:
      return kNoDevice;
    case CUDA_ERROR_NOT_SUPPORTED:
      return kUnsupported;
    default:
      return kDeviceError;
  }
}

/// Whether the context answers every later call with the same error.
bool isSticky(CUresult result) {
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
         result == CUDA_ERROR_ASSERT || result == CUDA_ERROR_CONTAINED ||
         result == CUDA_ERROR_TENSOR_MEMORY_LEAK || result == CUDA_ERROR_EXTERNAL_DEVICE ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

}  // namespace

const Library& Library::open(const std::string& path) {
  static std::mutex mutex;
  static auto* const opened = new std::map<void*, std::unique_ptr<Library>>;
  const std::lock_guard lock(mutex);
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (handle == nullptr) {
    throw Error(kNoDevice, std::string(dlerror()) + ".");
  }
  std::unique_ptr<Library>& library = (*opened)[handle];
  if (!library) {
    library.reset(new Library(handle));  // NOLINT(modernize-make-unique): it is private.
  }
  if (const CUresult result = library->cuInit.unchecked(0); result != CUDA_SUCCESS) {
    throw Error(kNoDevice, "cuInit gave " + library->describe(result) + ".");
  }
  return *library;
}

Library::Library(void* handle) {
  const auto find =
      reinterpret_cast<PFN_cuGetProcAddress_v12000>(dlsym(handle, "cuGetProcAddress_v2"));
  if (find == nullptr) {
    throw Error(kNoDevice, "it is not a driver for CUDA 12 or later.");
  }
#define TENSORPORT_RESOLVE(name, version) \
  (name).unchecked = reinterpret_cast<PFN_##name##_v##version>(resolve(find, #name, version));
  TENSORPORT_CUDA_SYMBOLS(TENSORPORT_RESOLVE)
#undef TENSORPORT_RESOLVE
}

void Library::fail(CUresult result, const char* function) const {
  if (isSticky(result)) {
    throw Error(kDeviceError, "a kernel faulted with " + describe(result) +
                                  ". CUDA refuses all further work on the device, so restart the "
                                  "process. compute-sanitizer finds the line.");
  }
  throw Error(codeOf(result), std::string(function) + " gave " + describe(result) + ".");
}

std::string Library::describe(CUresult result) const {
  const char* name = nullptr;
  const char* meaning = nullptr;
  cuGetErrorName.unchecked(result, &name);
  cuGetErrorString.unchecked(result, &meaning);
  if (name == nullptr || meaning == nullptr) {
    return "error " + std::to_string(result);
  }
  return std::string(name) + " (" + meaning + ")";
}

}  // namespace tensorport::cuda
