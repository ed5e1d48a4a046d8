// Device memory, pinned memory and the copies between them.
//
// A stream that a job captures is never const. It would be copied where it should move, and the
// copy would hold it after JavaScript has heard that the job is done.

#include <utility>

#include "bindings.h"
#include "tensorport/held_lease.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"
#include "transfers.h"

namespace tensorport::cuda {
namespace {

/// The `byteLength` bytes that a handle at `position` and the offset after it name.
Region part(const Napi::CallbackInfo& info, size_t position, size_t byteLength) {
  return argument<Region>(info, position)->slice(toSize(info[position + 1]), byteLength);
}

Napi::Value share(Napi::Env env, Region region) {
  const size_t byteLength = region.byteLength;
  return handlesOf(env).add(std::make_shared<Region>(std::move(region)), byteLength);
}

Napi::Value allocate(const Napi::CallbackInfo& info) {
  const size_t byteLength = toSize(info[2]);
  auto block =
      std::make_shared<Block>(argument<Device>(info, 0), argument<Stream>(info, 1), byteLength);
  return share(info.Env(), {std::move(block), 0, byteLength});
}

Napi::Value slice(const Napi::CallbackInfo& info) {
  return share(info.Env(), part(info, 0, toSize(info[2])));
}

/// `release` would leave a large block to another thread, and the next allocation may need it.
Napi::Value freeRegion(const Napi::CallbackInfo& info) {
  argument<Region>(info, 0)->block.reset();
  handlesOf(info.Env()).release(info[0]);
  return {};
}

Napi::Value pointer(const Napi::CallbackInfo& info) {
  return Napi::BigInt::New(info.Env(), static_cast<uint64_t>(argument<Region>(info, 0)->pointer()));
}

Napi::Value use(const Napi::CallbackInfo& info) {
  const auto reads = handlesOf(info.Env()).getAll<Region>(info[1]);
  Step step(argument<Stream>(info, 0));
  for (const auto& region : reads) {
    step.reads(region->block->usage());
  }
  return {};
}

Napi::Value zeroRegion(const Napi::CallbackInfo& info) {
  zero(argument<Stream>(info, 0), *argument<Region>(info, 1));
  return {};
}

Napi::Value copyRegion(const Napi::CallbackInfo& info) {
  const size_t byteLength = toSize(info[5]);
  copy(argument<Stream>(info, 0), part(info, 1, byteLength), part(info, 3, byteLength));
  return {};
}

Napi::Value uploadBytes(const Napi::CallbackInfo& info) {
  const auto bytes = viewBytes(info[3]);
  upload(argument<Stream>(info, 0), bytes, part(info, 1, bytes.size()));
  return {};
}

/// Allocates and calls `fill` on the stream's lane, since a large allocation has to map memory.
template <typename Fill>
Napi::Value allocateFilled(const Napi::CallbackInfo& info, Fill fill) {
  auto stream = argument<Stream>(info, 1);
  auto work = [device = argument<Device>(info, 0), stream, byteLength = toSize(info[2]),
               fill = std::move(fill)] {
    Region region{std::make_shared<Block>(device, stream, byteLength), 0, byteLength};
    fill(stream, region);
    return region;
  };
  return submit(info.Env(), stream->lane(), std::move(work), share);
}

Napi::Value allocateZeros(const Napi::CallbackInfo& info) {
  return allocateFilled(info, [](const StreamPtr& stream, const Region& target) {
    zero(stream, target);
    Fence(stream).wait();
  });
}

Napi::Value uploadLease(const Napi::CallbackInfo& info) {
  const HeldLease lease = HeldLease::from(info[3]).slice(toSize(info[4]), toSize(info[2]));
  return allocateFilled(info, [lease](const StreamPtr& stream, const Region& target) {
    uploadAndWait(stream, lease.memory(), target);
  });
}

Napi::Value downloadBytes(const Napi::CallbackInfo& info) {
  auto stream = argument<Stream>(info, 0);
  auto work = [stream, source = part(info, 1, toSize(info[3]))] {
    HostMemory memory(source.byteLength);
    download(stream, source, memory.bytes());
    return memory;
  };
  return submit(info.Env(), stream->lane(), std::move(work), handOver);
}

Napi::Value downloadSync(const Napi::CallbackInfo& info) {
  const auto target = viewBytes(info[3]);
  download(argument<Stream>(info, 0), part(info, 1, target.size()), target);
  return {};
}

Napi::Value lendRegion(const Napi::CallbackInfo& info) {
  const auto region = argument<Region>(info, 0);
  const std::span memory(reinterpret_cast<const std::byte*>(region->pointer()), region->byteLength);
  const int ordinal = region->block->device().context()->ordinal();
  return HeldLease(region->block, memory, TENSORPORT_DEVICE_CUDA, ordinal).toHandle(info.Env());
}

Napi::Value isHostLease(const Napi::CallbackInfo& info) {
  const bool isHost = HeldLease::from(info[0]).deviceType() == TENSORPORT_DEVICE_HOST;
  return Napi::Boolean::New(info.Env(), isHost);
}

/// The ArrayBuffer owns the pages but not their lock, so it stays whole when the handle ends.
Napi::Value sharePinned(Napi::Env env, const std::shared_ptr<Pinned>& pinned) {
  auto owner = std::make_unique<std::shared_ptr<Pages>>(pinned->pages());
  napi_value buffer = tryExternalBuffer(env, pinned->bytes(), owner);
  if (buffer == nullptr) {
    throw Error(kUnsupported, "this runtime forbids arrays over native memory. Use a plain array.");
  }
  auto result = Napi::Object::New(env);
  result["buffer"] = Napi::Value(env, buffer);
  result["handle"] = handlesOf(env).add(pinned);
  return result;
}

Napi::Value allocatePinned(const Napi::CallbackInfo& info) {
  const auto stream = argument<Stream>(info, 0);
  auto work = [context = stream->context(), byteLength = toSize(info[1])] {
    return makeDisposedLater<Pinned>(context, std::make_shared<Pages>(byteLength));
  };
  return submit(info.Env(), stream->lane(), std::move(work), sharePinned);
}

Napi::Value uploadPinned(const Napi::CallbackInfo& info) {
  copyFromPinned(argument<Stream>(info, 0), *argument<Pinned>(info, 1), toSize(info[2]),
                 part(info, 3, toSize(info[5])));
  return {};
}

Napi::Value downloadPinned(const Napi::CallbackInfo& info) {
  copyToPinned(argument<Stream>(info, 0), part(info, 1, toSize(info[5])),
               *argument<Pinned>(info, 3), toSize(info[4]));
  return {};
}

Napi::Value lendPinned(const Napi::CallbackInfo& info) {
  const auto pinned = argument<Pinned>(info, 0);
  return HeldLease(pinned, pinned->bytes()).toHandle(info.Env());
}

}  // namespace

void bindMemory(Napi::Object exports) {
  Environment::define<allocate>(exports, "allocate");
  Environment::define<slice>(exports, "slice");
  Environment::define<freeRegion>(exports, "free");
  Environment::define<pointer>(exports, "pointer");
  Environment::define<use>(exports, "use");
  Environment::define<zeroRegion>(exports, "zero");
  Environment::define<copyRegion>(exports, "copy");
  Environment::define<uploadBytes>(exports, "upload");
  Environment::define<uploadLease>(exports, "uploadLease");
  Environment::define<downloadBytes>(exports, "download");
  Environment::define<downloadSync>(exports, "downloadSync");
  Environment::define<lendRegion>(exports, "lendRegion");
  Environment::define<isHostLease>(exports, "isHostLease");
  Environment::define<allocateZeros>(exports, "allocateZeros");
  Environment::define<allocatePinned>(exports, "allocatePinned");
  Environment::define<uploadPinned>(exports, "uploadPinned");
  Environment::define<downloadPinned>(exports, "downloadPinned");
  Environment::define<lendPinned>(exports, "lendPinned");
}

}  // namespace tensorport::cuda
