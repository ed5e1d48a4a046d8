cmake_minimum_required(VERSION 3.26)
project(tensorport_pjrt CXX)

include("${TENSORPORT_NATIVE_DIR}/tensorport.cmake")
include(../kernels/kernels.cmake)

add_library(custom_calls STATIC native/kernels/calls.cc native/kernels/kernels.cc)
tensorport_configure_kernels(custom_calls)
target_include_directories(custom_calls SYSTEM PRIVATE "${TENSORPORT_SDK_XLA_FFI}/include")
target_link_libraries(custom_calls PUBLIC tensorport_kernels)

file(GLOB sources CONFIGURE_DEPENDS native/*.cc)
tensorport_add_addon(pjrt ${sources})
tensorport_compile_as_one(pjrt)
target_include_directories(pjrt SYSTEM PRIVATE "${TENSORPORT_SDK_XLA_CPU}/include")
target_link_libraries(pjrt PRIVATE custom_calls)
