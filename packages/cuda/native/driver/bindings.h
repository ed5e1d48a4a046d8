#pragma once

#include <napi.h>

#include "tensorport/environment.h"

namespace tensorport::cuda {

void bindDevices(Napi::Object exports);
void bindMemory(Napi::Object exports);
void bindKernels(Napi::Object exports);

}  // namespace tensorport::cuda
