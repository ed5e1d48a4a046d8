#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "library.h"

namespace tensorport::cuda {

/// A hold on a device's primary context, which everything made in it shares. Any thread may use it.
class Context {
 public:
  Context(const Library& library, int ordinal) : library_(library), ordinal_(ordinal) {
    library.cuDeviceGet(&device_, ordinal);
    library.cuDevicePrimaryCtxRetain(&handle_, device_);
  }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() { library_.cuDevicePrimaryCtxRelease.unchecked(device_); }

  /// Makes it current on this thread. Other libraries may have changed that since the last call.
  const Library& enter() const noexcept {
    library_.cuCtxSetCurrent.unchecked(handle_);
    return library_;
  }

  [[nodiscard]] int attribute(CUdevice_attribute which) const {
    int value = 0;
    library_.cuDeviceGetAttribute(&value, which, device_);
    return value;
  }

  [[nodiscard]] CUdevice device() const { return device_; }
  [[nodiscard]] int ordinal() const { return ordinal_; }

  /// Guards what streams and usages know of the order of work. Nobody waits while holding it.
  [[nodiscard]] std::mutex& order() { return order_; }

 private:
  const Library& library_;
  int ordinal_;
  CUdevice device_ = 0;
  CUcontext handle_ = nullptr;
  std::mutex order_;
};

/// An event. It may be destroyed before it has passed, on any thread.
class Event {
 public:
  /// A thread that waits for it sleeps, and does not spin.
  explicit Event(std::shared_ptr<Context> context, bool isTimed = false)
      : context_(std::move(context)) {
    const unsigned timing = isTimed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING;
    context_->enter().cuEventCreate(&handle_, CU_EVENT_BLOCKING_SYNC | timing);
  }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { context_->enter().cuEventDestroy.unchecked(handle_); }

  void record(CUstream stream) const { context_->enter().cuEventRecord(handle_, stream); }
  void synchronize() const { context_->enter().cuEventSynchronize(handle_); }

  [[nodiscard]] bool hasPassed() const {
    return context_->enter().cuEventQuery.unchecked(handle_) == CUDA_SUCCESS;
  }

  /// Waits for both events.
  [[nodiscard]] float millisecondsSince(const Event& start) const {
    start.synchronize();
    synchronize();
    float milliseconds = 0;
    context_->enter().cuEventElapsedTime(&milliseconds, start.handle_, handle_);
    return milliseconds;
  }

  [[nodiscard]] CUevent handle() const { return handle_; }

 private:
  std::shared_ptr<Context> context_;
  CUevent handle_ = nullptr;
};

}  // namespace tensorport::cuda
