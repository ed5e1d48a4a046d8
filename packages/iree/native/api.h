#pragma once

// Ownership and errors for IREE's C API.

#include <iree/async/frontier_tracker.h>
#include <iree/async/util/proactor_pool.h>
#include <iree/base/api.h>
#include <iree/hal/api.h>
#include <iree/hal/local/executable_loader.h>
#include <iree/io/file_handle.h>
#include <iree/io/parameter_index.h>
#include <iree/io/parameter_provider.h>
#include <iree/task/executor.h>
#include <iree/vm/api.h>

#include <memory>
#include <string>
#include <string_view>

#include "tensorport/error.h"

namespace tensorport::iree {

struct Release {
  void operator()(iree_async_frontier_tracker_t* it) const {
    iree_async_frontier_tracker_release(it);
  }
  void operator()(iree_async_proactor_pool_t* it) const { iree_async_proactor_pool_release(it); }
  void operator()(iree_hal_allocator_t* it) const { iree_hal_allocator_release(it); }
  void operator()(iree_hal_buffer_t* it) const { iree_hal_buffer_release(it); }
  void operator()(iree_hal_buffer_view_t* it) const { iree_hal_buffer_view_release(it); }
  void operator()(iree_hal_device_t* it) const { iree_hal_device_release(it); }
  void operator()(iree_hal_device_group_t* it) const { iree_hal_device_group_release(it); }
  void operator()(iree_hal_device_info_t* it) const {
    iree_allocator_free(iree_allocator_system(), it);
  }
  void operator()(iree_hal_driver_t* it) const { iree_hal_driver_release(it); }
  void operator()(iree_hal_driver_registry_t* it) const { iree_hal_driver_registry_free(it); }
  void operator()(iree_hal_executable_loader_t* it) const {
    iree_hal_executable_loader_release(it);
  }
  void operator()(iree_io_file_handle_t* it) const { iree_io_file_handle_release(it); }
  void operator()(iree_io_parameter_index_t* it) const { iree_io_parameter_index_release(it); }
  void operator()(iree_io_parameter_provider_t* it) const {
    iree_io_parameter_provider_release(it);
  }
  void operator()(iree_task_executor_t* it) const { iree_task_executor_release(it); }
  void operator()(iree_vm_context_t* it) const { iree_vm_context_release(it); }
  void operator()(iree_vm_list_t* it) const { iree_vm_list_release(it); }
  void operator()(iree_vm_module_t* it) const { iree_vm_module_release(it); }
};

/// One reference to an object of IREE's.
template <typename T>
using Owned = std::unique_ptr<T, Release>;

/// Frees `status`, and throws if it is a failure. Running out of memory keeps its own code, and so
/// does code that the device cannot run.
void check(iree_status_t status, ErrorCode code = kDeviceError);

/// Calls a function whose last parameter receives a new `T`.
template <typename T, typename Function, typename... Arguments>
Owned<T> create(ErrorCode code, Function function, Arguments... arguments) {
  T* created = nullptr;
  check(function(arguments..., &created), code);
  return Owned<T>(created);
}

/// The process's one instance, which is never destroyed: IREE keeps its types in globals.
iree_vm_instance_t* vmInstance();

inline iree_string_view_t viewOf(std::string_view text) { return {text.data(), text.size()}; }
inline std::string textOf(iree_string_view_t view) { return {view.data, view.data + view.size}; }

}  // namespace tensorport::iree
