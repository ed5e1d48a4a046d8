#include <napi.h>

#include <memory>
#include <utility>
#include <vector>

#include "bindings.h"
#include "executable.h"
#include "module.h"
#include "tensorport/bind_reads.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"

namespace tensorport::iree {
namespace {

Napi::Value describeModule(Napi::Env env, const std::shared_ptr<Module>& module) {
  auto result = Napi::Object::New(env);
  result.Set("exports", toArray(env, module->exports(), [env](const Module::Export& exported) {
               auto described = Napi::Object::New(env);
               described.Set("name", exported.name);
               described.Set("declaration", exported.declaration);
               described.Set("convention", exported.convention);
               return described;
             }));
  result.Set("handle", handlesOf(env).add(module));
  return result;
}

Napi::Value openModule(const Napi::CallbackInfo& info) {
  Handles& handles = handlesOf(info.Env());
  const auto client = handles.get<Client>(info[0]);
  auto work = [client, vmfb = handles.get<HostMemory>(info[1])] {
    return makeDisposedLater<Module>(client, vmfb);
  };
  return submit(info.Env(), client->compiles(), std::move(work), describeModule);
}

GgmlType toGgmlType(Napi::Value value) {
  const auto type = value.As<Napi::Object>();
  return {toSize(type.Get("code")), toSize(type.Get("blockElements")),
          toSize(type.Get("blockBytes"))};
}

Scope toScope(Napi::Value value) {
  const auto scope = value.As<Napi::Object>();
  return {.name = toString(scope.Get("name")),
          .paths = toVector(scope.Get("paths"), toString),
          .ggmlTypes = toVector(scope.Get("ggmlTypes"), toGgmlType),
          .constants = handlesOf(value.Env()).getAll<Buffer>(scope.Get("constants"))};
}

Napi::Value startModule(const Napi::CallbackInfo& info) {
  const auto module = argument<Module>(info, 0);
  auto work = [module, scopes = toVector(info[1], toScope)] { module->start(scopes); };
  return submit(info.Env(), module->client()->compiles(), std::move(work));
}

Napi::Value openFunction(const Napi::CallbackInfo& info) {
  Handles& handles = handlesOf(info.Env());
  const auto module = handles.get<Module>(info[0]);
  auto executable = std::make_shared<Executable>(module, toSize(info[1]),
                                                 toIntegers<iree_hal_element_type_t>(info[2]),
                                                 info[3].As<Napi::Boolean>().Value());
  // Its part of what the module holds, by which V8 collects forgotten ones in good time.
  return handles.add(std::move(executable),
                     kSlowFreeBytes + (module->vmfb().size() / module->exports().size()));
}

Napi::Value copyVmfb(const Napi::CallbackInfo& info) {
  const auto executable = argument<Executable>(info, 0);
  auto work = [executable] { return HostMemory::copyOf(executable->module().vmfb()); };
  return submit(info.Env(), executable->module().client()->compiles(), std::move(work), handOver);
}

RunRequest toRequest(const Napi::CallbackInfo& info) {
  return {.inputs = handlesOf(info.Env()).getAll<Buffer>(info[1]),
          .reusable = toIntegers(info[2]),
          .rooms = info[3].IsUndefined() ? std::vector<int64_t>() : toIntegers(info[3])};
}

Napi::Value run(const Napi::CallbackInfo& info) {
  const auto executable = argument<Executable>(info, 0);
  auto work = [executable, request = toRequest(info)] { return executable->run(request); };
  return submit(info.Env(), executable->module().client()->runs(), std::move(work),
                shareBuffers<Buffer>);
}

Napi::Value runSync(const Napi::CallbackInfo& info) {
  return shareBuffers(info.Env(), argument<Executable>(info, 0)->run(toRequest(info)));
}

Napi::Value shapeOf(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  return toArray(env, argument<Buffer>(info, 0)->type().dimensions,
                 [env](iree_hal_dim_t size) { return Napi::Value::From(env, size); });
}

}  // namespace

void bindExecutable(Napi::Object exports) {
  Environment::define<openModule>(exports, "openModule");
  Environment::define<startModule>(exports, "startModule");
  Environment::define<openFunction>(exports, "openFunction");
  Environment::define<copyVmfb>(exports, "copyVmfb");
  Environment::define<run>(exports, "run");
  Environment::define<runSync>(exports, "runSync");
  Environment::define<shapeOf>(exports, "shapeOf");
}

}  // namespace tensorport::iree
