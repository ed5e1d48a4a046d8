cmake_minimum_required(VERSION 3.26)
project(tensorport_pjrt CXX)

include("${TENSORPORT_NATIVE_DIR}/tensorport.cmake")
add_subdirectory(native/kernels)

tensorport_add_addon(pjrt
  native/addon.cc
  native/api.cc
  native/bind_client.cc
  native/bind_devices.cc
  native/bind_executable.cc
  native/bind_memory.cc
  native/buffer.cc
  native/client.cc
  native/executable.cc
  native/plugin.cc
  native/store.cc
  native/variables.cc)
target_include_directories(pjrt SYSTEM PRIVATE "${TENSORPORT_SDK_XLA_CPU}/include")
target_link_libraries(pjrt PRIVATE tensorport_kernels)
