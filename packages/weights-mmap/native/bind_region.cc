#include <napi.h>

#include <cstring>
#include <memory>
#include <span>
#include <utility>

#include "bindings.h"
#include "tensorport/submit.h"

namespace tensorport::weights {
namespace {

Napi::Value share(Napi::Env env, Region region) {
  const size_t byteLength = region.bytes.size();
  return handlesOf(env).add(std::make_shared<Region>(std::move(region)), byteLength);
}

Napi::Value upload(const Napi::CallbackInfo& info) {
  return share(info.Env(), Region::owning(HostMemory::copyOf(viewBytes(info[0]))));
}

Napi::Value slice(const Napi::CallbackInfo& info) { return share(info.Env(), rangeIn(info)); }

Napi::Value sealStaging(const Napi::CallbackInfo& info) {
  const auto staging = argument<HostMemory>(info, 0);
  return share(info.Env(), {.owner = staging, .bytes = staging->bytes()});
}

Napi::Value download(const Napi::CallbackInfo& info) {
  static auto* const lane = new Lane;
  auto work = [range = rangeIn(info)] { return HostMemory::copyOf(range.bytes); };
  return submit(info.Env(), *lane, std::move(work), handOver);
}

Napi::Value downloadSync(const Napi::CallbackInfo& info) {
  const auto region = argument<Region>(info, 0);
  const std::span<std::byte> target = viewBytes(info[2]);
  const std::span<const std::byte> source = region->slice(toSize(info[1]), target.size()).bytes;
  // The target may be a view of the same mapping.
  if (!source.empty()) {
    std::memmove(target.data(), source.data(), source.size());
  }
  return {};
}

Napi::Value exportLease(const Napi::CallbackInfo& info) {
  return argument<Region>(info, 0)->lend().toHandle(info.Env());
}

Napi::Value importLease(const Napi::CallbackInfo& info) {
  const HeldLease lease = HeldLease::from(info[0]).slice(toSize(info[1]), toSize(info[2]));
  if (lease.deviceType() != TENSORPORT_DEVICE_HOST) {
    return {};
  }
  // Only a view can write to a region, and a tensor never gets one.
  const std::span bytes(const_cast<std::byte*>(lease.memory().data()), lease.memory().size());
  return share(info.Env(), {.owner = std::make_shared<HeldLease>(lease), .bytes = bytes});
}

}  // namespace

void bindRegion(Napi::Object exports) {
  Environment::define<upload>(exports, "upload");
  Environment::define<slice>(exports, "slice");
  Environment::define<sealStaging>(exports, "sealStaging");
  Environment::define<download>(exports, "download");
  Environment::define<downloadSync>(exports, "downloadSync");
  Environment::define<exportLease>(exports, "exportLease");
  Environment::define<importLease>(exports, "importLease");
}

}  // namespace tensorport::weights
