// What the CUDA cases compare against: the driver API called directly. It answers each line of its
// input, which names a measurement, with the median milliseconds of that measurement.

#include <cuda.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

#include "driver_calls.h"

namespace {

CUfunction loadKernel(const char* path) {
  std::ifstream file(path);
  const std::string ptx{std::istreambuf_iterator<char>(file), {}};
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  CALL(cuModuleLoadDataEx, &module, ptx.c_str(), 0, nullptr, nullptr);
  CALL(cuModuleGetFunction, &kernel, module, "store");
  return kernel;
}

CUdeviceptr allocate(size_t bytes, CUstream stream) {
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  CUmemoryPool pool = nullptr;
  CUdeviceptr memory = 0;
  CALL(cuMemPoolCreate, &pool, &properties);
  CALL(cuMemAllocFromPoolAsync, &memory, bytes, pool, stream);
  return memory;
}

}  // namespace

/// Takes a PTX file with the kernel `store(int*, int)`, the bytes of a transfer and the launches of
/// a batch.
int main(int /*count*/, char** arguments) {
  const size_t bytes = std::stoull(arguments[2]);
  const int launches = std::stoi(arguments[3]);
  CUcontext context = nullptr;
  CUstream stream = nullptr;
  void* pinned = nullptr;
  CALL(cuInit, 0);
  CALL(cuDevicePrimaryCtxRetain, &context, 0);
  CALL(cuCtxSetCurrent, context);
  CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  CALL(cuMemHostAlloc, &pinned, bytes, 0);
  CUdeviceptr memory = allocate(bytes, stream);
  CUfunction kernel = loadKernel(arguments[1]);

  for (std::string line; std::getline(std::cin, line);) {
    const auto work = [&] {
      if (line == "\"upload\"") {
        CALL(cuMemcpyHtoDAsync, memory, pinned, bytes, stream);
      } else if (line == "\"download\"") {
        CALL(cuMemcpyDtoHAsync, pinned, memory, bytes, stream);
      } else {
        for (int value = 0; value < launches; ++value) {
          std::array<void*, 2> values{&memory, &value};
          CALL(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, values.data(), nullptr);
        }
      }
      CALL(cuStreamSynchronize, stream);
    };
    std::cout << medianMilliseconds(work) << '\n' << std::flush;
  }
  // The driver frees what is left.
  std::_Exit(0);
}
