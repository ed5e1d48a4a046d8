#pragma once

#ifdef __linux__
#include <malloc.h>
#endif

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

#include "tensorport/error.h"

namespace tensorport {

/// How much host memory the process can have, which `loadAddon` sets. A system that overcommits,
/// or a container, grants a larger block and then kills the process that fills it.
inline std::atomic<size_t> memoryLimit = SIZE_MAX;

/// glibc keeps freed blocks of up to 32 MiB in each thread's arena, which can come to several times
/// what is in use. From this call on, the whole process gives large blocks back as they are freed.
inline void returnFreedBlocks() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
}

inline bool fitsInMemory(size_t byteLength) {
  return byteLength < memoryLimit.load(std::memory_order_relaxed);
}

/// Throws `OUT_OF_MEMORY` unless `byteLength` is within the limit. `subject` says what needs them.
inline void checkFitsInMemory(const char* subject, size_t byteLength) {
  if (!fitsInMemory(byteLength)) {
    throw Error(kOutOfMemory, std::string(subject) + " needs " + std::to_string(byteLength) +
                                  " bytes, but this process can have " +
                                  std::to_string(memoryLimit) + ".");
  }
}

}  // namespace tensorport
