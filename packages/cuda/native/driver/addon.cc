#include <napi.h>

#include "bindings.h"
#include "tensorport/environment.h"
#include "tensorport/staging.h"

namespace {

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  using tensorport::Environment;
  Environment::install(env, exports);
  tensorport::bindStaging(exports);
  tensorport::cuda::bindDevices(exports);
  tensorport::cuda::bindMemory(exports);
  tensorport::cuda::bindKernels(exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(cuda, initialize)
