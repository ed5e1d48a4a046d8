#include <napi.h>

#include "bindings.h"
#include "tensorport/environment.h"
#include "tensorport/staging.h"

namespace {

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  tensorport::Environment::install(env, exports);
  tensorport::bindStaging(exports);
  tensorport::iree::bindClient(exports);
  tensorport::iree::bindMemory(exports);
  tensorport::iree::bindExecutable(exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(iree, initialize)
