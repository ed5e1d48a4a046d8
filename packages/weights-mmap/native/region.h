#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "tensorport/held_lease.h"
#include "tensorport/host_memory.h"

namespace tensorport::weights {

/// Host memory, with a share of whatever owns it: a mapping, a copy or a lease. Any thread may hold
/// one.
struct Region {
  std::shared_ptr<const void> owner;
  std::span<std::byte> bytes;

  static Region owning(HostMemory memory) {
    auto owned = std::make_shared<HostMemory>(std::move(memory));
    const std::span<std::byte> bytes = owned->bytes();
    return {.owner = std::move(owned), .bytes = bytes};
  }

  [[nodiscard]] Region slice(size_t byteOffset, size_t byteLength) const {
    checkRange(byteOffset, byteLength, bytes.size());
    return {.owner = owner, .bytes = bytes.subspan(byteOffset, byteLength)};
  }

  [[nodiscard]] HeldLease lend() const { return {owner, bytes}; }
};

}  // namespace tensorport::weights
