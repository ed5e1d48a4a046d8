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

ExternalCopy toExternalCopy(Napi::Value value) {
  if (value.IsUndefined()) {
    return {};
  }
  const auto given = value.As<Napi::Object>();
  ExternalCopy copy{.file = handlesOf(value.Env()).get<MemoryFile>(given.Get("file"))};
  const auto extents = given.Get("extents").As<Napi::Array>();
  for (uint32_t index = 0; index < extents.Length(); ++index) {
    const auto extent = extents.Get(index).As<Napi::Object>();
    copy.extents[toString(extent.Get("location"))] = {toSize(extent.Get("offset")),
                                                      toSize(extent.Get("length"))};
  }
  return copy;
}

BuildRequest toRequest(Napi::Value model, Napi::Object settings) {
  BuildRequest request{
      .parserPath = toString(settings.Get("parserPath")),
      .model = handlesOf(model.Env()).get<OnnxModel>(model),
      .external = toExternalCopy(settings.Get("external")),
      .profiles = toVector(settings.Get("profiles"), toRanges),
      .computeCapabilities = toIntegers<int32_t>(settings.Get("computeCapabilities")),
      .allowsTf32 = settings.Get("allowTf32").ToBoolean(),
      .allowsTypeChanges = settings.Get("allowTypeChanges").ToBoolean()};
  if (const Napi::Value bytes = settings.Get("workspaceBytes"); bytes.IsNumber()) {
    request.workspaceBytes = toSize(bytes);
  }
  if (const Napi::Value level = settings.Get("optimizationLevel"); level.IsNumber()) {
    request.optimizationLevel = level.As<Napi::Number>().Int32Value();
  }
  return request;
}

Napi::Value describeModel(Napi::Env env, const std::shared_ptr<OnnxModel>& model) {
  auto result = Napi::Object::New(env);
  result.Set("externalFiles", toArray(env, model->externalFiles(), [env](const auto& tensor) {
               auto file = Napi::Object::New(env);
               file.Set("tensor", std::string(tensor.name));
               file.Set("location", std::string(tensor.location));
               return file;
             }));
  result.Set("handle", handlesOf(env).add(model, model->bytes().size()));
  return result;
}

Napi::Value openModel(const Napi::CallbackInfo& info) {
  Lane lane;
  auto work = [path = info[0].IsString() ? toString(info[0]) : "",
               bytes = info[0].IsString() ? nullptr : argument<HostMemory>(info, 0)] {
    return bytes ? std::make_shared<OnnxModel>(bytes, "the model")
                 : std::make_shared<OnnxModel>(path);
  };
  return submit(info.Env(), lane, std::move(work), describeModel);
}

Napi::Value openMemoryFile(const Napi::CallbackInfo& info) {
  const size_t byteLength = toSize(info[0]);
  const auto file = std::make_shared<MemoryFile>(byteLength);
  auto result = Napi::Object::New(info.Env());
  result.Set("path", file->path());
  result.Set("handle", handlesOf(info.Env()).add(file, byteLength));
  return result;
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

Napi::Value readHostBuffer(const Napi::CallbackInfo& info) {
  const std::span<const std::byte> source = argument<HostBuffer>(info, 0)->bytes();
  const size_t byteOffset = toSize(info[1]);
  const std::span<std::byte> target = viewBytes(info[2]);
  checkRange(byteOffset, target.size(), source.size());
  HostMemory::copyBytes(source.subspan(byteOffset, target.size()), target);
  return {};
}

Napi::Value lendHostBuffer(const Napi::CallbackInfo& info) {
  const auto buffer = argument<HostBuffer>(info, 0);
  return HeldLease(buffer, buffer->bytes()).toHandle(info.Env());
}

}  // namespace

void bindBuilder(Napi::Object exports) {
  Environment::define<openModel>(exports, "openModel");
  Environment::define<openMemoryFile>(exports, "createMemoryFile");
  Environment::define<createWatch>(exports, "createWatch");
  Environment::define<takeBuildEvents>(exports, "takeBuildEvents");
  Environment::define<build>(exports, "buildPlan");
  Environment::define<viewHostBuffer>(exports, "viewHostBuffer");
  Environment::define<readHostBuffer>(exports, "readHostBuffer");
  Environment::define<lendHostBuffer>(exports, "lendHostBuffer");
}

}  // namespace tensorport::tensorrt
