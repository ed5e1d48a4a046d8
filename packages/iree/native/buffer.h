#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include "api.h"
#include "array_type.h"
#include "client.h"
#include "tensorport/held_lease.h"
#include "tensorport/host_memory.h"

namespace tensorport::iree {

/// A dense, row-major array on a client's device. Shared with runs in flight; the last owner frees
/// it, on any thread. A method that uses its contents blocks until the device is done.
class Buffer {
 public:
  using Shared = std::shared_ptr<Buffer>;

  /// `isExclusive` says that nothing else sees the memory, so that a run may overwrite it.
  Buffer(std::shared_ptr<Client> client, ArrayType type, Owned<iree_hal_buffer_t> memory,
         bool isExclusive);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { client_->attachThread(); }

  static Shared copyOf(const std::shared_ptr<Client>& client, const ArrayType& type,
                       std::span<const std::byte> bytes);

  /// Like `copyOf`, but never waits for the device, which may be busy. The first use does.
  static Shared stage(const std::shared_ptr<Client>& client, const ArrayType& type,
                      std::span<const std::byte> bytes);

  /// Null if the device cannot use the memory where it is.
  static Shared borrow(const std::shared_ptr<Client>& client, const ArrayType& type,
                       const HeldLease& lease);

  [[nodiscard]] Client& client() const { return *client_; }
  [[nodiscard]] const ArrayType& type() const { return type_; }
  [[nodiscard]] size_t byteLength() const { return byteLength_; }
  [[nodiscard]] bool isExclusive() const { return isExclusive_; }

  void read(size_t byteOffset, std::span<std::byte> target) const;
  [[nodiscard]] HostMemory download(size_t byteOffset, size_t byteLength) const;

  /// Only for a client that has host memory.
  [[nodiscard]] std::span<std::byte> hostBytes() const;

  /// New memory with the same contents. In host memory, zeros follow them up to `room` bytes.
  [[nodiscard]] Owned<iree_hal_buffer_t> copy(size_t room = 0) const;

  /// Another reference to the memory.
  [[nodiscard]] Owned<iree_hal_buffer_t> share() const;

  /// Gives the memory up. Nothing but destruction may follow.
  [[nodiscard]] Owned<iree_hal_buffer_t> take();

 private:
  /// The memory, with any staged contents in it.
  [[nodiscard]] iree_hal_buffer_t* filled() const;

  std::shared_ptr<Client> client_;  // Declared first, so it outlives memory_.
  ArrayType type_;
  size_t byteLength_;
  Owned<iree_hal_buffer_t> memory_;
  bool isExclusive_;
  mutable std::mutex mutex_;
  mutable std::optional<HostMemory> staged_;
};

}  // namespace tensorport::iree
