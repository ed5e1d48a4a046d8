// cuGetProcAddress, which gives the ABI that a version implies, or nothing.
#include <cudaTypedefs.h>

#include "../call.h"

using namespace cuda_double;

namespace {

struct Abi {
  std::string_view name;
  int since;
  void* function;
};

// The cast holds each function to NVIDIA's type for that version.
#define ABI_AS(name, since, function) \
  Abi { #name, since, reinterpret_cast<void*>(static_cast<PFN_##name##_v##since>(function)) }
// Passing `name` on to ABI_AS would let cuda.h's macros add _v2 to it.
#define ABI(name, since) \
  Abi { #name, since, reinterpret_cast<void*>(static_cast<PFN_##name##_v##since>(name)) }

/// Each function's ABIs in order, up to the header's newest. Superseded ones may be left out.
const Abi kAbis[] = {
    ABI(cuCtxGetCurrent, 4000),
    ABI(cuCtxGetDevice, 2000),
    ABI_AS(cuCtxGetDevice, 13000, cuCtxGetDevice_v2),
    ABI(cuCtxPopCurrent, 4000),
    ABI(cuCtxPushCurrent, 4000),
    ABI(cuCtxSetCurrent, 4000),
    ABI(cuCtxSynchronize, 2000),
    ABI_AS(cuCtxSynchronize, 13000, cuCtxSynchronize_v2),
    ABI(cuDeviceGet, 2000),
    ABI(cuDeviceGetAttribute, 2000),
    ABI(cuDeviceGetCount, 2000),
    ABI(cuDeviceGetDefaultMemPool, 11020),
    ABI(cuDeviceGetName, 2000),
    ABI(cuDevicePrimaryCtxRelease, 11000),
    ABI(cuDevicePrimaryCtxRetain, 7000),
    ABI(cuDeviceTotalMem, 3020),
    ABI(cuDriverGetVersion, 2020),
    ABI(cuEventCreate, 2000),
    ABI(cuEventDestroy, 4000),
    ABI(cuEventElapsedTime, 2000),
    ABI(cuEventElapsedTime, 12080),
    ABI(cuEventQuery, 2000),
    ABI(cuEventRecord, 2000),
    ABI(cuEventSynchronize, 2000),
    ABI(cuFuncGetAttribute, 2020),
    ABI(cuFuncGetParamInfo, 12040),
    ABI(cuFuncSetAttribute, 9000),
    ABI(cuGetErrorName, 6000),
    ABI(cuGetErrorString, 6000),
    ABI(cuGetProcAddress, 12000),
    ABI(cuInit, 2000),
    ABI(cuLaunchHostFunc, 10000),
    ABI(cuLaunchKernel, 4000),
    ABI(cuMemAlloc, 3020),
    ABI(cuMemAllocAsync, 11020),
    ABI(cuMemAllocFromPoolAsync, 11020),
    ABI(cuMemAllocHost, 3020),
    ABI(cuMemFree, 3020),
    ABI(cuMemFreeAsync, 11020),
    ABI(cuMemFreeHost, 2000),
    ABI(cuMemGetInfo, 3020),
    ABI(cuMemHostAlloc, 2020),
    ABI(cuMemHostRegister, 6050),
    ABI(cuMemHostUnregister, 4000),
    ABI(cuMemPoolCreate, 11020),
    ABI(cuMemPoolDestroy, 11020),
    ABI(cuMemPoolGetAttribute, 11020),
    ABI(cuMemPoolSetAttribute, 11020),
    ABI(cuMemPoolTrimTo, 11020),
    ABI(cuMemcpyAsync, 4000),
    ABI(cuMemcpyDtoDAsync, 3020),
    ABI(cuMemcpyDtoHAsync, 3020),
    ABI(cuMemcpyHtoDAsync, 3020),
    ABI(cuMemcpyPeerAsync, 4000),
    ABI(cuMemsetD16Async, 3020),
    ABI(cuMemsetD32Async, 3020),
    ABI(cuMemsetD8Async, 3020),
    ABI(cuModuleGetFunction, 2000),
    ABI(cuModuleLoadData, 2000),
    ABI(cuModuleLoadDataEx, 2010),
    ABI(cuModuleUnload, 2000),
    ABI(cuStreamCreate, 2000),
    ABI(cuStreamDestroy, 4000),
    ABI(cuStreamQuery, 2000),
    ABI(cuStreamSynchronize, 2000),
    ABI(cuStreamWaitEvent, 3020),
};

}  // namespace

CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* status) {
  return call("cuGetProcAddress", [&] {
    require(name && function && version <= CUDA_VERSION);
    require(flags != CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, CUDA_ERROR_NOT_SUPPORTED);
    auto result = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    *function = nullptr;
    for (const Abi& abi : kAbis) {
      if (abi.name != name) continue;
      if (abi.since <= version) *function = abi.function;
      result = *function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
    }
    if (status) *status = result;
  });
}
