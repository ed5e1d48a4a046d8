#include <napi.h>

#include <memory>
#include <string>
#include <utility>

#include "bindings.h"
#include "client.h"
#include "js_named_values.h"
#include "plugin.h"
#include "store.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"
#include "variables.h"

namespace tensorport::pjrt {
namespace {

/// A Map of `convert(value)` for each property of an object.
template <typename Map, typename Convert>
Map toMap(Napi::Value value, Convert convert) {
  const auto object = value.As<Napi::Object>();
  const Napi::Array names = object.GetPropertyNames();
  Map map;
  for (uint32_t index = 0; index < names.Length(); ++index) {
    const Napi::Value name = names.Get(index);
    map.emplace(name.As<Napi::String>(), convert(object.Get(name)));
  }
  return map;
}

Napi::Value describePlugin(Napi::Env env, const std::shared_ptr<Plugin>& plugin) {
  const PJRT_Api_Version& version = plugin->api().table().pjrt_api_version;
  auto result = Napi::Object::New(env);
  result.Set("apiVersion",
             std::to_string(version.major_version) + "." + std::to_string(version.minor_version));
  result.Set("attributes", describeNamedValues(env, plugin->attributes()));
  result.Set("handle", handlesOf(env).add(plugin));
  return result;
}

Napi::Value describeClient(Napi::Env env, const std::shared_ptr<Client>& client) {
  auto result = describeHardware(env, *client);
  result.Set("platform", client->platform());
  result.Set("platformVersion", client->platformVersion());
  result.Set("handle", handlesOf(env).add(client, kClientBytes));
  return result;
}

/// Runs `create` on a thread of its own, with environment variables set for that long, except
/// while it waits for `store`.
template <typename Create, typename Finish>
Napi::Value submitWithVariables(Napi::Value values, Create create, Finish finish,
                                Store* store = nullptr) {
  auto variables = std::make_shared<Variables>(toMap<Variables::Values>(values, toString));
  if (store != nullptr) {
    store->interrupt(variables);
  }
  auto work = [variables = std::move(variables), create = std::move(create)] {
    decltype(create()) created;
    variables->during([&] { created = create(); });
    return created;
  };
  Lane lane;
  return submit(values.Env(), lane, std::move(work), finish);
}

Napi::Value preloadLibrary(const Napi::CallbackInfo& info) {
  return submitWithVariables(
      info[1], [path = toString(info[0])] { return loadLibrary(path); },
      [](Napi::Env env, void* /*library*/) { return env.Undefined(); });
}

Napi::Value loadPlugin(const Napi::CallbackInfo& info) {
  return submitWithVariables(
      info[1], [path = toString(info[0])] { return Plugin::load(path); }, describePlugin);
}

Napi::Value createClient(const Napi::CallbackInfo& info) {
  Handles& handles = handlesOf(info.Env());
  const auto store = info[3].IsUndefined() ? nullptr : handles.get<Store>(info[3]);
  auto create = [api = handles.get<Plugin>(info[0])->api(),
                 options = toMap<NamedValues>(info[1], toNamedValue),
                 store] { return makeDisposedLater<Client>(api, options, store); };
  return submitWithVariables(info[2], std::move(create), describeClient, store.get());
}

Napi::Value openStore(const Napi::CallbackInfo& info) {
  return handlesOf(info.Env()).add(Store::open(info[0].As<Napi::Function>()));
}

Napi::Value answerStore(const Napi::CallbackInfo& info) {
  const auto store = argument<Store>(info, 0);
  const auto bytes = viewBytes(info[3]);
  store->answer(info[1].As<Napi::Number>().Int64Value(),
                {.code = static_cast<PJRT_Error_Code>(toSize(info[2])),
                 .bytes = {reinterpret_cast<const char*>(bytes.data()), bytes.size()}});
  return {};
}

Napi::Value closeStore(const Napi::CallbackInfo& info) {
  argument<Store>(info, 0)->close();
  handlesOf(info.Env()).release(info[0]);
  return {};
}

Napi::Value registerKernels(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  const auto plugin = argument<Plugin>(info, 0);
  return toArray(env, plugin->registerKernels(), [env](const kernels::Kernel& kernel) {
    auto result = Napi::Object::New(env);
    result.Set("name", kernel.name);
    result.Set("target", kernel.target);
    result.Set("instructionSet", kernel.instructionSet);
    if (kernel.dense != nullptr) {
      auto layout = Napi::Object::New(env);
      layout.Set("dtype", kernels::nameOf(kernel.dense->input));
      layout.Set("weightDType", kernels::nameOf(kernel.dense->weight));
      layout.Set("depthPerStep", kernel.dense->depthPerStep);
      layout.Set("panelWidth", kernel.dense->panelWidth);
      result.Set("layout", layout);
    }
    return result;
  });
}

}  // namespace

void bindClient(Napi::Object exports) {
  Environment::define<preloadLibrary>(exports, "preloadLibrary");
  Environment::define<loadPlugin>(exports, "loadPlugin");
  Environment::define<createClient>(exports, "createClient");
  Environment::define<openStore>(exports, "openStore");
  Environment::define<answerStore>(exports, "answerStore");
  Environment::define<closeStore>(exports, "closeStore");
  Environment::define<registerKernels>(exports, "registerKernels");
}

}  // namespace tensorport::pjrt
