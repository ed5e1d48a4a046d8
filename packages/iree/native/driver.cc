#include "driver.h"

#include <iree/hal/drivers/cuda/registration/driver_module.h>
#include <iree/hal/drivers/local_sync/sync_driver.h>
#include <iree/hal/drivers/local_task/task_driver.h>
#include <iree/hal/drivers/vulkan/registration/driver_module.h>
#include <iree/hal/local/loaders/registration/init.h>
#include <iree/hal/local/loaders/vmvx_module_loader.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "stack.h"
#include "tensorport/memory_limit.h"

namespace tensorport::iree {
namespace {

/// The system's allocator, but it refuses what is larger than memory. A device on the host takes
/// a run's outputs and temporaries from it.
iree_allocator_t limitedAllocator() {
  const auto control = [](void* /*self*/, iree_allocator_command_t command, const void* parameters,
                          void** block) noexcept {
    if (command != IREE_ALLOCATOR_COMMAND_FREE) {
      const size_t length =
          static_cast<const iree_allocator_alloc_params_t*>(parameters)->byte_length;
      if (!fitsInMemory(length)) {
        return iree_make_status(IREE_STATUS_RESOURCE_EXHAUSTED,
                                "an allocation needs %zu bytes, but this process can have %zu",
                                length, memoryLimit.load());
      }
    }
    const iree_allocator_t system = iree_allocator_system();
    return system.ctl(system.self, command, parameters, block);
  };
  return {.self = nullptr, .ctl = control};
}

/// Makes each block longer than it must be, and fills all of it with `scratchFill`.
iree_allocator_t fillingAllocator() {
  const auto control = [](void* /*self*/, iree_allocator_command_t command, const void* parameters,
                          void** block) noexcept {
    constexpr size_t kSpareBytes = 16 << 10;
    const iree_allocator_t limited = limitedAllocator();
    if (command == IREE_ALLOCATOR_COMMAND_FREE) {
      // IREE's heap gives back the address that it aligned, and not the one that it got.
      iree_allocator_free_aligned(limited, *block);
      return iree_ok_status();
    }
    auto request = *static_cast<const iree_allocator_alloc_params_t*>(parameters);
    request.byte_length +=
        std::min(request.byte_length + kSpareBytes, SIZE_MAX - request.byte_length);
    iree_status_t status = limited.ctl(limited.self, command, &request, block);
    if (iree_status_is_ok(status)) {
      std::memset(*block, scratchFill, request.byte_length);
    }
    return status;
  };
  return {.self = nullptr, .ctl = control};
}

Owned<iree_task_executor_t> startWorkers(size_t threads) {
  iree_task_executor_options_t options;
  iree_task_executor_options_initialize(&options);
  options.worker_stack_size = kKernelStackBytes;
  const auto topology = std::make_unique<iree_task_topology_t>();
  iree_task_topology_initialize_from_group_count(threads, topology.get());
  auto executor = create<iree_task_executor_t>(kDeviceError, iree_task_executor_create, options,
                                               topology.get(), iree_allocator_system());
  iree_task_topology_deinitialize(topology.get());
  return executor;
}

Owned<iree_hal_executable_loader_t> createLoader(std::string_view name) {
  return create<iree_hal_executable_loader_t>(kDeviceError,
                                              iree_hal_create_executable_loader_by_name,
                                              viewOf(name), nullptr, iree_allocator_system());
}

/// The registry's drivers will not do. Its `local-task` takes its threads and their stacks from
/// process-wide flags. Both give their VMVX loader a new instance, which for a moment clears the
/// global types that other clients' runs are using.
Owned<iree_hal_driver_t> createLocalDriver(const std::string& name, size_t threads) {
  const iree_allocator_t host = limitedAllocator();
  const auto system = createLoader("system-library");
  const auto embedded = createLoader("embedded-elf");
  const auto vmvx = create<iree_hal_executable_loader_t>(
      kDeviceError, iree_hal_vmvx_module_loader_create, vmInstance(), 0, nullptr, host);
  std::array loaders{system.get(), embedded.get(), vmvx.get()};
  const iree_allocator_t data = scratchFill < 0 ? host : fillingAllocator();
  const auto allocator = create<iree_hal_allocator_t>(kDeviceError, iree_hal_allocator_create_heap,
                                                      viewOf("local"), data, host);
  if (name == "local-sync") {
    iree_hal_sync_device_params_t parameters;
    iree_hal_sync_device_params_initialize(&parameters);
    return create<iree_hal_driver_t>(kDeviceError, iree_hal_sync_driver_create, viewOf(name),
                                     &parameters, loaders.size(), loaders.data(), allocator.get(),
                                     host);
  }
  const auto workers = startWorkers(threads);
  iree_task_executor_t* const executor = workers.get();
  iree_hal_task_device_params_t parameters;
  iree_hal_task_device_params_initialize(&parameters);
  return create<iree_hal_driver_t>(kDeviceError, iree_hal_task_driver_create, viewOf(name),
                                   &parameters, 1, &executor, loaders.size(), loaders.data(),
                                   allocator.get(), host);
}

Owned<iree_hal_driver_t> createRegisteredDriver(const std::string& name) {
  const auto registry = create<iree_hal_driver_registry_t>(
      kDeviceError, iree_hal_driver_registry_allocate, iree_allocator_system());
  check(iree_hal_vulkan_driver_module_register(registry.get()));
  check(iree_hal_cuda_driver_module_register(registry.get()));
  return create<iree_hal_driver_t>(kNoDevice, iree_hal_driver_registry_try_create, registry.get(),
                                   viewOf(name), iree_allocator_system());
}

}  // namespace

Driver::Driver(const std::string& name, size_t threads)
    : handle_(name.starts_with("local-") ? createLocalDriver(name, threads)
                                         : createRegisteredDriver(name)) {}

std::vector<Driver::Device> Driver::devices() const {
  size_t count = 0;
  const auto found =
      create<iree_hal_device_info_t>(kNoDevice, iree_hal_driver_query_available_devices,
                                     handle_.get(), iree_allocator_system(), &count);
  if (count == 0) {
    throw Error(kNoDevice, "the system lists none.");
  }
  std::vector<Device> devices(count);
  std::transform(found.get(), found.get() + count, devices.begin(), [](const auto& info) {
    return Device{.id = info.device_id, .name = textOf(info.name)};
  });
  return devices;
}

Owned<iree_hal_device_t> Driver::open(const Device& device) const {
  const auto proactors = create<iree_async_proactor_pool_t>(
      kDeviceError, iree_async_proactor_pool_create, 1, nullptr,
      iree_async_proactor_pool_options_default(), iree_allocator_system());
  iree_hal_device_create_params_t parameters = iree_hal_device_create_params_default();
  parameters.proactor_pool = proactors.get();
  return create<iree_hal_device_t>(kNoDevice, iree_hal_driver_create_device_by_id, handle_.get(),
                                   device.id, 0, nullptr, &parameters, limitedAllocator());
}

}  // namespace tensorport::iree
