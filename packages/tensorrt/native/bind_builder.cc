// src/addon.ts describes these functions' arguments and results.

#include <memory>
#include <utility>
#include <vector>

#include "bindings.h"
#include "builder.h"
#include "tensorport/held_lease.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"

namespace tensorport::tensorrt {
namespace {

/// JavaScript's hold on a build. The build stops when it is released, or its worker ends.
struct Watch {
  Watch() = default;
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { monitor->cancel(); }

  std::shared_ptr<BuildMonitor> monitor = std::make_shared<BuildMonitor>();
};

/// One build at a time, because TensorRT 11 chooses kernels by timing them.
Lane& buildLane() {
  static auto* const lane = new Lane;
  return *lane;
}

ShapeRanges toRanges(Napi::Value value) {
  const auto list = value.As<Napi::Array>();
  ShapeRanges ranges;
  for (uint32_t index = 0; index < list.Length(); ++index) {
    const auto range = list.Get(index).As<Napi::Object>();
    ranges[toString(range.Get("name"))] = {
        toIntegers(range.Get("min")), toIntegers(range.Get("opt")), toIntegers(range.Get("max"))};
  }
  return ranges;
}

BuildRequest toRequest(Napi::Value model, Napi::Object settings) {
  BuildRequest request{
      .parserPath = toString(settings.Get("parserPath")),
      .bytes = model.IsString() ? nullptr : handlesOf(model.Env()).get<HostMemory>(model),
      .path = model.IsString() ? toString(model) : "",
      .folder = toString(settings.Get("folder")),
      .profiles = toVector(settings.Get("profiles"), toRanges),
      .computeCapabilities = toIntegers<int32_t>(settings.Get("computeCapabilities"))};
  if (const Napi::Value bytes = settings.Get("workspaceBytes"); bytes.IsNumber()) {
    request.workspaceBytes = toSize(bytes);
  }
  if (const Napi::Value level = settings.Get("optimizationLevel"); level.IsNumber()) {
    request.optimizationLevel = level.As<Napi::Number>().Int32Value();
  }
  return request;
}

Napi::Value createWatch(const Napi::CallbackInfo& info) {
  return handlesOf(info.Env()).add(std::make_shared<Watch>());
}

Napi::Value takeBuildEvents(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  return toArray(env, argument<Watch>(info, 0)->monitor->takeEvents(), [env](const auto& event) {
    auto result = Napi::Object::New(env);
    if (event.severity != nullptr) {
      result.Set("severity", event.severity);
      result.Set("message", event.text);
      return result;
    }
    result.Set("phase", event.text);
    if (!event.parent.empty()) {
      result.Set("parent", event.parent);
    }
    result.Set("completed", event.completed);
    result.Set("total", event.total);
    return result;
  });
}

Napi::Value sharePlan(Napi::Env env, const std::shared_ptr<HostBuffer>& plan) {
  auto result = Napi::Object::New(env);
  result.Set("size", plan->bytes().size());
  result.Set("handle", handlesOf(env).add(plan, plan->bytes().size()));
  return result;
}

Napi::Value build(const Napi::CallbackInfo& info) {
  auto work = [library = argument<Library>(info, 0), monitor = argument<Watch>(info, 1)->monitor,
               request = toRequest(info[2], info[3].As<Napi::Object>())] {
    return buildPlan(*library, request, *monitor);
  };
  return submit(info.Env(), buildLane(), std::move(work), sharePlan);
}

Napi::Value viewHostBuffer(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  auto owner = std::make_unique<std::shared_ptr<HostBuffer>>(argument<HostBuffer>(info, 0));
  const std::span<std::byte> bytes = (*owner)->bytes();
  if (napi_value view = tryExternalBuffer(env, bytes, owner)) {
    return {env, view};
  }
  auto copy = Napi::ArrayBuffer::New(env, bytes.size());
  HostMemory::copyBytes(bytes, {static_cast<std::byte*>(copy.Data()), bytes.size()});
  return copy;
}

Napi::Value detachHostView(const Napi::CallbackInfo& info) {
  if (auto view = info[0].As<Napi::ArrayBuffer>(); !view.IsDetached()) {
    view.Detach();
  }
  return {};
}

Napi::Value lendHostBuffer(const Napi::CallbackInfo& info) {
  const auto buffer = argument<HostBuffer>(info, 0);
  return HeldLease(buffer, buffer->bytes()).toHandle(info.Env());
}

}  // namespace

void bindBuilder(Napi::Object exports) {
  Environment::define<createWatch>(exports, "createWatch");
  Environment::define<takeBuildEvents>(exports, "takeBuildEvents");
  Environment::define<build>(exports, "buildPlan");
  Environment::define<viewHostBuffer>(exports, "viewHostBuffer");
  Environment::define<detachHostView>(exports, "detachHostView");
  Environment::define<lendHostBuffer>(exports, "lendHostBuffer");
}

}  // namespace tensorport::tensorrt
