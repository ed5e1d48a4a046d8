#include <napi.h>

#include <memory>
#include <utility>
#include <vector>

#include "bindings.h"
#include "client.h"
#include "driver.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"

namespace tensorport::iree {
namespace {

Napi::Value listDevices(const Napi::CallbackInfo& info) {
  const auto finish = [](Napi::Env env, const std::vector<Driver::Device>& devices) {
    return toArray(env, devices, [env](const Driver::Device& device) {
      return Napi::String::New(env, device.name);
    });
  };
  Lane lane;
  return submit(
      info.Env(), lane, [name = toString(info[0])] { return Driver(name, 1).devices(); }, finish);
}

Napi::Value describeClient(Napi::Env env, const std::shared_ptr<Client>& client) {
  auto result = Napi::Object::New(env);
  result.Set("deviceName", client->deviceName());
  result.Set("hasHostMemory", client->hasHostMemory());
  result.Set("handle", handlesOf(env).add(client, kClientBytes));
  return result;
}

Napi::Value createClient(const Napi::CallbackInfo& info) {
  auto work = [driver = toString(info[0]), ordinal = toSize(info[1]), threads = toSize(info[2])] {
    return makeDisposedLater<Client>(driver, ordinal, threads);
  };
  Lane lane;
  return submit(info.Env(), lane, std::move(work), describeClient);
}

Napi::Value fillScratch(const Napi::CallbackInfo& info) {
  scratchFill = info[0].As<Napi::Number>().Int32Value();
  return {};
}

}  // namespace

void bindClient(Napi::Object exports) {
  Environment::define<listDevices>(exports, "listDevices");
  Environment::define<createClient>(exports, "createClient");
  Environment::define<fillScratch>(exports, "fillScratch");
}

}  // namespace tensorport::iree
