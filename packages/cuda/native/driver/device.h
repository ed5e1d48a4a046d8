#pragma once

#include <cstddef>
#include <memory>
#include <mutex>

#include "pinned.h"
#include "stream.h"

namespace tensorport::cuda {

/// A GPU with its pools. All clients in the process share it, and any thread may use it.
class Device {
 public:
  static std::shared_ptr<Device> open(const Library& library, int ordinal);

  Device(const Library& library, int ordinal);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  struct MemoryInfo {
    size_t free;
    size_t total;
  };
  [[nodiscard]] MemoryInfo memoryInfo() const;

  [[nodiscard]] const std::shared_ptr<Context>& context() const { return context_; }
  [[nodiscard]] ChunkPool& chunks() { return chunks_; }

  /// Memory that `stream`'s later work may use. It never waits for the device.
  [[nodiscard]] CUdeviceptr allocate(size_t byteLength, const Stream& stream);

  /// Frees `pointer` after the work in `usage`, and holds up no other work for it.
  void free(CUdeviceptr pointer, Usage& usage);

 private:
  /// Whether the pool may make a stream wait for another, to reuse what that one frees.
  void allowWaits(bool isAllowed) const;

  std::shared_ptr<Context> context_;
  ChunkPool chunks_;
  /// Has only frees, which never wait.
  std::shared_ptr<Stream> prompt_;
  /// Has only frees, each of which waits for several streams.
  std::shared_ptr<Stream> patient_;
  CUmemoryPool pool_ = nullptr;
  /// Held while waits are allowed.
  std::mutex retrying_;
};

/// An allocation, made and freed in stream order. Its last owner frees it, and never waits.
class Block {
 public:
  Block(std::shared_ptr<Device> device, const std::shared_ptr<Stream>& stream, size_t byteLength);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block();

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] CUdeviceptr pointer() const { return pointer_; }
  [[nodiscard]] Usage& usage() { return usage_; }

 private:
  std::shared_ptr<Device> device_;
  CUdeviceptr pointer_ = 0;
  Usage usage_;
};

/// Part of a block, which it keeps.
struct Region {
  std::shared_ptr<Block> block;
  size_t byteOffset;
  size_t byteLength;

  [[nodiscard]] CUdeviceptr pointer() const { return block->pointer() + byteOffset; }
  [[nodiscard]] Region slice(size_t from, size_t length) const;
};

}  // namespace tensorport::cuda
