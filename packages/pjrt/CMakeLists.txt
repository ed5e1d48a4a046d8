cmake_minimum_required(VERSION 3.26)
project(tensorport_pjrt CXX)

include("${TENSORPORT_NATIVE_DIR}/tensorport.cmake")
add_subdirectory(native/kernels)

file(GLOB sources CONFIGURE_DEPENDS native/*.cc)
tensorport_add_addon(pjrt ${sources})
tensorport_compile_as_one(pjrt)
target_include_directories(pjrt SYSTEM PRIVATE "${TENSORPORT_SDK_XLA_CPU}/include")
target_link_libraries(pjrt PRIVATE tensorport_kernels)
