#include "system.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tensorport/host_memory.h"

namespace tensorport::cpu {

#ifdef _WIN32

std::vector<std::span<std::byte>> mapPages(std::span<const size_t> byteLengths,
                                           size_t /*hugeFrom*/) {
  std::vector<std::span<std::byte>> spans;
  spans.reserve(byteLengths.size());
  for (const size_t length : byteLengths) {
    void* start = VirtualAlloc(nullptr, length, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (start == nullptr) {
      for (const std::span<std::byte> pages : spans) {
        unmapPages(pages);
      }
      return {};
    }
    spans.emplace_back(static_cast<std::byte*>(start), length);
  }
  return spans;
}

void unmapPages(std::span<std::byte> pages) noexcept { VirtualFree(pages.data(), 0, MEM_RELEASE); }

void relax() noexcept { YieldProcessor(); }

#else

namespace {

size_t inWholePages(size_t byteLength) {
  static const auto pageBytes = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return (byteLength + pageBytes - 1) / pageBytes * pageBytes;
}

/// A mapping that starts where a huge page does, or null.
std::byte* mapAligned(size_t byteLength) {
  void* mapped = mmap(nullptr, byteLength + kHugePageBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) {
    return nullptr;
  }
  const size_t before = -reinterpret_cast<uintptr_t>(mapped) % kHugePageBytes;
  std::byte* start = static_cast<std::byte*>(mapped) + before;
  unmapPages({start - before, before});
  unmapPages({start + byteLength, kHugePageBytes - before});
  return start;
}

}  // namespace

std::vector<std::span<std::byte>> mapPages(std::span<const size_t> byteLengths, size_t hugeFrom) {
  std::vector<std::span<std::byte>> spans;
  spans.reserve(byteLengths.size());
  size_t total = 0;
  for (const size_t length : byteLengths) {
    total += inWholePages(length);
  }
  std::byte* next = mapAligned(total);
  if (next == nullptr) {
    return spans;
  }
  if (total > hugeFrom) {
    preferHugePages({next + hugeFrom, total - hugeFrom});
  }
  for (const size_t length : byteLengths) {
    spans.emplace_back(next, length);
    next += inWholePages(length);
  }
  return spans;
}

void unmapPages(std::span<std::byte> pages) noexcept {
  if (!pages.empty()) {
    munmap(pages.data(), inWholePages(pages.size()));
  }
}

void relax() noexcept {
#ifdef __x86_64__
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  // `yield` takes no time on most cores.
  __asm__ volatile("isb");
#endif
}

#endif

void fetchAhead([[maybe_unused]] std::span<const std::byte> bytes) noexcept {
#ifdef __GNUC__
  constexpr size_t kLineBytes = 64;
  for (size_t at = 0; at < bytes.size(); at += kLineBytes) {
    __builtin_prefetch(&bytes[at]);
  }
#endif
}

}  // namespace tensorport::cpu
