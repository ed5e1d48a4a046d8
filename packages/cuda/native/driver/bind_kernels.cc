// Modules and launches.

#include <array>
#include <cstring>
#include <utility>

#include "bindings.h"
#include "device.h"
#include "module.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"

namespace tensorport::cuda {
namespace {

/// A launch crosses from JavaScript as one array: this, a `Slot` for each parameter, and their
/// values. src/launch.ts writes it.
struct Header {
  std::array<uint32_t, 3> grid;
  std::array<uint32_t, 3> block;
  uint32_t sharedBytes;
  uint32_t slotCount;
};

struct Slot {
  /// Where the parameter's value is in the array.
  uint32_t byteOffset;
  /// The handle of the region whose address goes there, or 0.
  uint32_t region;
  uint32_t isWritten;
};

Napi::Value describeModule(Napi::Env env, const std::shared_ptr<Module>& module) {
  auto result = Napi::Object::New(env);
  result["limits"] = toArray(env, module->functions(), [env](const Module::Function& function) {
    auto limits = Napi::Object::New(env);
    limits["maxThreads"] = function.maxThreads;
    limits["maxSharedBytes"] = function.maxSharedBytes;
    return limits;
  });
  result["handle"] = handlesOf(env).add(module);
  return result;
}

Napi::Value loadModule(const Napi::CallbackInfo& info) {
  const auto stream = argument<Stream>(info, 0);
  const auto bytes = viewBytes(info[1]);
  auto work = [context = stream->context(), names = toVector(info[2], toString),
               image = std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size())] {
    auto module = makeDisposedLater<Module>(context, image);
    for (const std::string& name : names) {
      module->find(name);
    }
    return module;
  };
  return submit(info.Env(), stream->lane(), std::move(work), describeModule);
}

Napi::Value launch(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  Handles& handles = handlesOf(env);
  const auto stream = handles.get<Stream>(info[0]);
  const auto module = handles.get<Module>(info[1]);
  CUfunction function = module->functions().at(toSize(info[2])).handle;
  std::byte* packet = viewBytes(info[3]).data();
  const auto& [grid, block, sharedBytes, slotCount] = *reinterpret_cast<const Header*>(packet);
  const std::span slots(reinterpret_cast<const Slot*>(packet + sizeof(Header)), slotCount);

  std::vector<void*> parameters;
  parameters.reserve(slotCount);
  Step step(stream);
  step.reads(module->usage());
  for (const Slot& slot : slots) {
    parameters.push_back(packet + slot.byteOffset);
    if (slot.region == 0) {
      continue;
    }
    const auto region = handles.get<Region>(Napi::Number::New(env, slot.region));
    const CUdeviceptr pointer = region->pointer();
    std::memcpy(parameters.back(), &pointer, sizeof pointer);
    if (slot.isWritten != 0) {
      step.writes(region->block->usage());
    } else {
      step.reads(region->block->usage());
    }
  }
  step.driver().cuLaunchKernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                               sharedBytes, stream->handle(), parameters.data(), nullptr);
  return {};
}

}  // namespace

void bindKernels(Napi::Object exports) {
  Environment::define<loadModule>(exports, "loadModule");
  Environment::define<launch>(exports, "launch");
}

}  // namespace tensorport::cuda
