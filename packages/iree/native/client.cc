#include "client.h"

#include <dlfcn.h>

namespace tensorport::iree {
namespace {

/// A function that gives its caller the CUDA context of this thread. IREE sets the context only on
/// the thread that opens the device.
std::function<void()> shareCudaContext() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) {
    throw Error(kNoDevice, "libcuda.so.1 does not load.");
  }
  const auto get = reinterpret_cast<int (*)(void**)>(dlsym(library, "cuCtxGetCurrent"));
  const auto set = reinterpret_cast<int (*)(void*)>(dlsym(library, "cuCtxSetCurrent"));
  void* context = nullptr;
  if (get == nullptr || set == nullptr || get(&context) != 0) {
    throw Error(kDeviceError, "the CUDA driver gives no context.");
  }
  return [set, context] { set(context); };
}

}  // namespace

Client::Client(const std::string& driver, size_t ordinal, size_t threads)
    : driver_(driver, threads),
      hasHostMemory_(driver.starts_with("local-")),
      isInline_(driver == "local-sync") {
  const auto devices = driver_.devices();
  if (ordinal >= devices.size()) {
    throw Error(kNoDevice,
                "the last of its devices is " + std::to_string(devices.size() - 1) + ".");
  }
  deviceName_ = devices[ordinal].name;
  device_ = driver_.open(devices[ordinal]);
  if (driver == "cuda") {
    attach_ = shareCudaContext();
  }
  // A device has no queues to transfer with until it is in a group.
  const auto tracker = create<iree_async_frontier_tracker_t>(
      kDeviceError, iree_async_frontier_tracker_create,
      iree_async_frontier_tracker_options_default(), iree_allocator_system());
  group_ = create<iree_hal_device_group_t>(kDeviceError, iree_hal_device_group_create_from_device,
                                           device_.get(), tracker.get(), iree_allocator_system());
}

}  // namespace tensorport::iree
