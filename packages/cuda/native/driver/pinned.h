#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <span>

#include "stream.h"
#include "tensorport/host_memory.h"

namespace tensorport::cuda {

/// Zeros in pages that hold nothing else, since the driver locks whole pages. Any thread may free
/// it.
class Pages {
 public:
  explicit Pages(size_t byteLength);

  [[nodiscard]] std::span<std::byte> bytes() const { return whole_.first(byteLength_); }
  /// At least one page.
  [[nodiscard]] std::span<std::byte> whole() const { return whole_; }

 private:
  size_t byteLength_;
  HostMemory memory_;
  std::span<std::byte> whole_;
};

/// Page-locked host memory. Its destructor waits, so it must run on the disposal lane.
class Pinned {
 public:
  /// Memory of the driver's, which ends with this.
  Pinned(std::shared_ptr<Context> context, size_t byteLength);
  /// Locks memory of ours, which its other owners may go on using afterwards.
  Pinned(std::shared_ptr<Context> context, std::shared_ptr<Pages> pages);
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned();

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
  [[nodiscard]] const std::shared_ptr<Context>& context() const { return context_; }
  /// Null for the driver's memory.
  [[nodiscard]] const std::shared_ptr<Pages>& pages() const { return pages_; }
  [[nodiscard]] Usage& usage() { return usage_; }

 private:
  std::shared_ptr<Context> context_;
  std::shared_ptr<Pages> pages_;
  std::span<std::byte> bytes_;
  Usage usage_;
};

/// Pinned memory for one copy at a time, with the event that ends that copy.
struct Chunk {
  Chunk(const std::shared_ptr<Context>& context, size_t byteLength)
      : memory(context, byteLength), copied(context) {}

  Pinned memory;
  Event copied;
};

/// Keeps chunks between transfers, because pinning costs more than copying. Any thread may use it.
class ChunkPool {
 public:
  static constexpr size_t kLargeBytes = size_t{2} << 20;

  explicit ChunkPool(std::shared_ptr<Context> context) : context_(std::move(context)) {}

  /// An idle chunk of at least `byteLength`, which is at most `kLargeBytes`.
  std::shared_ptr<Chunk> take(size_t byteLength);
  /// Its copy may still be running.
  void giveBack(std::shared_ptr<Chunk> chunk);

 private:
  static constexpr size_t kSmallBytes = size_t{64} << 10;
  static constexpr size_t kKeptOfEachSize = 32;

  std::list<std::shared_ptr<Chunk>>& shelf(size_t byteLength) {
    return byteLength <= kSmallBytes ? small_ : large_;
  }

  std::shared_ptr<Context> context_;
  std::mutex mutex_;
  std::list<std::shared_ptr<Chunk>> small_;
  std::list<std::shared_ptr<Chunk>> large_;
};

}  // namespace tensorport::cuda
