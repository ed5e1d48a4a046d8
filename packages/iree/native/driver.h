#pragma once

#include <atomic>
#include <cstddef>
#include <string>
#include <vector>

#include "api.h"

namespace tensorport::iree {

/// The byte that a run's outputs and temporaries start as and are followed by, on a CPU device that
/// is opened after this is first set. Only a process that tries out sizes sets it.
inline std::atomic<int> scratchFill = -1;

/// One of IREE's HAL drivers. Opening it loads the system's libraries, which blocks.
class Driver {
 public:
  struct Device {
    iree_hal_device_id_t id;
    std::string name;
  };

  /// Throws `NO_DEVICE` if the system lacks what it needs. Only `local-task` uses `threads`.
  Driver(const std::string& name, size_t threads);

  [[nodiscard]] std::vector<Device> devices() const;
  [[nodiscard]] Owned<iree_hal_device_t> open(const Device& device) const;

 private:
  Owned<iree_hal_driver_t> handle_;
};

}  // namespace tensorport::iree
