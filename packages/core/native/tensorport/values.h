#pragma once

// Conversions between JavaScript's values and native ones, for the environment's thread only.

#include <napi.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "tensorport/disposal.h"
#include "tensorport/environment.h"
#include "tensorport/error.h"
#include "tensorport/host_memory.h"

namespace tensorport {

inline size_t toSize(Napi::Value value) {
  const int64_t size = value.As<Napi::Number>().Int64Value();
  if (size < 0) {
    throw Error(kInvalidArgument, "a size or a position must not be negative.");
  }
  return static_cast<size_t>(size);
}

inline std::string toString(Napi::Value value) { return value.As<Napi::String>(); }

/// `convert(item)` for each item of an array.
template <typename Convert>
auto toVector(Napi::Value value, Convert convert) {
  const auto array = value.As<Napi::Array>();
  const uint32_t length = array.Length();
  std::vector<decltype(convert(value))> items;
  items.reserve(length);
  for (uint32_t index = 0; index < length; ++index) {
    items.push_back(convert(array.Get(index)));
  }
  return items;
}

template <typename Integer = int64_t>
std::vector<Integer> toIntegers(Napi::Value value) {
  return toVector(value, [](Napi::Value item) {
    return static_cast<Integer>(item.As<Napi::Number>().Int64Value());
  });
}

/// The memory of a Uint8Array. It is valid only until JavaScript next runs, and on this thread.
inline std::span<std::byte> viewBytes(Napi::Value value) {
  napi_typedarray_type type{};
  size_t length = 0;
  void* data = nullptr;
  const napi_status status =
      napi_get_typedarray_info(value.Env(), value, &type, &length, &data, nullptr, nullptr);
  if (status != napi_ok || type != napi_uint8_array) {
    throw Error(kInvalidArgument, "bytes must come in a Uint8Array.");
  }
  return {static_cast<std::byte*>(data), length};
}

inline Napi::Uint8Array copyToUint8Array(Napi::Env env, std::span<const std::byte> bytes) {
  const auto copy = Napi::Uint8Array::New(env, bytes.size());
  HostMemory::copyBytes(bytes, viewBytes(copy));
  return copy;
}

/// An array of `convert(item)` for each of `items`.
template <typename Items, typename Convert>
Napi::Array toArray(Napi::Env env, Items&& items, Convert convert) {
  auto array = Napi::Array::New(env, items.size());
  uint32_t index = 0;
  for (auto&& item : items) {
    array.Set(index++, convert(item));
  }
  return array;
}

/// An ArrayBuffer over `bytes` that takes over their `owner`, or null, with `owner` untouched,
/// where those are forbidden.
template <typename Owner>
napi_value tryExternalBuffer(Napi::Env env, std::span<std::byte> bytes,
                             std::unique_ptr<Owner>& owner) {
  const auto finalize = [](napi_env /*env*/, void* /*data*/, void* hint) {
    disposeLater(std::unique_ptr<Owner>(static_cast<Owner*>(hint)));
  };
  napi_value buffer = nullptr;
  const napi_status status = napi_create_external_arraybuffer(env, bytes.data(), bytes.size(),
                                                              finalize, owner.get(), &buffer);
  if (status == napi_no_external_buffers_allowed) {
    return nullptr;
  }
  // After any other failure Node may have called the finalizer, so a leak is the safe choice.
  std::ignore = owner.release();
  NAPI_THROW_IF_FAILED(env, status, nullptr);
  return buffer;
}

/// Gives `memory` to JavaScript as a Uint8Array. That takes a copy in Electron, which forbids
/// external buffers, and for small sizes, where a copy costs less than a finalizer.
inline Napi::Value handOver(Napi::Env env, HostMemory memory) {
  constexpr size_t kMinExternalBytes = size_t{64} << 10;
  auto owned = std::make_unique<HostMemory>(std::move(memory));
  const size_t length = owned->bytes().size();
  if (length >= kMinExternalBytes) {
    if (napi_value buffer = tryExternalBuffer(env, owned->bytes(), owned)) {
      return Napi::Uint8Array::New(env, length, Napi::ArrayBuffer(env, buffer), 0);
    }
  }
  const auto copy = copyToUint8Array(env, owned->bytes());
  if (length >= kSlowFreeBytes) {
    disposeLater(std::move(owned));
  }
  return copy;
}

}  // namespace tensorport
