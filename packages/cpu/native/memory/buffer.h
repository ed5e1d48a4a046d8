#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "memory/block.h"
#include "memory/cache.h"

namespace tensorport {
class HeldLease;
}

namespace tensorport::cpu {

/// The bytes of one tensor, with no type. JavaScript, runs and leases share it, and the last of
/// them frees it, on any thread. Only whoever fills it, and a run that it is donated to, may write.
class Buffer {
 public:
  explicit Buffer(Block block) : block_(std::move(block)), bytes_(block_.bytes()) {}

  /// Borrows `bytes`, which `lender` keeps.
  Buffer(std::shared_ptr<const HeldLease> lender, std::span<const std::byte> bytes)
      : lender_(std::move(lender)), bytes_(const_cast<std::byte*>(bytes.data()), bytes.size()) {}

  /// Lies in a cache, which may move, and so has no `bytes`.
  explicit Buffer(std::shared_ptr<const Prefix> prefix) : prefix_(std::move(prefix)) {}

  Buffer(std::shared_ptr<const Prefix> prefix, std::shared_ptr<const Room> room)
      : prefix_(std::move(prefix)), room_(std::move(room)), bytes_(room_->bytes()) {}

  /// The same tensor with `bytes` that stay where they are. In a cache, they are all of its room's.
  static std::shared_ptr<Buffer> pin(const std::shared_ptr<Buffer>& buffer);

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

  /// What the tensor takes when it is dense.
  [[nodiscard]] size_t byteLength() const;

  /// Fills `target` from a range of those dense bytes, as one slice of a copy of `wholeLength`.
  void read(size_t byteOffset, std::span<std::byte> target, size_t wholeLength) const;

  /// Null unless it lies in a cache.
  [[nodiscard]] const Prefix* prefix() const { return prefix_.get(); }
  /// Null unless it is pinned too.
  [[nodiscard]] const Room* room() const { return room_.get(); }

  /// Null unless the bytes are borrowed, in which case nothing may write to them.
  [[nodiscard]] const HeldLease* lender() const { return lender_.get(); }

  /// Whether a run gave it. Only JavaScript's thread may touch this.
  bool isComputed = false;
  /// The handle by which it was last donated, or 0. The same holds for this.
  uint32_t donatedHandle = 0;

 private:
  Block block_;
  std::shared_ptr<const HeldLease> lender_;
  std::shared_ptr<const Prefix> prefix_;
  std::shared_ptr<const Room> room_;
  std::span<std::byte> bytes_;
};

using Buffers = std::vector<std::shared_ptr<Buffer>>;

}  // namespace tensorport::cpu
