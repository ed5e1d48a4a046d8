// Initialization, devices and their primary contexts.
#include <cstdio>

#include "../hardware.h"
#include "../stream.h"

using namespace cuda_double;

namespace {

int attribute_of(const Context& context, CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return context.architecture / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return context.architecture % 10;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
      return kMaxBlockThreads;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
      return kMaxBlockDepth;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
      return kMaxGridWidth;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:
      return kMaxGridHeight;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
      return kDefaultSharedBytes;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
      return kMaxSharedBytes;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
      return kWarpSize;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return 4;
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
      return 1;
    default:
      reject(CUDA_ERROR_INVALID_VALUE, "the double lacks attribute " + std::to_string(attribute));
  }
}

/// After a fault nothing can be freed, so what is left then is no leak.
void reset(Context& context) {
  std::erase_if(resources(), [&](const auto& entry) {
    if (entry.second->context != &context) return false;
    if (context.error == CUDA_SUCCESS) {
      report("leak: " + entry.second->describe() + " outlives its context");
    }
    return true;
  });
  context = {context.device, context.architecture};
}

CUcontext current_handle() {
  return context_stack.empty() ? nullptr : reinterpret_cast<CUcontext>(context_stack.back());
}

Context& given_or_current(CUcontext handle) {
  return handle ? context_of(handle) : current_context();
}

}  // namespace

CUresult cuInit(unsigned flags) {
  return call("cuInit", [&] {
    require(flags == 0);
    driver().initialized = true;
  });
}

CUresult cuDriverGetVersion(int* version) {
  return call("cuDriverGetVersion", [&] { *version = CUDA_VERSION; });
}

CUresult cuDeviceGetCount(int* count) {
  return call("cuDeviceGetCount",
              [&] { *count = static_cast<int>(global<Devices>().contexts.size()); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return call("cuDeviceGet", [&] { *device = context_of(ordinal).device; });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return call("cuDeviceGetName", [&] {
    require(length > 0);
    std::snprintf(name, length, "CUDA double %d", context_of(device).device);
  });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return call("cuDeviceTotalMem", [&] {
    context_of(device);
    *bytes = driver().controls.memory;
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return call("cuDeviceGetAttribute",
              [&] { *value = attribute_of(context_of(device), attribute); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  return call("cuDevicePrimaryCtxRetain", [&] {
    Context& context = context_of(device);
    ++context.retained;
    *handle = reinterpret_cast<CUcontext>(&context);
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return call("cuDevicePrimaryCtxRelease", [&] {
    Context& context = context_of(device);
    if (context.retained == 1) wait_for(context.all_work);
    if (context.retained == 0) reject(CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
    if (--context.retained == 0) reset(context);
  });
}

CUresult cuCtxPushCurrent(CUcontext handle) {
  return call("cuCtxPushCurrent", [&] { context_stack.push_back(&context_of(handle)); });
}

CUresult cuCtxPopCurrent(CUcontext* handle) {
  return call("cuCtxPopCurrent", [&] {
    if (context_stack.empty()) reject(CUDA_ERROR_INVALID_CONTEXT, "no context is current");
    if (handle) *handle = current_handle();
    context_stack.pop_back();
  });
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  return call("cuCtxSetCurrent", [&] {
    Context* context = handle ? &context_of(handle) : nullptr;
    if (!context_stack.empty()) context_stack.pop_back();
    if (context) context_stack.push_back(context);
  });
}

CUresult cuCtxGetCurrent(CUcontext* handle) {
  return call("cuCtxGetCurrent", [&] { *handle = current_handle(); });
}

CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext handle) {
  return call("cuCtxGetDevice", [&] { *device = given_or_current(handle).device; });
}

CUresult cuCtxGetDevice(CUdevice* device) { return cuCtxGetDevice_v2(device, nullptr); }

CUresult cuCtxSynchronize_v2(CUcontext handle) {
  return call("cuCtxSynchronize", [&] {
    Context& context = given_or_current(handle);
    synchronize(context, context.all_work);
  });
}

CUresult cuCtxSynchronize() { return cuCtxSynchronize_v2(nullptr); }
