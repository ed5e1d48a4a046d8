#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include "api.h"
#include "array_type.h"
#include "client.h"
#include "tensorport/held_lease.h"
#include "tensorport/host_memory.h"

namespace tensorport::pjrt {

/// A dense, row-major array on one device. It is shared with the runs, downloads and leases that
/// use it; the last owner frees it, on any thread.
class Buffer : public std::enable_shared_from_this<Buffer> {
 public:
  /// A plugin may fill a buffer on a thread of its own. It orders its runs after that, but the host
  /// must wait before it reads in place.
  enum class Fill : uint8_t { kPending, kDone };

  /// `lease` is the memory that `handle` lies in, if that is not its own.
  Buffer(std::shared_ptr<Client> client, Owned<PJRT_Buffer> handle, Fill fill,
         const std::optional<HeldLease>& lease = std::nullopt);

  /// Has finished with `bytes` when it returns.
  static std::shared_ptr<Buffer> copyOf(const std::shared_ptr<Client>& client, size_t device,
                                        const ArrayType& type, std::span<const std::byte> bytes);

  /// A buffer that lies in the lent memory, or null if the plugin cannot use that in place.
  static std::shared_ptr<Buffer> borrow(const std::shared_ptr<Client>& client, size_t device,
                                        const ArrayType& type, const HeldLease& lease);

  [[nodiscard]] Client& client() const { return *client_; }
  [[nodiscard]] PJRT_Buffer* handle() const { return handle_.get(); }
  [[nodiscard]] size_t byteLength() const { return byteLength_; }
  [[nodiscard]] bool isBorrowed() const { return lease_.has_value(); }

  /// Fills `target` with the bytes from `byteOffset` on. It blocks, and only the calling thread
  /// touches `target`, which may therefore be JavaScript's.
  void read(size_t byteOffset, std::span<std::byte> target);

  /// Copies a range into new memory. It blocks.
  [[nodiscard]] HostMemory download(size_t byteOffset, size_t byteLength);

  /// These copy with no help from the host where the plugin can. They block.
  [[nodiscard]] std::shared_ptr<Buffer> copyToDevice(size_t device) const;
  [[nodiscard]] std::shared_ptr<Buffer> copyToMemory(int memoryId) const;

  [[nodiscard]] int memoryId() const;

  /// Lends the buffer's memory, if the host can read it as it lies.
  [[nodiscard]] std::optional<HeldLease> lend() const;

 private:
  [[nodiscard]] bool isReadableInPlace() const;
  [[nodiscard]] std::span<std::byte> memory() const;
  [[nodiscard]] std::shared_ptr<Buffer> adoptCopy(PJRT_Buffer* copy) const;
  void copyToHost(std::span<std::byte> target) const;
  void readThroughCopy(size_t byteOffset, std::span<std::byte> target);

  // These two are declared first, so that they outlive handle_.
  std::shared_ptr<Client> client_;
  std::optional<HeldLease> lease_;
  Owned<PJRT_Buffer> handle_;
  ArrayType type_;
  size_t byteLength_;
  mutable std::atomic<Fill> fill_;
  std::mutex hostCopyMutex_;
  std::optional<HostMemory> hostCopy_;
};

}  // namespace tensorport::pjrt
