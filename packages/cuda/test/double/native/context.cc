#include "context.h"

namespace cuda_double {

Context& context_of(CUdevice device) {
  auto& contexts = global<Devices>().contexts;
  require(static_cast<size_t>(device) < contexts.size(), CUDA_ERROR_INVALID_DEVICE);
  return contexts[device];
}

Context& context_of(CUcontext handle) {
  for (Context& context : global<Devices>().contexts) {
    if (handle == reinterpret_cast<CUcontext>(&context) && context.retained > 0) return context;
  }
  reject(CUDA_ERROR_INVALID_CONTEXT, "wrong context: it is released or invalid");
}

Context& current_context() {
  if (context_stack.empty()) {
    reject(CUDA_ERROR_INVALID_CONTEXT, "wrong context: none is current on this thread");
  }
  return context_of(reinterpret_cast<CUcontext>(context_stack.back()));
}

void expect_context(const Context& expected, const Context& actual, const char* thing) {
  if (&expected == &actual) return;
  reject(CUDA_ERROR_INVALID_CONTEXT, "wrong context: the " + std::string(thing) +
                                         " belongs to device " + std::to_string(actual.device) +
                                         ", but is used on device " +
                                         std::to_string(expected.device));
}

}  // namespace cuda_double
