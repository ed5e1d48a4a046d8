#include <napi.h>

#include "bindings.h"
#include "tensorport/environment.h"
#include "tensorport/staging.h"

namespace {

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  tensorport::Environment::install(env, exports);
  tensorport::bindStaging(exports);
  tensorport::pjrt::bindClient(exports);
  tensorport::pjrt::bindDevices(exports);
  tensorport::pjrt::bindMemory(exports);
  tensorport::pjrt::bindExecutable(exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(pjrt, initialize)
