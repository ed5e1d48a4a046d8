#include <napi.h>

#include <memory>
#include <utility>

#include "array_type.h"
#include "bindings.h"
#include "buffer.h"
#include "client.h"
#include "tensorport/bind_reads.h"
#include "tensorport/held_lease.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"

namespace tensorport::pjrt {
namespace {

/// The first four arguments of each function that makes a buffer.
struct Placement {
  explicit Placement(const Napi::CallbackInfo& info)
      : client(argument<Client>(info, 0)),
        device(toSize(info[1])),
        type{.element = toElementType(info[2]), .dimensions = toIntegers(info[3])} {}

  /// The plugin ends the process on a number that it does not know.
  static PJRT_Buffer_Type toElementType(Napi::Value value) {
    const size_t number = toSize(value);
    if (number == PJRT_Buffer_Type_INVALID || number > PJRT_Buffer_Type_F4E2M1FN) {
      throw Error(kInternal, "an element type is not one of PJRT's.");
    }
    return static_cast<PJRT_Buffer_Type>(number);
  }

  std::shared_ptr<Client> client;
  size_t device;
  ArrayType type;
};

Napi::Value upload(const Napi::CallbackInfo& info) {
  const Placement to(info);
  return shareBuffer(info.Env(), Buffer::copyOf(to.client, to.device, to.type, viewBytes(info[4])));
}

Napi::Value exportLease(const Napi::CallbackInfo& info) {
  const auto lease = argument<Buffer>(info, 0)->lend();
  return lease ? lease->toHandle(info.Env()) : Napi::Value();
}

Napi::Value importLease(const Napi::CallbackInfo& info) {
  const Placement to(info);
  const HeldLease lease = HeldLease::from(info[4]).slice(toSize(info[5]), to.type.byteLength());
  const auto buffer = Buffer::borrow(to.client, to.device, to.type, lease);
  return buffer ? shareBuffer(info.Env(), buffer) : Napi::Value();
}

Napi::Value copyLease(const Napi::CallbackInfo& info) {
  const Placement to(info);
  const HeldLease lease = HeldLease::from(info[4]).slice(toSize(info[5]), to.type.byteLength());
  if (lease.deviceType() != TENSORPORT_DEVICE_HOST) {
    return {};
  }
  auto work = [to, lease] { return Buffer::copyOf(to.client, to.device, to.type, lease.memory()); };
  return submit(info.Env(), to.client->transfers(), std::move(work), shareBuffer<Buffer>);
}

Napi::Value copyToDevice(const Napi::CallbackInfo& info) {
  const auto buffer = argument<Buffer>(info, 0);
  auto work = [buffer, device = toSize(info[1])] { return buffer->copyToDevice(device); };
  return submit(info.Env(), buffer->client().transfers(), std::move(work), shareBuffer<Buffer>);
}

Napi::Value copyToMemory(const Napi::CallbackInfo& info) {
  const auto buffer = argument<Buffer>(info, 0);
  auto work = [buffer, id = info[1].As<Napi::Number>().Int32Value()] {
    return buffer->copyToMemory(id);
  };
  return submit(info.Env(), buffer->client().transfers(), std::move(work), shareBuffer<Buffer>);
}

Napi::Value memoryId(const Napi::CallbackInfo& info) {
  return Napi::Value::From(info.Env(), argument<Buffer>(info, 0)->memoryId());
}

}  // namespace

void bindMemory(Napi::Object exports) {
  Environment::define<upload>(exports, "upload");
  bindReads<Buffer>(exports);
  Environment::define<exportLease>(exports, "exportLease");
  Environment::define<importLease>(exports, "importLease");
  Environment::define<copyLease>(exports, "copyLease");
  Environment::define<copyToDevice>(exports, "copyToDevice");
  Environment::define<copyToMemory>(exports, "copyToMemory");
  Environment::define<memoryId>(exports, "memoryId");
}

}  // namespace tensorport::pjrt
