cmake_minimum_required(VERSION 3.26)
project(tensorport_weights_mmap CXX)

include("${TENSORPORT_NATIVE_DIR}/tensorport.cmake")

tensorport_add_addon(weights-mmap
  native/addon.cc
  native/bind_file.cc
  native/bind_region.cc
  native/bind_view.cc
  $<IF:$<PLATFORM_ID:Windows>,native/file_windows.cc,native/file_posix.cc>)
tensorport_compile_as_one(weights-mmap)
