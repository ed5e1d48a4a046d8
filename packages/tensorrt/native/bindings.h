#pragma once

#include <napi.h>

#include "tensorport/environment.h"

namespace tensorport::tensorrt {

void bindBuilder(Napi::Object exports);
void bindEngine(Napi::Object exports);

}  // namespace tensorport::tensorrt
