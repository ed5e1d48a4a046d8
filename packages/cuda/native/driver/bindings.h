#pragma once

#include <napi.h>

#include <memory>

#include "tensorport/environment.h"

namespace tensorport::cuda {

void bindDevices(Napi::Object exports);
void bindMemory(Napi::Object exports);
void bindKernels(Napi::Object exports);

/// The object behind the handle that is argument `position`.
template <typename T>
std::shared_ptr<T> argument(const Napi::CallbackInfo& info, size_t position) {
  return handlesOf(info.Env()).get<T>(info[position]);
}

}  // namespace tensorport::cuda
