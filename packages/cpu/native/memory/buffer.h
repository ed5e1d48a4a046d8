#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "memory/block.h"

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

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
  [[nodiscard]] size_t byteLength() const { return bytes_.size(); }

  /// Null unless the bytes are borrowed, in which case nothing may write to them.
  [[nodiscard]] const HeldLease* lender() const { return lender_.get(); }

 private:
  Block block_;
  std::shared_ptr<const HeldLease> lender_;
  std::span<std::byte> bytes_;
};

using Buffers = std::vector<std::shared_ptr<Buffer>>;

}  // namespace tensorport::cpu
