#include <napi.h>

#include <cstdint>
#include <memory>

#include "bindings/bindings.h"
#include "bindings/client.h"
#include "tensorport/environment.h"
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

}  // namespace

void bindClient(Napi::Object exports) {
  Environment::define<listInstructionSets>(exports, "instructionSets");
  Environment::define<createClient>(exports, "createClient");
  Environment::define<readStatistics>(exports, "statistics");
}

}  // namespace tensorport::cpu
