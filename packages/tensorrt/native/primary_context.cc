#include "primary_context.h"

#include <dlfcn.h>

#include <algorithm>
#include <bit>

#include "tensorport/error.h"

namespace tensorport::tensorrt {

PrimaryContext::PrimaryContext(const std::string& path, int ordinal) {
  void* driver = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
  const auto find = reinterpret_cast<PFN_cuGetProcAddress_v12000>(
      driver == nullptr ? nullptr : dlsym(driver, "cuGetProcAddress_v2"));
  if (find == nullptr) {
    throw Error(kInternal, "the CUDA driver " + path + " is not loaded.");
  }
  const auto resolve = [find]<typename Function>(Function& function, const char* name, int since) {
    void* address = nullptr;
    CUdriverProcAddressQueryResult status{};
    find(name, &address, since, CU_GET_PROC_ADDRESS_LEGACY_STREAM, &status);
    if (address == nullptr) {
      throw Error(kDeviceError, std::string("the CUDA driver has no ") + name + ".");
    }
    function = reinterpret_cast<Function>(address);
  };
  PFN_cuDeviceGet_v2000 getDevice = nullptr;
  PFN_cuDevicePrimaryCtxRetain_v7000 retain = nullptr;
  resolve(getDevice, "cuDeviceGet", 2000);
  resolve(retain, "cuDevicePrimaryCtxRetain", 7000);
  resolve(errorName_, "cuGetErrorName", 6000);
  resolve(release_, "cuDevicePrimaryCtxRelease", 11000);
  resolve(setCurrent_, "cuCtxSetCurrent", 4000);
  resolve(allocate_, "cuMemAlloc", 3020);
  resolve(free_, "cuMemFree", 3020);
  resolve(copy_, "cuMemcpyDtoDAsync", 3020);
  resolve(synchronize_, "cuStreamSynchronize", 2000);
  check(getDevice(&device_, ordinal), "cuDeviceGet");
  check(retain(&handle_, device_), "cuDevicePrimaryCtxRetain");
  enter();
}

void PrimaryContext::copy(void* target, const void* source, size_t byteLength,
                          CUstream stream) const {
  check(copy_(std::bit_cast<CUdeviceptr>(target), std::bit_cast<CUdeviceptr>(source), byteLength,
              stream),
        "cuMemcpyDtoDAsync");
}

void PrimaryContext::synchronize(CUstream stream) const {
  check(synchronize_(stream), "cuStreamSynchronize");
}

void PrimaryContext::check(CUresult result, const char* function) const {
  if (result == CUDA_SUCCESS) {
    return;
  }
  const char* name = nullptr;
  errorName_(result, &name);
  throw Error(
      result == CUDA_ERROR_OUT_OF_MEMORY ? kOutOfMemory : kDeviceError,
      std::string(function) + " gave " + (name == nullptr ? std::to_string(result) : name) + ".");
}

void* Scratch::reserve(size_t byteLength) {
  if (pointer_ == 0 || byteLength > byteLength_) {
    clear();
    byteLength_ = std::max<size_t>(byteLength, 1);
    CUdeviceptr pointer = 0;
    context_.check(context_.allocate_(&pointer, byteLength_), "cuMemAlloc");
    pointer_ = pointer;
  }
  return std::bit_cast<void*>(pointer_);
}

void Scratch::clear() noexcept {
  if (pointer_ != 0) {
    context_.free_(pointer_);
  }
  pointer_ = 0;
}

}  // namespace tensorport::tensorrt
