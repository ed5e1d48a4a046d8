#include "build_monitor.h"

#include <utility>

#include "tensorport/error.h"

namespace tensorport::tensorrt {

void BuildMonitor::throwIfCancelled() const {
  if (isCancelled_) {
    throw Error(kDisposed, "the build was stopped.");
  }
}

void BuildMonitor::log(LogCapture::Severity severity, std::string_view message) {
  using Severity = LogCapture::Severity;
  if (severity > Severity::kINFO) {
    return;
  }
  const char* lesser = severity == Severity::kWARNING ? "warning" : "info";
  const std::lock_guard lock(mutex_);
  events_.push_back(
      {.severity = severity <= Severity::kERROR ? "error" : lesser, .text = std::string(message)});
}

std::vector<BuildEvent> BuildMonitor::takeEvents() {
  const std::lock_guard lock(mutex_);
  return std::exchange(events_, {});
}

template <typename Change>
void BuildMonitor::update(const char* phase, Change change) noexcept {
  try {
    const std::lock_guard lock(mutex_);
    BuildEvent& state = phases_[phase];
    if (change(state)) {
      events_.push_back(state);
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): with no memory, the report is lost.
  }
}

void BuildMonitor::phaseStart(const char* phase, const char* parent, int32_t steps) noexcept {
  update(phase, [&](BuildEvent& state) {
    state = {.text = phase, .parent = parent == nullptr ? "" : parent, .total = steps};
    return true;
  });
}

bool BuildMonitor::stepComplete(const char* phase, int32_t step) noexcept {
  update(phase, [&](BuildEvent& state) {
    state.completed = step + 1;
    return true;
  });
  return !isCancelled_;
}

void BuildMonitor::phaseFinish(const char* phase) noexcept {
  // TensorRT may skip a phase's last steps.
  update(phase, [](BuildEvent& state) {
    return std::exchange(state.completed, state.total) != state.total;
  });
}

}  // namespace tensorport::tensorrt
