#pragma once

// The addon's functions, whose arguments and results src/addon.ts describes.

#include <napi.h>

namespace tensorport::iree {

void bindClient(Napi::Object exports);
void bindMemory(Napi::Object exports);
void bindExecutable(Napi::Object exports);

}  // namespace tensorport::iree
