#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "api.h"
#include "driver.h"
#include "tensorport/lane.h"

namespace tensorport::iree {

/// One HAL device and the threads that wait for it. Its buffers and modules share it, and any
/// thread may use it. Making and destroying one both block, so use `makeDisposedLater` on a lane.
class Client {
 public:
  Client(const std::string& driver, size_t ordinal, size_t threads);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { attachThread(); }

  /// Readies the calling thread to use the device, or to release something of the device's.
  void attachThread() const {
    if (attach_) {
      attach_();
    }
  }

  [[nodiscard]] iree_hal_device_t* device() const {
    attachThread();
    return device_.get();
  }

  [[nodiscard]] iree_hal_device_group_t* group() const { return group_.get(); }
  [[nodiscard]] const std::string& deviceName() const { return deviceName_; }

  /// Whether its buffers lie in the process's own memory.
  [[nodiscard]] bool hasHostMemory() const { return hasHostMemory_; }

  /// Whether work is done by the thread that submits it.
  [[nodiscard]] bool isInline() const { return isInline_; }

  [[nodiscard]] Lane& compiles() { return compiles_; }
  [[nodiscard]] Lane& runs() { return runs_; }
  [[nodiscard]] Lane& transfers() { return transfers_; }

 private:
  Driver driver_;
  Owned<iree_hal_device_t> device_;
  Owned<iree_hal_device_group_t> group_;
  std::function<void()> attach_;
  std::string deviceName_;
  bool hasHostMemory_;
  bool isInline_;
  Lane compiles_;
  Lane runs_;
  Lane transfers_;
};

}  // namespace tensorport::iree
