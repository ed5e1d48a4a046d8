#include "logger.h"

#include <utility>

namespace tensorport::tensorrt {
namespace {

thread_local LogCapture* current = nullptr;

class Logger final : public nvinfer1::ILogger {
  void log(Severity severity, const char* message) noexcept override {
    try {
      if (current != nullptr && message != nullptr) {
        current->take(severity, message);
      }
    } catch (...) {  // NOLINT(bugprone-empty-catch): with no memory, the line is lost.
    }
  }
};

/// With no driver, TensorRT-RTX logs CUDA's error 35 beside failures that have other causes.
bool blamesDriver(std::string_view message) {
  return message.find("CUDA driver version is insufficient") != std::string_view::npos ||
         message.find("error: 35") != std::string_view::npos ||
         message.find("error 35") != std::string_view::npos;
}

}  // namespace

nvinfer1::ILogger& logger() {
  static auto* const instance = new Logger;
  return *instance;
}

LogCapture::LogCapture(Listener listener)
    : listener_(std::move(listener)), outer_(std::exchange(current, this)) {}

LogCapture::~LogCapture() { current = outer_; }

std::string LogCapture::firstError() const {
  if (!error_.empty()) {
    return error_;
  }
  return driverError_.empty() ? "TensorRT gives no reason" : driverError_;
}

void LogCapture::take(Severity severity, std::string_view message) {
  if (severity <= Severity::kERROR) {
    std::string& first = blamesDriver(message) ? driverError_ : error_;
    if (first.empty()) {
      first = message;
    }
  }
  if (listener_) {
    listener_(severity, message);
  }
}

void require(bool isDone, const LogCapture& log, ErrorCode code, std::string_view what) {
  if (isDone) {
    return;
  }
  const std::string reason = log.firstError();
  const bool isFull = reason.find("OutOfMemory") != std::string::npos ||
                      reason.find("out of memory") != std::string::npos;
  throw Error(isFull ? kOutOfMemory : code, std::string(what) + ": " + reason);
}

}  // namespace tensorport::tensorrt
