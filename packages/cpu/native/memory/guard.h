#pragma once

// Under AddressSanitizer, only the running step's values can be touched in an arena. Otherwise this
// does nothing.

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include <cstddef>
#include <span>

namespace tensorport::cpu {

#ifdef __SANITIZE_ADDRESS__

inline constexpr bool kIsGuarded = true;
inline void forbid(std::span<std::byte> bytes) {
  ASAN_POISON_MEMORY_REGION(bytes.data(), bytes.size());
}
inline void allow(std::span<std::byte> bytes) {
  ASAN_UNPOISON_MEMORY_REGION(bytes.data(), bytes.size());
}

#else

inline constexpr bool kIsGuarded = false;
inline void forbid(std::span<std::byte> /*bytes*/) {}
inline void allow(std::span<std::byte> /*bytes*/) {}

#endif

}  // namespace tensorport::cpu
