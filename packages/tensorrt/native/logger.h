#pragma once

#include <NvInferRuntime.h>

#include <functional>
#include <string>
#include <string_view>

#include "tensorport/error.h"

namespace tensorport::tensorrt {

/// TensorRT keeps the first logger that it is given for the whole process, so every call passes
/// this one. It is never destroyed, and it prints nothing.
nvinfer1::ILogger& logger();

/// While it lives, it takes what TensorRT logs on the thread that made it. Keep it on the stack,
/// around the calls whose failure it explains.
class LogCapture {
 public:
  using Severity = nvinfer1::ILogger::Severity;
  using Listener = std::function<void(Severity, std::string_view)>;

  explicit LogCapture(Listener listener = {});
  LogCapture(const LogCapture&) = delete;
  LogCapture& operator=(const LogCapture&) = delete;
  ~LogCapture();

  /// The first error that says more than that there is no driver, or else any error. Later ones
  /// only follow from it.
  [[nodiscard]] std::string firstError() const;

  /// For the logger.
  void take(Severity severity, std::string_view message);

 private:
  Listener listener_;
  LogCapture* outer_;
  std::string error_;
  std::string driverError_;
};

/// Throws unless `isDone`. `what` starts the message, and TensorRT's own reason ends it.
void require(bool isDone, const LogCapture& log, ErrorCode code, std::string_view what);

}  // namespace tensorport::tensorrt
