#pragma once

#include <napi.h>

#include <cstddef>
#include <memory>

#include "tensorport/environment.h"

namespace tensorport::tensorrt {

void bindBuilder(Napi::Object exports);
void bindEngine(Napi::Object exports);

/// The object behind the handle that is argument `position`.
template <typename T>
std::shared_ptr<T> argument(const Napi::CallbackInfo& info, size_t position) {
  return handlesOf(info.Env()).get<T>(info[position]);
}

}  // namespace tensorport::tensorrt
