#include <napi.h>

#include <memory>
#include <utility>

#include "bindings.h"
#include "buffer.h"
#include "client.h"
#include "tensorport/bind_reads.h"
#include "tensorport/held_lease.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"

namespace tensorport::iree {
namespace {

/// The first three arguments of each function that makes a buffer.
struct Placement {
  explicit Placement(const Napi::CallbackInfo& info)
      : client(argument<Client>(info, 0)),
        type{.element = info[1].As<Napi::Number>().Uint32Value(),
             .dimensions = toIntegers<iree_hal_dim_t>(info[2])} {}

  std::shared_ptr<Client> client;
  ArrayType type;
};

Napi::Value upload(const Napi::CallbackInfo& info) {
  const Placement to(info);
  return shareBuffer(info.Env(), Buffer::stage(to.client, to.type, viewBytes(info[3])));
}

Napi::Value exportLease(const Napi::CallbackInfo& info) {
  const auto buffer = argument<Buffer>(info, 0);
  if (!buffer->client().hasHostMemory()) {
    return {};
  }
  return HeldLease(buffer, buffer->hostBytes()).toHandle(info.Env());
}

Napi::Value importLease(const Napi::CallbackInfo& info) {
  const Placement to(info);
  const HeldLease lease = HeldLease::from(info[3]).slice(toSize(info[4]), to.type.byteLength());
  const auto buffer = Buffer::borrow(to.client, to.type, lease);
  return buffer ? shareBuffer(info.Env(), buffer) : Napi::Value();
}

Napi::Value copyLease(const Napi::CallbackInfo& info) {
  const Placement to(info);
  const HeldLease lease = HeldLease::from(info[3]).slice(toSize(info[4]), to.type.byteLength());
  if (lease.deviceType() != TENSORPORT_DEVICE_HOST) {
    return {};
  }
  auto work = [to, lease] { return Buffer::copyOf(to.client, to.type, lease.memory()); };
  return submit(info.Env(), to.client->transfers(), std::move(work), shareBuffer<Buffer>);
}

}  // namespace

void bindMemory(Napi::Object exports) {
  bindReads<Buffer>(exports);
  Environment::define<upload>(exports, "upload");
  Environment::define<exportLease>(exports, "exportLease");
  Environment::define<importLease>(exports, "importLease");
  Environment::define<copyLease>(exports, "copyLease");
}

}  // namespace tensorport::iree
