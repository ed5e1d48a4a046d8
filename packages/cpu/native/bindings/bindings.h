#pragma once

// The addon's functions, whose arguments and results src/addon.ts describes.

#include <napi.h>

namespace tensorport::cpu {

void bindClient(Napi::Object exports);
void bindMemory(Napi::Object exports);
void bindProgram(Napi::Object exports);
void bindTimeline(Napi::Object exports);

}  // namespace tensorport::cpu
