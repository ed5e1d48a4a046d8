// The addon's entry. src/addon.ts describes its functions' arguments and results.

#include <napi.h>

#include <memory>
#include <utility>

#include "bindings.h"
#include "library.h"
#include "tensorport/staging.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"

namespace tensorport::tensorrt {
namespace {

Napi::Value describeLibrary(Napi::Env env, const std::shared_ptr<Library>& library) {
  auto result = Napi::Object::New(env);
  result.Set("version", library->version());
  result.Set("canBuild", library->canBuild());
  result.Set("handle", handlesOf(env).add(library));
  return result;
}

Napi::Value openLibrary(const Napi::CallbackInfo& info) {
  Lane lane;
  auto work = [path = toString(info[0])] { return std::make_shared<Library>(path); };
  return submit(info.Env(), lane, std::move(work), describeLibrary);
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  Environment::install(env, exports);
  Environment::define<openLibrary>(exports, "openLibrary");
  bindStaging(exports);
  bindBuilder(exports);
  bindEngine(exports);
  return exports;
}

}  // namespace
}  // namespace tensorport::tensorrt

using tensorport::tensorrt::initialize;
NODE_API_MODULE(tensorrt, initialize)
