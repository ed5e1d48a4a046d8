#include "client.h"

#include <span>
#include <utility>

#include "store.h"

namespace tensorport::pjrt {
namespace {

Owned<PJRT_Client> openClient(Api api, const NamedValues& options, Store* store) {
  std::vector<PJRT_NamedValue> views;
  for (const auto& [name, value] : options) {
    views.push_back(viewNamedValue(name, value));
  }
  PJRT_Client_Create_Args args{.create_options = views.data(), .num_options = views.size()};
  if (store != nullptr) {
    store->offerTo(args);
  }
  return own(api, api.call(&PJRT_Api::PJRT_Client_Create, args).client);
}

}  // namespace

PJRT_DeviceDescription* descriptionOf(Api api, PJRT_Device* device) {
  return api.call(&PJRT_Api::PJRT_Device_GetDescription, {.device = device}).device_description;
}

int deviceIdOf(Api api, PJRT_Device* device) {
  auto* description = descriptionOf(api, device);
  return api.call(&PJRT_Api::PJRT_DeviceDescription_Id, {.device_description = description}).id;
}

int memoryIdOf(Api api, PJRT_Memory* memory) {
  return api.call(&PJRT_Api::PJRT_Memory_Id, {.memory = memory}).id;
}

Client::Client(Api api, const NamedValues& options, std::shared_ptr<Store> store)
    : api_(api), store_(std::move(store)), handle_(openClient(api, options, store_.get())) {
  const auto name = api.call(&PJRT_Api::PJRT_Client_PlatformName, {.client = handle()});
  platform_.assign(name.platform_name, name.platform_name_size);
  hasHostMemory_ = platform_ == "cpu";
  const auto version = api.call(&PJRT_Api::PJRT_Client_PlatformVersion, {.client = handle()});
  platformVersion_.assign(version.platform_version, version.platform_version_size);
  const auto list = api.call(&PJRT_Api::PJRT_Client_AddressableDevices, {.client = handle()});
  for (PJRT_Device* device : std::span(list.addressable_devices, list.num_addressable_devices)) {
    devices_.push_back({.handle = device, .id = deviceIdOf(api, device)});
    runs_.emplace_back();
  }
}

}  // namespace tensorport::pjrt
