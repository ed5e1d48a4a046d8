#include <napi.h>

#include "bindings.h"
#include "tensorport/environment.h"
#include "tensorport/staging.h"

namespace {

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  tensorport::Environment::install(env, exports);
  tensorport::bindStaging(exports);
  tensorport::weights::bindFile(exports);
  tensorport::weights::bindRegion(exports);
  tensorport::weights::bindView(exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(weights_mmap, initialize)
