#include <napi.h>

#include <cstdint>
#include <memory>

#include "bindings/bindings.h"
#include "bindings/client.h"
#include "tensorport/environment.h"
#include "tensorport/kernels/routines.h"
#include "tensorport/values.h"

namespace tensorport::cpu {
namespace {

Napi::Value listInstructionSets(const Napi::CallbackInfo& info) {
  return toArray(info.Env(), kernels::supportedInstructionSets(), [&](kernels::InstructionSet set) {
    return Napi::String::New(info.Env(), kernels::nameOf(set));
  });
}

Napi::Value createClient(const Napi::CallbackInfo& info) {
  const auto threadCount = static_cast<int64_t>(toSize(info[0]));
  const kernels::InstructionSet set = kernels::supportedInstructionSets().at(toSize(info[1]));
  return handlesOf(info.Env()).add(std::make_shared<Client>(threadCount, set), kClientBytes);
}

Napi::Value readStatistics(const Napi::CallbackInfo& info) {
  const Scheduler::Statistics statistics = argument<Client>(info, 0)->scheduler->statistics();
  auto result = Napi::Object::New(info.Env());
  result.Set("runs", statistics.counts.runs);
  result.Set("batches", statistics.counts.batches);
  result.Set("overtakes", statistics.counts.overtakes);
  result.Set("threads", statistics.threads);
  result.Set("keptBytes", statistics.keptBytes);
  return result;
}

Napi::Value describeDenseLayouts(const Napi::CallbackInfo& info) {
  using enum kernels::DenseFormat;
  const kernels::InstructionSet set = argument<Client>(info, 0)->instructionSet;
  auto layouts = Napi::Object::New(info.Env());
  for (const kernels::DenseFormat format : {kFloat32, kBfloat16, kInt8}) {
    const kernels::DenseRoutine& routine = kernels::denseRoutineOf(set, format);
    auto layout = Napi::Object::New(info.Env());
    layout.Set("dtype", kernels::nameOf(routine.input));
    layout.Set("weightDType", kernels::nameOf(routine.weight));
    layout.Set("panelWidth", routine.panelWidth);
    layout.Set("depthPerStep", routine.depthPerStep);
    layouts.Set(kernels::nameOf(format), layout);
  }
  return layouts;
}

}  // namespace

void bindClient(Napi::Object exports) {
  Environment::define<listInstructionSets>(exports, "instructionSets");
  Environment::define<createClient>(exports, "createClient");
  Environment::define<readStatistics>(exports, "statistics");
  Environment::define<describeDenseLayouts>(exports, "denseLayouts");
}

}  // namespace tensorport::cpu
