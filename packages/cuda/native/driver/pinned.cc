#include "pinned.h"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "tensorport/disposal.h"

namespace tensorport::cuda {
namespace {

size_t pageBytes() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

size_t wholePages(size_t byteLength) { return ((byteLength / pageBytes()) + 1) * pageBytes(); }

}  // namespace

Pages::Pages(size_t byteLength)
    : byteLength_(byteLength), memory_(wholePages(byteLength) + pageBytes()) {
  const size_t skipped = -reinterpret_cast<uintptr_t>(memory_.bytes().data()) % pageBytes();
  whole_ = memory_.bytes().subspan(skipped, wholePages(byteLength));
}

Pinned::Pinned(std::shared_ptr<Context> context, size_t byteLength) : context_(std::move(context)) {
  void* data = nullptr;
  context_->enter().cuMemHostAlloc(&data, byteLength, 0);
  bytes_ = {static_cast<std::byte*>(data), byteLength};
}

Pinned::Pinned(std::shared_ptr<Context> context, std::shared_ptr<Pages> pages)
    : context_(std::move(context)), pages_(std::move(pages)), bytes_(pages_->bytes()) {
  context_->enter().cuMemHostRegister(bytes_.data(), pages_->whole().size(), 0);
}

Pinned::~Pinned() {
  usage_.drain();
  const Library& driver = context_->enter();
  if (pages_) {
    driver.cuMemHostUnregister.unchecked(bytes_.data());
  } else {
    driver.cuMemFreeHost.unchecked(bytes_.data());
  }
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
