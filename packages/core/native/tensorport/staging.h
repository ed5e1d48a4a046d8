#pragma once

#include <napi.h>

#include <cstddef>
#include <memory>
#include <span>

#include "tensorport/environment.h"
#include "tensorport/held_lease.h"
#include "tensorport/host_memory.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"

namespace tensorport {

inline Napi::Value createStaging(const Napi::CallbackInfo& info) {
  const size_t byteLength = toSize(info[0]);
  return handlesOf(info.Env()).add(std::make_shared<HostMemory>(byteLength), byteLength);
}

inline Napi::Value writeStaging(const Napi::CallbackInfo& info) {
  const std::span<std::byte> target = argument<HostMemory>(info, 0)->bytes();
  const size_t byteOffset = toSize(info[1]);
  const std::span<const std::byte> source = viewBytes(info[2]);
  checkRange(byteOffset, source.size(), target.size());
  HostMemory::copyBytes(source, target.subspan(byteOffset));
  return {};
}

inline Napi::Value lendStaging(const Napi::CallbackInfo& info) {
  const auto staging = argument<HostMemory>(info, 0);
  return HeldLease(staging, staging->bytes()).toHandle(info.Env());
}

/// Exports the functions of `StagingAddon`: host memory that JavaScript fills a slice at a time.
inline void bindStaging(Napi::Object exports) {
  Environment::define<createStaging>(exports, "createStaging");
  Environment::define<writeStaging>(exports, "writeStaging");
  Environment::define<lendStaging>(exports, "lendStaging");
  Environment::define<HeldLease::releaseHandle>(exports, "releaseLease");
  Environment::define<disposalsDone>(exports, "disposalsDone");
}

}  // namespace tensorport
