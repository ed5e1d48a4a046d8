// The addon's functions, whose arguments and results src/compile/nvrtc.ts describes.

#include <napi.h>

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "compiler.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"

namespace tensorport::cuda {
namespace {

Lane& compileLane() {
  static auto* const lane = new Lane;
  return *lane;
}

Napi::Value describeLibrary(Napi::Env env, const std::shared_ptr<Nvrtc>& nvrtc) {
  auto result = Napi::Object::New(env);
  result.Set("version", nvrtc->version());
  result.Set("architectures", toArray(env, nvrtc->architectures(), [env](int number) {
               return Napi::Value::From(env, number);
             }));
  result.Set("handle", handlesOf(env).add(nvrtc));
  return result;
}

Napi::Value load(const Napi::CallbackInfo& info) {
  auto work = [path = toString(info[0]), dependencies = toVector(info[1], toString)] {
    return std::make_shared<Nvrtc>(path, dependencies);
  };
  return submit(info.Env(), compileLane(), std::move(work), describeLibrary);
}

Napi::Value describeCompiled(Napi::Env env, const Compiled& compiled) {
  auto result = Napi::Object::New(env);
  result.Set("succeeded", compiled.result == NVRTC_SUCCESS);
  result.Set("refusedFlags", compiled.result == NVRTC_ERROR_INVALID_OPTION);
  result.Set("log", compiled.log);
  result.Set("ptx", compiled.ptx);
  result.Set("cubin", handOver(env, HostMemory::copyOf(std::as_bytes(std::span(compiled.cubin)))));
  return result;
}

Napi::Value compile(const Napi::CallbackInfo& info) {
  auto work = [nvrtc = argument<Nvrtc>(info, 0), source = toString(info[1]),
               name = toString(info[2]),
               flags = toVector(info[3], toString)] { return nvrtc->compile(source, name, flags); };
  return submit(info.Env(), compileLane(), std::move(work), describeCompiled);
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  Environment::install(env, exports);
  Environment::define<load>(exports, "load");
  Environment::define<compile>(exports, "compile");
  return exports;
}

}  // namespace
}  // namespace tensorport::cuda

using tensorport::cuda::initialize;
NODE_API_MODULE(nvrtc, initialize)
