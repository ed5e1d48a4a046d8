#pragma once

// The addon's functions, whose arguments and results src/addon.ts describes.

#include <napi.h>

#include "region.h"
#include "tensorport/environment.h"
#include "tensorport/values.h"

namespace tensorport::weights {

void bindFile(Napi::Object exports);
void bindRegion(Napi::Object exports);
void bindView(Napi::Object exports);

/// What a function's first three arguments name: a region, an offset and a length.
inline Region rangeIn(const Napi::CallbackInfo& info) {
  return argument<Region>(info, 0)->slice(toSize(info[1]), toSize(info[2]));
}

}  // namespace tensorport::weights
