// Describes a source's kernels to the double. Generated code includes this and uses it.
#pragma once

#include <utility>

#include "abi.h"

// The linker defines these around the library's own memory.
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[], _end[];
extern "C" __attribute__((visibility("hidden"))) void* __dso_handle;

namespace cuda_double {

template <auto kernel, typename Signature = decltype(kernel)>
struct Describe;

template <auto kernel, typename... Parameters>
struct Describe<kernel, void (*)(Parameters...)> {
  static constexpr Parameter parameters[] = {{sizeof(Parameters), alignof(Parameters)}..., {}};

  static void run(void* const* arguments) {
    [&]<size_t... index>(std::index_sequence<index...>) {
      kernel(*static_cast<Parameters*>(arguments[index])...);
    }(std::index_sequence_for<Parameters...>());
  }

  static constexpr Entry as(const char* name) {
    return {name, run, parameters, sizeof...(Parameters)};
  }
};

}  // namespace cuda_double

#define CUDA_DOUBLE_PROGRAM(architecture, ...)                                                    \
  static constexpr cuda_double::Entry cuda_double_entries[] = {__VA_ARGS__};                      \
  extern "C" __attribute__((visibility("default")))                                               \
  const cuda_double::Program cuda_double_program = {architecture,                                 \
                                                    cuda_double_entries,                          \
                                                    &cuda_double_position,                        \
                                                    __ehdr_start,                                 \
                                                    reinterpret_cast<const char*>(&__dso_handle), \
                                                    _end};
