#pragma once

// Every driver function that the addon calls, with the CUDA version that gave it the signature we
// use. `cuGetProcAddress_v2` is asked for each at that version, and for the legacy default stream:
// a newer version may name a function with other parameters.
#define TENSORPORT_CUDA_SYMBOLS(X)    \
  X(cuInit, 2000)                     \
  X(cuGetErrorName, 6000)             \
  X(cuGetErrorString, 6000)           \
  X(cuDeviceGetCount, 2000)           \
  X(cuDeviceGet, 2000)                \
  X(cuDeviceGetName, 2000)            \
  X(cuDeviceGetAttribute, 2000)       \
  X(cuDevicePrimaryCtxRetain, 7000)   \
  X(cuDevicePrimaryCtxRelease, 11000) \
  X(cuCtxSetCurrent, 4000)            \
  X(cuMemGetInfo, 3020)               \
  X(cuMemPoolCreate, 11020)           \
  X(cuMemPoolDestroy, 11020)          \
  X(cuMemPoolSetAttribute, 11020)     \
  X(cuMemAllocFromPoolAsync, 11020)   \
  X(cuMemFreeAsync, 11020)            \
  X(cuMemHostAlloc, 2020)             \
  X(cuMemFreeHost, 2000)              \
  X(cuMemHostRegister, 6050)          \
  X(cuMemHostUnregister, 4000)        \
  X(cuMemcpyHtoDAsync, 3020)          \
  X(cuMemcpyDtoHAsync, 3020)          \
  X(cuMemcpyDtoDAsync, 3020)          \
  X(cuMemsetD8Async, 3020)            \
  X(cuStreamCreate, 2000)             \
  X(cuStreamDestroy, 4000)            \
  X(cuStreamWaitEvent, 3020)          \
  X(cuStreamSynchronize, 2000)        \
  X(cuEventCreate, 2000)              \
  X(cuEventDestroy, 4000)             \
  X(cuEventRecord, 2000)              \
  X(cuEventQuery, 2000)               \
  X(cuEventSynchronize, 2000)         \
  X(cuEventElapsedTime, 2000)         \
  X(cuModuleLoadDataEx, 2010)         \
  X(cuModuleUnload, 2000)             \
  X(cuModuleGetFunction, 2000)        \
  X(cuFuncGetAttribute, 2020)         \
  X(cuFuncSetAttribute, 9000)         \
  X(cuLaunchKernel, 4000)
