#include "memory/block.h"

#include <algorithm>
#include <cstddef>
#include <new>
#include <span>
#include <string>
#include <vector>

#include "memory/guard.h"
#include "system.h"
#include "tensorport/error.h"
#include "tensorport/host_memory.h"
#include "tensorport/memory_limit.h"

namespace tensorport::cpu {
namespace {

/// A smaller block would waste too much of its last page.
constexpr size_t kLeastSharingBytes = size_t{64} << 10;

/// Below a huge page the heap is quicker, since it reuses pages that it has touched.
bool isWorthMapping(size_t byteLength) { return byteLength >= kHugePageBytes && !kIsGuarded; }

[[noreturn]] void refuseMemory(size_t byteLength) {
  throw Error(kOutOfMemory, "no memory for " + std::to_string(byteLength) + " bytes.");
}

}  // namespace

Block::~Block() {
  if (isMapped_) {
    unmapPages(bytes_);
  } else {
    ::operator delete(bytes_.data(), std::align_val_t{kAlignment});
  }
}

Block Block::toFill(size_t byteLength) {
  checkFitsInMemory("an allocation", byteLength);
  return isWorthMapping(byteLength) ? fromPages(byteLength, 0) : fromHeap(byteLength);
}

std::vector<Block> Block::toFillEach(std::span<const size_t> byteLengths) {
  std::vector<size_t> large;
  size_t largeBytes = 0;
  for (const size_t length : byteLengths) {
    if (length >= kLeastSharingBytes) {
      large.push_back(length);
      checkFitsInMemory("a run", largeBytes += length);
    }
  }
  std::vector<Block> blocks(byteLengths.size());
  if (isWorthMapping(largeBytes)) {
    const auto mapped = mapPages(large, 0);
    for (size_t at = 0, next = 0; next < mapped.size(); ++at) {
      if (byteLengths[at] >= kLeastSharingBytes) {
        blocks[at] = Block(mapped[next++], true);
      }
    }
  }
  for (size_t at = 0; at < blocks.size(); ++at) {
    if (!blocks[at].isMapped_) {
      blocks[at] = toFill(byteLengths[at]);
    }
  }
  return blocks;
}

Block Block::ofZeros(size_t byteLength) {
  Block block = toFill(byteLength);
  if (!block.isMapped_) {
    std::fill(block.bytes_.begin(), block.bytes_.end(), std::byte{0});
  }
  return block;
}

Block Block::toGrowInto(size_t byteLength) {
  return kIsGuarded ? fromHeap(byteLength) : fromPages(byteLength, kHugePageBytes);
}

Block Block::fromHeap(size_t byteLength) {
  void* start = ::operator new(byteLength, std::align_val_t{kAlignment}, std::nothrow);
  if (start == nullptr) {
    refuseMemory(byteLength);
  }
  return {{static_cast<std::byte*>(start), byteLength}, false};
}

Block Block::fromPages(size_t byteLength, size_t hugeFrom) {
  const auto mapped = mapPages({&byteLength, 1}, hugeFrom);
  if (mapped.empty()) {
    refuseMemory(byteLength);
  }
  return {mapped.front(), true};
}

}  // namespace tensorport::cpu
