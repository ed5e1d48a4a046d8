#include <napi.h>

#include "bindings/bindings.h"
#include "tensorport/environment.h"
#include "tensorport/staging.h"

namespace {

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  tensorport::Environment::install(env, exports);
  tensorport::bindStaging(exports);
  tensorport::cpu::bindClient(exports);
  tensorport::cpu::bindMemory(exports);
  tensorport::cpu::bindProgram(exports);
  tensorport::cpu::bindTimeline(exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(cpu, initialize)
