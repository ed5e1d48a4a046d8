#pragma once

// All that differs between operating systems and between processors.

#include <cstddef>
#include <span>
#include <vector>

namespace tensorport::cpu {

/// Zeroed pages for each length, which take no memory until they are touched. They lie side by side
/// where the system allows it, so that they share huge pages from `hugeFrom` bytes on. It is empty
/// if the system refuses.
std::vector<std::span<std::byte>> mapPages(std::span<const size_t> byteLengths, size_t hugeFrom);

/// Gives back one of the spans of `mapPages`.
void unmapPages(std::span<std::byte> pages) noexcept;

/// Tells the processor that this thread spins.
void relax() noexcept;

/// Hints that these bytes will soon be read.
void fetchAhead(std::span<const std::byte> bytes) noexcept;

}  // namespace tensorport::cpu
