#include "transfers.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "tensorport/host_memory.h"

namespace tensorport::cuda {
namespace {

constexpr size_t kChunkBytes = ChunkPool::kLargeBytes;

/// The part of `whole` from `start` on that fits in a chunk.
Region chunkOf(const Region& whole, size_t start) {
  return whole.slice(start, std::min(kChunkBytes, whole.byteLength - start));
}

std::shared_ptr<Chunk> fetch(const StreamPtr& stream, const Region& part) {
  auto chunk = part.block->device().chunks().take(part.byteLength);
  copyToPinned(stream, part, chunk->memory, 0);
  chunk->copied.record(stream->handle());
  return chunk;
}

}  // namespace

void zero(const StreamPtr& stream, const Region& target) {
  if (target.byteLength == 0) {
    return;
  }
  Step step(stream);
  step.writes(target.block->usage());
  step.driver().cuMemsetD8Async(target.pointer(), 0, target.byteLength, stream->handle());
}

void copy(const StreamPtr& stream, const Region& source, const Region& target) {
  if (target.byteLength == 0) {
    return;
  }
  Step step(stream);
  step.reads(source.block->usage());
  step.writes(target.block->usage());
  step.driver().cuMemcpyDtoDAsync(target.pointer(), source.pointer(), target.byteLength,
                                  stream->handle());
}

void copyFromPinned(const StreamPtr& stream, Pinned& source, size_t byteOffset,
                    const Region& target) {
  checkRange(byteOffset, target.byteLength, source.bytes().size());
  if (target.byteLength == 0) {
    return;
  }
  Step step(stream);
  step.reads(source.usage());
  step.writes(target.block->usage());
  step.driver().cuMemcpyHtoDAsync(target.pointer(), source.bytes().data() + byteOffset,
                                  target.byteLength, stream->handle());
}

void copyToPinned(const StreamPtr& stream, const Region& source, Pinned& target,
                  size_t byteOffset) {
  checkRange(byteOffset, source.byteLength, target.bytes().size());
  if (source.byteLength == 0) {
    return;
  }
  Step step(stream);
  step.reads(source.block->usage());
  step.writes(target.usage());
  step.driver().cuMemcpyDtoHAsync(target.bytes().data() + byteOffset, source.pointer(),
                                  source.byteLength, stream->handle());
}

void upload(const StreamPtr& stream, std::span<const std::byte> source, const Region& target) {
  ChunkPool& pool = target.block->device().chunks();
  for (size_t start = 0; start < target.byteLength; start += kChunkBytes) {
    const Region part = chunkOf(target, start);
    auto chunk = pool.take(part.byteLength);
    HostMemory::copyBytes(source.subspan(start, part.byteLength), chunk->memory.bytes());
    copyFromPinned(stream, chunk->memory, 0, part);
    chunk->copied.record(stream->handle());
    pool.giveBack(std::move(chunk));
  }
}

void uploadAndWait(const StreamPtr& stream, std::span<const std::byte> source,
                   const Region& target) {
  // The host fills one chunk while the device takes the one before.
  std::optional<Fence> previous;
  for (size_t start = 0; start < target.byteLength; start += kChunkBytes) {
    upload(stream, source.subspan(start), chunkOf(target, start));
    if (previous) {
      previous->wait();
    }
    previous.emplace(stream);
  }
  Fence(stream).wait();
}

void download(const StreamPtr& stream, const Region& source, std::span<std::byte> target) {
  // The device fills one chunk while the host empties the one before.
  std::shared_ptr<Chunk> next;
  for (size_t start = 0; start < source.byteLength; start += kChunkBytes) {
    const Region part = chunkOf(source, start);
    auto chunk = next ? std::exchange(next, nullptr) : fetch(stream, part);
    if (start + kChunkBytes < source.byteLength) {
      next = fetch(stream, chunkOf(source, start + kChunkBytes));
    }
    chunk->copied.synchronize();
    HostMemory::copyBytes(chunk->memory.bytes().first(part.byteLength), target.subspan(start));
    source.block->device().chunks().giveBack(std::move(chunk));
  }
  Fence(stream).wait();
}

}  // namespace tensorport::cuda
