# Builds IREE's runtime from its sources, as the interface library `tensorport_iree_runtime`.

foreach(option
    BUILD_COMPILER BUILD_TESTS BUILD_SAMPLES BUILD_BENCHMARKS BUILD_BINDINGS_TFLITE
    BUILD_BINDINGS_TFLITE_JAVA ENABLE_LIBBACKTRACE ENABLE_WERROR_FLAG ERROR_ON_MISSING_SUBMODULES
    HAL_DRIVER_DEFAULTS)
  set(IREE_${option} OFF CACHE BOOL "" FORCE)
endforeach()
foreach(driver LOCAL_SYNC LOCAL_TASK VULKAN CUDA)
  set(IREE_HAL_DRIVER_${driver} ON CACHE BOOL "" FORCE)
endforeach()

# Without these two, IREE downloads a CUDA toolkit. It wants libdevice to exist, but only its
# compiler reads that.
set(ENV{IREE_CUDA_DEPS_DIR} "${TENSORPORT_SDK_CUDA_RUNTIME}/nvidia/cu13")
set(IREE_CUDA_LIBDEVICE_PATH "$ENV{IREE_CUDA_DEPS_DIR}/include/cuda.h")
set(CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit ON)

# nccl.h includes two headers that need more of the toolkit, and uses one type from them.
set(stand_ins "${CMAKE_CURRENT_BINARY_DIR}/stand-ins")
file(CONFIGURE OUTPUT "${stand_ins}/cuda_runtime.h" CONTENT "typedef struct CUstream_st* cudaStream_t;")
file(CONFIGURE OUTPUT "${stand_ins}/cuda_fp16.h" CONTENT "")
include_directories(BEFORE "${stand_ins}")

# Nothing reads the allocators' statistics, and Vulkan's and CUDA's keep them with no lock.
add_compile_definitions(IREE_STATISTICS_ENABLE=0)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_subdirectory("${TENSORPORT_SDK_IREE}" iree EXCLUDE_FROM_ALL SYSTEM)

# Some of IREE's sources include these generated headers without waiting for them. All wait for base.
add_dependencies(iree_base_base op_table_gen encoding_table_gen)

# Otherwise a build with assertions finds no Vulkan device unless the validation layers are installed.
target_compile_definitions(iree_hal_drivers_vulkan_registration_registration.objects PRIVATE NDEBUG)

add_library(tensorport_iree_runtime INTERFACE)
target_link_libraries(tensorport_iree_runtime INTERFACE
  iree::runtime::impl
  iree::modules::io::parameters
  iree::io::parameter_index_provider
  iree::io::formats::parser_registry)
