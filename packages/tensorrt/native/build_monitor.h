#pragma once

#include <NvInfer.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "logger.h"

namespace tensorport::tensorrt {

/// A line of the log if it has a severity, and otherwise the progress of the phase `text`.
struct BuildEvent {
  const char* severity = nullptr;
  std::string text;
  std::string parent;
  int32_t completed = 0;
  int32_t total = 0;
};

/// Keeps what one build reports until JavaScript takes it, so that a build never waits for the
/// event loop, and tells the build when to stop. Any thread may use it.
class BuildMonitor final : public nvinfer1::IProgressMonitor {
 public:
  void cancel() { isCancelled_ = true; }
  void throwIfCancelled() const;

  void log(LogCapture::Severity severity, std::string_view message);
  std::vector<BuildEvent> takeEvents();

  void phaseStart(const char* phase, const char* parent, int32_t steps) noexcept override;
  bool stepComplete(const char* phase, int32_t step) noexcept override;
  void phaseFinish(const char* phase) noexcept override;

 private:
  template <typename Change>
  void update(const char* phase, Change change) noexcept;

  std::atomic<bool> isCancelled_ = false;
  std::mutex mutex_;
  std::map<std::string, BuildEvent> phases_;
  std::vector<BuildEvent> events_;
};

}  // namespace tensorport::tensorrt
