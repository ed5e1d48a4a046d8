#pragma once

#include <pthread.h>

#include <cstddef>
#include <cstdint>
#include <exception>

#include "tensorport/error.h"

namespace tensorport::iree {

/// What a thread needs to run compiled code, whose frames may take a megabyte.
inline constexpr size_t kKernelStackBytes = size_t{2} << 20;

inline size_t freeStackBytes() {
  thread_local const uintptr_t lowest = [] {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) {
      return UINTPTR_MAX;
    }
    void* address = nullptr;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &address, &size);
    pthread_attr_destroy(&attributes);
    return reinterpret_cast<uintptr_t>(address);
  }();
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return here > lowest ? here - lowest : 0;
}

/// Calls `work` here if the stack has room for compiled code, and otherwise on a thread that it
/// waits for. A Node worker's stack may be of any size.
template <typename Work>
void withKernelStack(const Work& work) {
  if (freeStackBytes() >= kKernelStackBytes) {
    work();
    return;
  }
  struct Call {
    const Work* work;
    std::exception_ptr thrown;
  } call{&work, nullptr};
  const auto start = [](void* data) -> void* {
    auto* given = static_cast<Call*>(data);
    try {
      (*given->work)();
    } catch (...) {
      given->thrown = std::current_exception();
    }
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 2 * kKernelStackBytes);
  pthread_t thread{};
  const int failure = pthread_create(&thread, &attributes, start, &call);
  pthread_attr_destroy(&attributes);
  if (failure != 0) {
    throw Error(kOutOfMemory, "no thread could be started for the run.");
  }
  pthread_join(thread, nullptr);
  if (call.thrown) {
    std::rethrow_exception(call.thrown);
  }
}

}  // namespace tensorport::iree
