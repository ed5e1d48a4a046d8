#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace tensorport::cpu {

/// Owns bytes that are aligned to `kAlignment`. Any thread may destroy it. Whatever makes one
/// throws `OUT_OF_MEMORY` if the process cannot have that much.
class Block {
 public:
  static constexpr size_t kAlignment = 64;

  Block() = default;
  Block(Block&& other) noexcept { *this = std::move(other); }
  Block& operator=(Block&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(isMapped_, other.isMapped_);
    return *this;
  }
  ~Block();

  /// Its contents may be any.
  static Block toFill(size_t byteLength);

  /// The same for several. Those that are large share huge pages, but each is freed by itself.
  static std::vector<Block> toFillEach(std::span<const size_t> byteLengths);

  static Block ofZeros(size_t byteLength);

  /// For memory of which only the start may ever be touched. The rest then costs nothing.
  static Block toGrowInto(size_t byteLength);

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

  /// Whether it has pages of its own, which the system clears when they are first touched.
  [[nodiscard]] bool isMapped() const { return isMapped_; }

 private:
  Block(std::span<std::byte> bytes, bool isMapped) : bytes_(bytes), isMapped_(isMapped) {}

  static Block fromHeap(size_t byteLength);
  static Block fromPages(size_t byteLength, size_t hugeFrom);

  std::span<std::byte> bytes_;
  bool isMapped_ = false;
};

}  // namespace tensorport::cpu
