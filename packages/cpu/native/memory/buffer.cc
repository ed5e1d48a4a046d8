#include "memory/buffer.h"

#include <algorithm>
#include <memory>
#include <span>

#include "tensorport/host_memory.h"

namespace tensorport::cpu {

size_t Buffer::byteLength() const {
  return prefix_ ? static_cast<size_t>(prefix_->cache->bands) * prefix_->bandBytes()
                 : bytes_.size();
}

void Buffer::read(size_t byteOffset, std::span<std::byte> target, size_t wholeLength) const {
  if (!prefix_) {
    HostMemory::copySlice(bytes_.subspan(byteOffset, target.size()), target, wholeLength);
    return;
  }
  const std::shared_ptr<const Room> room = prefix_->cache->room();
  const size_t bandBytes = prefix_->bandBytes();
  const auto bandStride = static_cast<size_t>(room->capacity * prefix_->cache->rowBytes);
  size_t start = byteOffset % bandBytes;
  for (size_t band = byteOffset / bandBytes; !target.empty(); ++band, start = 0) {
    const size_t length = std::min(bandBytes - start, target.size());
    HostMemory::copyBytes(room->bytes().subspan((band * bandStride) + start, length), target);
    target = target.subspan(length);
  }
}

std::shared_ptr<Buffer> Buffer::pin(const std::shared_ptr<Buffer>& buffer) {
  const std::shared_ptr<const Prefix>& prefix = buffer->prefix_;
  return prefix ? std::make_shared<Buffer>(prefix, prefix->cache->room()) : buffer;
}

}  // namespace tensorport::cpu
