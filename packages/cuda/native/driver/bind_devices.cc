// Devices, streams and events.

#include <array>
#include <string>
#include <utility>

#include "bindings.h"
#include "device.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"

namespace tensorport::cuda {
namespace {

/// For starting the driver and its contexts. It lasts as long as the process.
Lane& startupLane() {
  static auto* const lane = new Lane;
  return *lane;
}

Napi::Value countDevices(const Napi::CallbackInfo& info) {
  auto work = [path = toString(info[0])] {
    int count = 0;
    Library::open(path).cuDeviceGetCount(&count);
    return count;
  };
  return submit(info.Env(), startupLane(), std::move(work),
                [](Napi::Env env, int count) { return Napi::Number::New(env, count); });
}

Napi::Value describeDevice(Napi::Env env, const std::shared_ptr<Device>& device) {
  const Context& context = *device->context();
  const auto attributes = [&](std::initializer_list<CUdevice_attribute> list) {
    return toArray(env, list,
                   [&](auto one) { return Napi::Number::New(env, context.attribute(one)); });
  };
  std::array<char, 256> name{};
  context.enter().cuDeviceGetName(name.data(), name.size() - 1, context.device());
  auto result = Napi::Object::New(env);
  result["name"] = name.data();
  result["identity"] = std::to_string(reinterpret_cast<uintptr_t>(device.get()));
  result["totalBytes"] = static_cast<double>(device->memoryInfo().total);
  result["capability"] = attributes(
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR});
  result["maxGrid"] =
      attributes({CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
                  CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z});
  result["maxBlock"] =
      attributes({CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
                  CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z});
  result["handle"] = handlesOf(env).add(device, kClientBytes);
  return result;
}

Napi::Value openDevice(const Napi::CallbackInfo& info) {
  auto work = [path = toString(info[0]), ordinal = static_cast<int>(toSize(info[1]))] {
    return Device::open(Library::open(path), ordinal);
  };
  return submit(info.Env(), startupLane(), std::move(work), describeDevice);
}

Napi::Value freeBytes(const Napi::CallbackInfo& info) {
  const size_t free = argument<Device>(info, 0)->memoryInfo().free;
  return Napi::Number::New(info.Env(), static_cast<double>(free));
}

Napi::Value createStream(const Napi::CallbackInfo& info) {
  return handlesOf(info.Env()).add(makeDisposedLater<Stream>(argument<Device>(info, 0)->context()));
}

Napi::Value streamPointer(const Napi::CallbackInfo& info) {
  const auto address = reinterpret_cast<uintptr_t>(argument<Stream>(info, 0)->handle());
  return Napi::BigInt::New(info.Env(), static_cast<uint64_t>(address));
}

Napi::Value finish(const Napi::CallbackInfo& info) {
  const auto stream = argument<Stream>(info, 0);
  return submit(info.Env(), stream->lane(), [fence = Fence(stream)] { fence.wait(); });
}

Napi::Value finishSync(const Napi::CallbackInfo& info) {
  Fence(argument<Stream>(info, 0)).wait();
  return {};
}

Napi::Value recordEvent(const Napi::CallbackInfo& info) {
  const auto stream = argument<Stream>(info, 0);
  auto event = std::make_shared<Event>(stream->context(), true);
  event->record(stream->handle());
  return handlesOf(info.Env()).add(std::move(event));
}

Napi::Value waitForEvent(const Napi::CallbackInfo& info) {
  const auto stream = argument<Stream>(info, 0);
  stream->context()->enter().cuStreamWaitEvent(stream->handle(), argument<Event>(info, 1)->handle(),
                                               CU_EVENT_WAIT_DEFAULT);
  return {};
}

/// The stream lends only its thread.
Napi::Value timeEvents(const Napi::CallbackInfo& info) {
  auto work = [start = argument<Event>(info, 1), end = argument<Event>(info, 2)] {
    return end->millisecondsSince(*start);
  };
  return submit(info.Env(), argument<Stream>(info, 0)->lane(), std::move(work),
                [](Napi::Env env, float elapsed) { return Napi::Number::New(env, elapsed); });
}

}  // namespace

void bindDevices(Napi::Object exports) {
  Environment::define<countDevices>(exports, "countDevices");
  Environment::define<openDevice>(exports, "openDevice");
  Environment::define<freeBytes>(exports, "freeBytes");
  Environment::define<createStream>(exports, "createStream");
  Environment::define<streamPointer>(exports, "streamPointer");
  Environment::define<finish>(exports, "finish");
  Environment::define<finishSync>(exports, "finishSync");
  Environment::define<recordEvent>(exports, "recordEvent");
  Environment::define<waitForEvent>(exports, "waitForEvent");
  Environment::define<timeEvents>(exports, "timeEvents");
}

}  // namespace tensorport::cuda
