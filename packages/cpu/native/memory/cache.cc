#include "memory/cache.h"

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "tensorport/disposal.h"
#include "tensorport/memory_limit.h"

namespace tensorport::cpu {
namespace {

/// From here on a room has pages of its own. Its spare rows then cost nothing until they are
/// written, and the rooms that a cache outgrows leave no holes in the heap.
constexpr size_t kLeastMappedRoom = size_t{64} << 10;

int64_t nextCacheId() {
  static std::atomic<int64_t> last = 0;
  return ++last;
}

}  // namespace

Room::Room(int64_t rows, size_t byteLength) : capacity(rows) {
  checkFitsInMemory("a cache", byteLength);
  block_ =
      byteLength < kLeastMappedRoom ? Block::toFill(byteLength) : Block::toGrowInto(byteLength);
}

Room::~Room() {
  if (block_.bytes().size() < kSlowFreeBytes) {
    return;
  }
  try {
    disposeLater(std::make_unique<Block>(std::move(block_)));
  } catch (...) {  // NOLINT(bugprone-empty-catch): with no memory for that, it is freed here.
  }
}

Cache::Cache(const View& first, size_t growing)
    : id(nextCacheId()),
      axis(growing),
      bands(productOf(std::span(first.shape).first(growing))),
      rowBytes(productOf(std::span(first.shape).subspan(growing + 1)) * widthOf(first.dtype)) {}

std::shared_ptr<const Room> Cache::room() const {
  const std::lock_guard lock(mutex_);
  return room_;
}

void Cache::moveTo(std::shared_ptr<const Room> room) {
  const std::lock_guard lock(mutex_);
  room_.swap(room);
}

bool Cache::isLongest(int64_t length) const {
  const std::lock_guard lock(mutex_);
  return lengths_.upper_bound(length) == lengths_.end();
}

bool Cache::tryAdd(int64_t from, int64_t length) {
  const std::lock_guard lock(mutex_);
  return lengths_.upper_bound(from) == lengths_.end() && lengths_.insert(length).second;
}

void Cache::remove(int64_t length) noexcept {
  const std::lock_guard lock(mutex_);
  lengths_.erase(length);
}

Dims stridesInRoom(Dims shape, size_t axis, int64_t capacity) {
  shape[axis] = capacity;
  return denseStrides(shape);
}

}  // namespace tensorport::cpu
