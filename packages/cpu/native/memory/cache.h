#pragma once

// Memory for a tensor that grows along one axis from run to run, as a decoder's cache does. Each
// tensor in it is a prefix of that axis. Only the longest can be extended, since no other tensor
// sees the rows after it.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <set>

#include "memory/block.h"
#include "steps/view.h"

namespace tensorport::cpu {

/// The bytes of a cache, as a dense array whose growing axis has `capacity` rows. The cache shares
/// it with the runs and reads that have pinned it, and the last of them frees it, on any thread.
class Room {
 public:
  Room(int64_t rows, size_t byteLength);
  Room(const Room&) = delete;
  Room& operator=(const Room&) = delete;
  ~Room();

  [[nodiscard]] std::span<std::byte> bytes() const { return block_.bytes(); }

  const int64_t capacity;

 private:
  Block block_;
};

/// The tensors that extend one another. They share it, and any thread may use it. When it moves to
/// a larger room they all move along, so a tensor that the app has forgotten keeps no memory.
class Cache {
 public:
  /// For tensors like `first` but for the size of `growing`.
  Cache(const View& first, size_t growing);

  /// Null until the first tensor has been written.
  [[nodiscard]] std::shared_ptr<const Room> room() const;

  /// `room` must hold every tensor's rows.
  void moveTo(std::shared_ptr<const Room> room);

  [[nodiscard]] bool isLongest(int64_t length) const;

  /// Adds a tensor of `length` rows, unless there is one that is longer than `from`.
  bool tryAdd(int64_t from, int64_t length);
  void remove(int64_t length) noexcept;

  /// No other cache of the process has it.
  const int64_t id;
  const size_t axis;
  /// The product of the sizes before the axis. The rows of each band lie side by side.
  const int64_t bands;
  const int64_t rowBytes;
  /// The handle by which V8 counts the room. Only JavaScript's thread may touch it.
  uint32_t countedHandle = 0;

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Room> room_;
  std::set<int64_t> lengths_;
};

/// One tensor's hold on the first rows of a cache, which nothing writes to while it lasts. Buffers
/// share it, and the last of them ends it, on any thread.
class Prefix {
 public:
  /// Takes over a length that was added to `whole`.
  Prefix(std::shared_ptr<Cache> whole, int64_t rows) : cache(std::move(whole)), length(rows) {}
  Prefix(const Prefix&) = delete;
  Prefix& operator=(const Prefix&) = delete;
  ~Prefix() { cache->remove(length); }

  [[nodiscard]] size_t bandBytes() const { return static_cast<size_t>(length * cache->rowBytes); }

  const std::shared_ptr<Cache> cache;
  const int64_t length;
};

/// The strides of a tensor of `shape` in a room.
Dims stridesInRoom(Dims shape, size_t axis, int64_t capacity);

}  // namespace tensorport::cpu
