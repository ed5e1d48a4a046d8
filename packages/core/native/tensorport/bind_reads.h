#pragma once

// What is the same for every addon's `Buffer`, which has `byteLength`, `read`, `download`, and a
// `client` with a lane for `transfers`.

#include <napi.h>

#include <memory>
#include <utility>
#include <vector>

#include "tensorport/environment.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"

namespace tensorport {

/// Gives JavaScript a handle. Borrowed memory counts in full too, because the buffer may come to be
/// all that keeps it.
template <typename Buffer>
Napi::Value shareBuffer(Napi::Env env, const std::shared_ptr<Buffer>& buffer) {
  return handlesOf(env).add(buffer, buffer->byteLength());
}

template <typename Buffer>
Napi::Value shareBuffers(Napi::Env env, const std::vector<std::shared_ptr<Buffer>>& buffers) {
  return toArray(env, buffers, [env](const auto& buffer) { return shareBuffer(env, buffer); });
}

template <typename Buffer>
Napi::Value downloadBuffer(const Napi::CallbackInfo& info) {
  const auto buffer = argument<Buffer>(info, 0);
  auto work = [buffer, byteOffset = toSize(info[1]), byteLength = toSize(info[2])] {
    return buffer->download(byteOffset, byteLength);
  };
  return submit(info.Env(), buffer->client().transfers(), std::move(work), handOver);
}

template <typename Buffer>
Napi::Value readBuffer(const Napi::CallbackInfo& info) {
  argument<Buffer>(info, 0)->read(toSize(info[1]), viewBytes(info[2]));
  return {};
}

/// Exports `download` and `downloadSync` of `MemoryAddon`.
template <typename Buffer>
void bindReads(Napi::Object exports) {
  Environment::define<downloadBuffer<Buffer>>(exports, "download");
  Environment::define<readBuffer<Buffer>>(exports, "downloadSync");
}

}  // namespace tensorport
