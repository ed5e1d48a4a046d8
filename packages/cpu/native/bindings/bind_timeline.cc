#include <napi.h>

#include <chrono>
#include <string>

#include "bindings/bindings.h"
#include "bindings/client.h"
#include "program/program.h"
#include "schedule/timeline.h"
#include "tensorport/values.h"

namespace tensorport::cpu {
namespace {

double milliseconds(Timeline::Clock::duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

/// Gives a `StepTime`.
Napi::Value describe(Napi::Env env, const Function& function, const Timeline::Entry& entry) {
  const Function::Node* node =
      entry.step < function.nodes.size() ? &function.nodes[entry.step] : nullptr;
  const auto time = Napi::Object::New(env);
  time.Set("kind", entry.isCopy || node == nullptr ? "copy" : std::string(node->kind));
  time.Set("label", node == nullptr ? "" : node->label);
  time.Set("step", static_cast<double>(entry.step));
  time.Set("startMs", milliseconds(entry.start.time_since_epoch()));
  time.Set("ms", milliseconds(entry.duration));
  time.Set("dividedMs", milliseconds(entry.divided));
  time.Set("operations", 2 * entry.multiplications);
  time.Set("tasks", static_cast<double>(entry.tasks));
  time.Set("waves", static_cast<double>(entry.waves));
  time.Set("thread", entry.thread);
  return time;
}

Napi::Value timeSteps(const Napi::CallbackInfo& info) {
  argument<Program>(info, 0)->function().timeline.isOn = info[1].As<Napi::Boolean>().Value();
  return {};
}

Napi::Value takeStepTimes(const Napi::CallbackInfo& info) {
  const auto program = argument<Program>(info, 0);
  const Function& function = program->function();
  return toArray(info.Env(), function.timeline.take(), [&](const Timeline::Entry& entry) {
    return describe(info.Env(), function, entry);
  });
}

}  // namespace

void bindTimeline(Napi::Object exports) {
  Environment::define<timeSteps>(exports, "timeSteps");
  Environment::define<takeStepTimes>(exports, "takeStepTimes");
}

}  // namespace tensorport::cpu
