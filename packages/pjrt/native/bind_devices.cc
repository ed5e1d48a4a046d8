// What a client says of its devices, memories and topology. A plugin has all of it at hand, so
// these calls run on the event loop.

#include <napi.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bindings.h"
#include "client.h"
#include "js_named_values.h"
#include "tensorport/values.h"

namespace tensorport::pjrt {
namespace {

/// Sets a property to `read()`, unless that needs a function that the plugin does not implement.
template <typename Read>
void setIfKnown(Napi::Object object, const char* name, Read read) {
  try {
    object.Set(name, read());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the missing property says it.
  }
}

Napi::Object describe(Napi::Env env, Api api, PJRT_DeviceDescription* description) {
  const auto ask = [&](auto function) {
    return api.call(function, {.device_description = description});
  };
  const auto kind = ask(&PJRT_Api::PJRT_DeviceDescription_Kind);
  auto result = Napi::Object::New(env);
  result.Set("id", ask(&PJRT_Api::PJRT_DeviceDescription_Id).id);
  result.Set("kind", std::string(kind.device_kind, kind.device_kind_size));
  setIfKnown(result, "processIndex",
             [&] { return ask(&PJRT_Api::PJRT_DeviceDescription_ProcessIndex).process_index; });
  setIfKnown(result, "attributes", [&] {
    const auto list = ask(&PJRT_Api::PJRT_DeviceDescription_Attributes);
    return describeNamedValues(env, copyNamedValues({list.attributes, list.num_attributes}));
  });
  return result;
}

Napi::Object describe(Napi::Env env, Api api, PJRT_Device* device) {
  return describe(env, api, descriptionOf(api, device));
}

Napi::Object describeAddressable(Napi::Env env, Api api, PJRT_Device* device) {
  const auto ask = [&](auto function) { return api.call(function, {.device = device}); };
  auto result = describe(env, api, device);
  setIfKnown(result, "localHardwareId",
             [&] { return ask(&PJRT_Api::PJRT_Device_LocalHardwareId).local_hardware_id; });
  setIfKnown(result, "defaultMemoryId",
             [&] { return memoryIdOf(api, ask(&PJRT_Api::PJRT_Device_DefaultMemory).memory); });
  return result;
}

Napi::Object describe(Napi::Env env, Api api, PJRT_Memory* memory) {
  const auto kind = api.call(&PJRT_Api::PJRT_Memory_Kind, {.memory = memory});
  const auto users = api.call(&PJRT_Api::PJRT_Memory_AddressableByDevices, {.memory = memory});
  auto result = Napi::Object::New(env);
  result.Set("id", memoryIdOf(api, memory));
  result.Set("kind", std::string(kind.kind, kind.kind_size));
  result.Set("deviceIds", toArray(env, std::span(users.devices, users.num_devices),
                                  [&](PJRT_Device* device) { return deviceIdOf(api, device); }));
  return result;
}

template <typename T>
Napi::Array describeEach(Napi::Env env, Api api, T* const* items, size_t count) {
  return toArray(env, std::span(items, count), [&](T* item) { return describe(env, api, item); });
}

Napi::Value serialize(Napi::Env env, Api api, PJRT_TopologyDescription* topology) {
  const auto saved =
      api.call(&PJRT_Api::PJRT_TopologyDescription_Serialize, {.topology = topology});
  const std::unique_ptr<PJRT_SerializedTopology, void (*)(PJRT_SerializedTopology*)> owner(
      saved.serialized_topology, saved.serialized_topology_deleter);
  return copyToUint8Array(
      env, std::as_bytes(std::span(saved.serialized_bytes, saved.serialized_bytes_size)));
}

Napi::Object describe(Napi::Env env, Api api, PJRT_TopologyDescription* topology) {
  const auto ask = [&](auto function) { return api.call(function, {.topology = topology}); };
  const auto name = ask(&PJRT_Api::PJRT_TopologyDescription_PlatformName);
  const auto version = ask(&PJRT_Api::PJRT_TopologyDescription_PlatformVersion);
  const auto devices = ask(&PJRT_Api::PJRT_TopologyDescription_GetDeviceDescriptions);
  auto result = Napi::Object::New(env);
  result.Set("platform", std::string(name.platform_name, name.platform_name_size));
  result.Set("platformVersion",
             std::string(version.platform_version, version.platform_version_size));
  result.Set("devices", describeEach(env, api, devices.descriptions, devices.num_descriptions));
  setIfKnown(result, "attributes", [&] {
    const auto list = ask(&PJRT_Api::PJRT_TopologyDescription_Attributes);
    return describeNamedValues(env, copyNamedValues({list.attributes, list.num_attributes}));
  });
  setIfKnown(result, "serialized", [&] { return serialize(env, api, topology); });
  return result;
}

Napi::Object describe(Napi::Env env, const PJRT_Device_MemoryStats_Args& stats) {
  auto result = Napi::Object::New(env);
  const auto set = [&](const char* name, int64_t value, bool isSet) {
    if (isSet) {
      result.Set(name, value);
    }
  };
  result.Set("bytesInUse", stats.bytes_in_use);
  set("peakBytesInUse", stats.peak_bytes_in_use, stats.peak_bytes_in_use_is_set);
  set("allocations", stats.num_allocs, stats.num_allocs_is_set);
  set("largestAllocationBytes", stats.largest_alloc_size, stats.largest_alloc_size_is_set);
  set("bytesLimit", stats.bytes_limit, stats.bytes_limit_is_set);
  set("bytesReserved", stats.bytes_reserved, stats.bytes_reserved_is_set);
  set("peakBytesReserved", stats.peak_bytes_reserved, stats.peak_bytes_reserved_is_set);
  set("bytesReservableLimit", stats.bytes_reservable_limit, stats.bytes_reservable_limit_is_set);
  set("largestFreeBlockBytes", stats.largest_free_block_bytes,
      stats.largest_free_block_bytes_is_set);
  set("poolBytes", stats.pool_bytes, stats.pool_bytes_is_set);
  set("peakPoolBytes", stats.peak_pool_bytes, stats.peak_pool_bytes_is_set);
  return result;
}

Napi::Value memoryStats(const Napi::CallbackInfo& info) {
  const auto client = argument<Client>(info, 0);
  PJRT_Device* device = client->device(toSize(info[1]));
  try {
    return describe(info.Env(),
                    client->api().call(&PJRT_Api::PJRT_Device_MemoryStats, {.device = device}));
  } catch (const Error&) {
    return {};  // Statistics are optional, and the CPU plugin has none.
  }
}

Napi::Value defaultDeviceAssignment(const Napi::CallbackInfo& info) {
  const auto client = argument<Client>(info, 0);
  const size_t replicas = toSize(info[1]);
  const size_t partitions = toSize(info[2]);
  std::vector<int> ids(replicas * partitions);
  client->api().call(&PJRT_Api::PJRT_Client_DefaultDeviceAssignment,
                     {.client = client->handle(),
                      .num_replicas = static_cast<int>(replicas),
                      .num_partitions = static_cast<int>(partitions),
                      .default_assignment_size = ids.size(),
                      .default_assignment = ids.data()});
  return toArray(info.Env(), ids, [](int id) { return id; });
}

}  // namespace

Napi::Object describeHardware(Napi::Env env, const Client& client) {
  const Api api = client.api();
  const auto ask = [&](auto function) { return api.call(function, {.client = client.handle()}); };
  auto result = Napi::Object::New(env);
  result.Set("hasHostMemory", client.hasHostMemory());
  result.Set("devices", toArray(env, client.devices(), [&](const Device& device) {
               return describeAddressable(env, api, device.handle);
             }));
  result.Set("allDevices", result.Get("devices"));
  setIfKnown(result, "allDevices", [&] {
    const auto list = ask(&PJRT_Api::PJRT_Client_Devices);
    return describeEach(env, api, list.devices, list.num_devices);
  });
  setIfKnown(result, "processIndex",
             [&] { return ask(&PJRT_Api::PJRT_Client_ProcessIndex).process_index; });
  setIfKnown(result, "memories", [&] {
    const auto list = ask(&PJRT_Api::PJRT_Client_AddressableMemories);
    return describeEach(env, api, list.addressable_memories, list.num_addressable_memories);
  });
  setIfKnown(result, "topology", [&] {
    return describe(env, api, ask(&PJRT_Api::PJRT_Client_TopologyDescription).topology);
  });
  return result;
}

void bindDevices(Napi::Object exports) {
  Environment::define<memoryStats>(exports, "memoryStats");
  Environment::define<defaultDeviceAssignment>(exports, "defaultDeviceAssignment");
}

}  // namespace tensorport::pjrt
