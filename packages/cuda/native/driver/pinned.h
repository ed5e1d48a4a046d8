#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <span>

#include "stream.h"

namespace tensorport::cuda {

/// Page-locked host memory. Its destructor waits, so it must run on the disposal lane.
class Pinned {
 public:
  Pinned(std::shared_ptr<Context> context, size_t byteLength);
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned();

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
  [[nodiscard]] const std::shared_ptr<Context>& context() const { return context_; }
  [[nodiscard]] Usage& usage() { return usage_; }

 private:
  std::shared_ptr<Context> context_;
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
