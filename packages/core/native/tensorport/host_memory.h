#pragma once

#ifdef __linux__
#include <sys/mman.h>
#endif

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <span>
#include <string>

#include "tensorport/error.h"
#include "tensorport/memory_limit.h"

namespace tensorport {

inline constexpr size_t kHugePageBytes = size_t{2} << 20;

/// Asks for huge pages under memory that has not been touched yet. Faulting small pages in takes
/// several times as long as filling them.
inline void preferHugePages([[maybe_unused]] std::span<std::byte> bytes) {
#ifdef __linux__
  void* start = bytes.data();
  size_t space = bytes.size();
  if (std::align(kHugePageBytes, kHugePageBytes, start, space) != nullptr) {
    madvise(start, space - (space % kHugePageBytes), MADV_HUGEPAGE);
  }
#endif
}

/// Native bytes that start as zeros, aligned so that a runtime can use them in place. Unlike
/// JavaScript's memory they may go to any thread, one at a time.
class HostMemory {
 public:
  static constexpr size_t kAlignment = 64;

  /// It aligns by hand because only `calloc` leaves the zeroing of large blocks to the system,
  /// which does it as each page is first touched.
  explicit HostMemory(size_t byteLength) {
    checkFitsInMemory("an allocation", byteLength);
    block_.reset(std::calloc(byteLength + kAlignment, 1));
    if (!block_ || byteLength > SIZE_MAX - kAlignment) {
      throw Error(kOutOfMemory, "no memory for " + std::to_string(byteLength) + " bytes.");
    }
    void* start = block_.get();
    size_t space = byteLength + kAlignment;
    bytes_ = {static_cast<std::byte*>(std::align(kAlignment, byteLength, start, space)),
              byteLength};
    preferHugePages(bytes_);
  }

  static HostMemory copyOf(std::span<const std::byte> source) {
    HostMemory copy(source.size());
    copyBytes(source, copy.bytes());
    return copy;
  }

  static bool isAligned(const void* address) {
    return reinterpret_cast<uintptr_t>(address) % kAlignment == 0;
  }

  /// Copies all of `source` to the start of `target`, which must be at least as long.
  static void copyBytes(std::span<const std::byte> source, std::span<std::byte> target) {
    if (!source.empty()) {
      std::memcpy(target.data(), source.data(), source.size());
    }
  }

  /// Like `copyBytes`, for one slice of `wholeLength` bytes. `memcpy` bypasses the caches for a
  /// copy that overflows them, which is a third faster, but it cannot tell that from a slice.
  static void copySlice(std::span<const std::byte> source, std::span<std::byte> target,
                        [[maybe_unused]] size_t wholeLength) {
    size_t done = 0;
#ifdef __SSE2__
    constexpr size_t kLargerThanCaches = size_t{32} << 20;
    constexpr size_t kMinSlice = size_t{256} << 10;
    if (wholeLength >= kLargerThanCaches && source.size() >= kMinSlice) {
      done = -reinterpret_cast<uintptr_t>(target.data()) % kAlignment;
      copyBytes(source.first(done), target);
      for (; done + sizeof(__m128i) <= source.size(); done += sizeof(__m128i)) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(&target[done]),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(&source[done])));
      }
      _mm_sfence();
    }
#endif
    copyBytes(source.subspan(done), target.subspan(done));
  }

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  std::unique_ptr<void, Free> block_;
  std::span<std::byte> bytes_;
};

/// Throws unless `byteLength` bytes from `byteOffset` on lie within `total`.
inline void checkRange(size_t byteOffset, size_t byteLength, size_t total) {
  if (byteOffset > total || byteLength > total - byteOffset) {
    throw Error(kInvalidArgument, std::to_string(byteLength) + " bytes from offset " +
                                      std::to_string(byteOffset) + " pass the end of " +
                                      std::to_string(total) + " bytes.");
  }
}

}  // namespace tensorport
