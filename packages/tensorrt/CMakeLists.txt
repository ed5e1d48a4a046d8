cmake_minimum_required(VERSION 3.26)
project(tensorport_tensorrt CXX)

include("${TENSORPORT_NATIVE_DIR}/tensorport.cmake")

# TensorRT-RTX and TensorRT 11 share their names but not their layouts, so each gets an addon.
# An addon exports none of those names, so both can be in one process.
file(GLOB sources CONFIGURE_DEPENDS native/*.cc)
foreach(flavour rtx enterprise)
  tensorport_add_addon(tensorrt-${flavour} ${sources})
  tensorport_compile_as_one(tensorrt-${flavour})
  target_include_directories(tensorrt-${flavour} SYSTEM PRIVATE
    "${TENSORPORT_SDK_TENSORRT_HEADERS}/${flavour}"
    "${TENSORPORT_SDK_CUDA_RUNTIME}/nvidia/cu13/include"
    "${TENSORPORT_SDK_CUDA_CRT}/include")
endforeach()
target_compile_definitions(tensorrt-rtx PRIVATE TENSORPORT_RTX)
