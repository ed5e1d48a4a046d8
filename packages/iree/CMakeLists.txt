cmake_minimum_required(VERSION 3.26)
project(tensorport_iree C CXX)

include("${TENSORPORT_NATIVE_DIR}/tensorport.cmake")
include(cmake/runtime.cmake)

file(GLOB sources CONFIGURE_DEPENDS native/*.cc)
tensorport_add_addon(iree ${sources})
tensorport_compile_as_one(iree)
target_link_libraries(iree PRIVATE tensorport_iree_runtime)

# native/vulkan_idle.cc and vulkan_ranges.cc stand between IREE and these.
target_link_libraries(iree PRIVATE iree::hal::drivers::vulkan::util::libvulkan)
foreach(function WaitSemaphores_raw QueueSubmit2 SignalSemaphore DestroySemaphore
    UpdateDescriptorSets CmdPushDescriptorSetKHR)
  target_link_options(iree PRIVATE LINKER:--wrap=iree_vk${function})
endforeach()

# And native/cpu_features.cc before this.
target_link_options(iree PRIVATE LINKER:--wrap=iree_cpu_initialize)

# And native/traps.cc before these.
foreach(function executable_loader_try_load local_executable_issue_call
    local_executable_issue_dispatch_inline)
  target_link_options(iree PRIVATE LINKER:--wrap=iree_hal_${function})
endforeach()

include(cmake/pool.cmake)
