#pragma once

// The addon's functions, whose arguments and results src/addon.ts describes.

#include <napi.h>

namespace tensorport::pjrt {

class Client;

/// The members of a `NativeClient` that tell of its devices, memories and topology.
Napi::Object describeHardware(Napi::Env env, const Client& client);

void bindClient(Napi::Object exports);
void bindDevices(Napi::Object exports);
void bindMemory(Napi::Object exports);
void bindExecutable(Napi::Object exports);

}  // namespace tensorport::pjrt
