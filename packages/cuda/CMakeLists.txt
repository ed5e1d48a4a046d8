cmake_minimum_required(VERSION 3.26)
project(tensorport_cuda CXX)

include("${TENSORPORT_NATIVE_DIR}/tensorport.cmake")

# NVIDIA's libraries are loaded at run time, so only their headers are needed here.
file(GLOB driver_sources CONFIGURE_DEPENDS native/driver/*.cc)
tensorport_add_addon(cuda ${driver_sources})
target_include_directories(cuda SYSTEM PRIVATE "${TENSORPORT_SDK_CUDA_RUNTIME}/nvidia/cu13/include")

tensorport_add_addon(nvrtc native/nvrtc/addon.cc native/nvrtc/compiler.cc native/nvrtc/signals.cc)
target_include_directories(nvrtc SYSTEM PRIVATE "${TENSORPORT_SDK_CUDA_NVRTC}/nvidia/cu13/include")

tensorport_compile_as_one(cuda nvrtc)
