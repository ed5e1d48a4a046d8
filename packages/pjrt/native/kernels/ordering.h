#pragma once

// ThreadSanitizer cannot see how XLA orders its threads, so code that relies on that
// says so with these. In any other build they are nothing.

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace tensorport::kernels {

/// The key for the order that XLA gives to the start of a run, its calls and its end.
inline constexpr char kRunOrder = 0;

/// What this thread has done so far comes before what follows a later `happensAfter(key)`.
inline void happensBefore([[maybe_unused]] const void* key) {
#ifdef __SANITIZE_THREAD__
  __tsan_release(const_cast<void*>(key));
#endif
}

inline void happensAfter([[maybe_unused]] const void* key) {
#ifdef __SANITIZE_THREAD__
  __tsan_acquire(const_cast<void*>(key));
#endif
}

}  // namespace tensorport::kernels
