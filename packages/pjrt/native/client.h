#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "api.h"
#include "named_values.h"
#include "tensorport/lane.h"

namespace tensorport::pjrt {

class Store;

/// A device that this process can use. Its client owns `handle`.
struct Device {
  PJRT_Device* handle;
  int id;
};

PJRT_DeviceDescription* descriptionOf(Api api, PJRT_Device* device);
int deviceIdOf(Api api, PJRT_Device* device);
int memoryIdOf(Api api, PJRT_Memory* memory);

/// A PJRT client and the threads that wait for it. Its buffers and executables share it, and any
/// thread may use it. Making and destroying one both block, so use `makeDisposedLater` on a lane.
class Client {
 public:
  /// `store` may be null.
  Client(Api api, const NamedValues& options, std::shared_ptr<Store> store);

  [[nodiscard]] Api api() const { return api_; }
  [[nodiscard]] PJRT_Client* handle() const { return handle_.get(); }
  [[nodiscard]] const std::string& platform() const { return platform_; }
  [[nodiscard]] const std::string& platformVersion() const { return platformVersion_; }
  [[nodiscard]] const std::vector<Device>& devices() const { return devices_; }
  [[nodiscard]] PJRT_Device* device(size_t position) const { return devices_.at(position).handle; }

  /// Whether its buffers lie in the process's own memory.
  [[nodiscard]] bool hasHostMemory() const { return hasHostMemory_; }

  [[nodiscard]] Lane& compiles() { return compiles_; }
  /// One for each device. XLA itself takes a device's runs in turn, so more would gain nothing.
  [[nodiscard]] Lane& runs(size_t device) { return runs_.at(device); }
  [[nodiscard]] Lane& transfers() { return transfers_; }

 private:
  Api api_;
  std::shared_ptr<Store> store_;  // Declared first, so it outlives handle_.
  Owned<PJRT_Client> handle_;
  std::string platform_;
  std::string platformVersion_;
  bool hasHostMemory_;
  std::vector<Device> devices_;
  Lane compiles_;
  std::deque<Lane> runs_;
  Lane transfers_;
};

}  // namespace tensorport::pjrt
