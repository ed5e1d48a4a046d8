# Makes `<name>.node` from the sources that follow, with node-addon-api and the headers beside this
# file. cmake-js supplies the CMAKE_JS_* variables.
function(tensorport_add_addon name)
  find_package(Threads REQUIRED)
  add_library(${name} MODULE ${ARGN} ${CMAKE_JS_SRC})
  set_target_properties(${name} PROPERTIES
    PREFIX ""
    SUFFIX ".node"
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_include_directories(${name} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  target_include_directories(${name} SYSTEM PRIVATE ${CMAKE_JS_INC})
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} ${CMAKE_JS_LIB})
  target_compile_definitions(${name} PRIVATE
    NAPI_VERSION=8
    NODE_ADDON_API_CPP_EXCEPTIONS
    NODE_ADDON_API_DISABLE_DEPRECATED
    # A worker that is being terminated cannot take an exception, which would otherwise be fatal.
    NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
  # The C APIs take structs whose omitted fields are meant to be zero.
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # Node unloads an addon with the last worker that used it, while our threads still run its code.
    # Hiding static libraries lets two addons carry different versions of one.
    target_link_options(${name} PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
  endif()
endfunction()

# Compiles the sources of each target as one unit, which is several times quicker, since most of a
# source's time goes to its headers. Their private names must then differ.
function(tensorport_compile_as_one)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()
