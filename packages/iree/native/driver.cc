#include "driver.h"

#include <iree/hal/drivers/cuda/registration/driver_module.h>
#include <iree/hal/drivers/local_sync/registration/driver_module.h>
#include <iree/hal/drivers/local_task/task_driver.h>
#include <iree/hal/drivers/vulkan/registration/driver_module.h>
#include <iree/hal/local/loaders/registration/init.h>

#include <algorithm>
#include <array>
#include <memory>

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

/// The registry's `local-task` takes its threads and their stacks from process-wide flags.
Owned<iree_hal_driver_t> createTaskDriver(size_t threads) {
  constexpr size_t kMaxLoaders = 8;
  const iree_allocator_t host = limitedAllocator();
  std::array<iree_hal_executable_loader_t*, kMaxLoaders> loaders{};
  std::array<Owned<iree_hal_executable_loader_t>, kMaxLoaders> ownedLoaders;
  size_t count = 0;
  check(iree_hal_create_all_available_executable_loaders(nullptr, loaders.size(), &count,
                                                         loaders.data(), host));
  for (size_t index = 0; index < count; ++index) {
    ownedLoaders.at(index).reset(loaders.at(index));
  }
  const auto allocator = create<iree_hal_allocator_t>(kDeviceError, iree_hal_allocator_create_heap,
                                                      viewOf("local"), host, host);
  const auto workers = startWorkers(threads);
  iree_task_executor_t* const executor = workers.get();
  iree_hal_task_device_params_t parameters;
  iree_hal_task_device_params_initialize(&parameters);
  return create<iree_hal_driver_t>(kDeviceError, iree_hal_task_driver_create, viewOf("local-task"),
                                   &parameters, 1, &executor, count, loaders.data(),
                                   allocator.get(), host);
}

Owned<iree_hal_driver_t> createRegisteredDriver(const std::string& name) {
  const auto registry = create<iree_hal_driver_registry_t>(
      kDeviceError, iree_hal_driver_registry_allocate, iree_allocator_system());
  check(iree_hal_local_sync_driver_module_register(registry.get()));
  check(iree_hal_vulkan_driver_module_register(registry.get()));
  check(iree_hal_cuda_driver_module_register(registry.get()));
  return create<iree_hal_driver_t>(kNoDevice, iree_hal_driver_registry_try_create, registry.get(),
                                   viewOf(name), limitedAllocator());
}

}  // namespace

Driver::Driver(const std::string& name, size_t threads)
    : handle_(name == "local-task" ? createTaskDriver(threads) : createRegisteredDriver(name)) {}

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
