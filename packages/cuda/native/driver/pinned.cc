#include "pinned.h"

#include <algorithm>
#include <utility>

#include "tensorport/disposal.h"
#include "tensorport/memory_limit.h"

namespace tensorport::cuda {

Pinned::Pinned(std::shared_ptr<Context> context, size_t byteLength) : context_(std::move(context)) {
  checkFitsInMemory("a pinned array", byteLength);
  void* data = nullptr;
  context_->enter().cuMemHostAlloc(&data, std::max<size_t>(byteLength, 1), 0);
  bytes_ = {static_cast<std::byte*>(data), byteLength};
}

Pinned::~Pinned() {
  usage_.drain();
  context_->enter().cuMemFreeHost.unchecked(bytes_.data());
}

std::shared_ptr<Chunk> ChunkPool::take(size_t byteLength) {
  {
    const std::lock_guard lock(mutex_);
    auto& chunks = shelf(byteLength);
    const auto idle =
        std::ranges::find_if(chunks, [](const auto& chunk) { return chunk->copied.hasPassed(); });
    if (idle != chunks.end()) {
      auto chunk = std::move(*idle);
      chunks.erase(idle);
      // Its copy is over, so the next one need not wait for that stream's later work.
      chunk->memory.usage() = {};
      return chunk;
    }
  }
  return makeDisposedLater<Chunk>(context_, byteLength <= kSmallBytes ? kSmallBytes : kLargeBytes);
}

void ChunkPool::giveBack(std::shared_ptr<Chunk> chunk) {
  const std::lock_guard lock(mutex_);
  auto& chunks = shelf(chunk->memory.bytes().size());
  if (chunks.size() < kKeptOfEachSize) {
    chunks.push_back(std::move(chunk));
  }
}

}  // namespace tensorport::cuda
