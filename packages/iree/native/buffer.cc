#include "buffer.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace tensorport::iree {
namespace {

constexpr iree_hal_buffer_params_t kHostParameters{
    .usage = IREE_HAL_BUFFER_USAGE_DEFAULT | IREE_HAL_BUFFER_USAGE_MAPPING,
    .access = IREE_HAL_MEMORY_ACCESS_ALL,
    .type = IREE_HAL_MEMORY_TYPE_DEVICE_LOCAL | IREE_HAL_MEMORY_TYPE_HOST_VISIBLE};

/// Wraps host memory, and keeps `owner` for as long as IREE uses it.
template <typename Owner>
Owned<iree_hal_buffer_t> wrap(const Client& client, std::span<const std::byte> bytes,
                              std::unique_ptr<Owner> owner) {
  iree_hal_external_buffer_t external{.type = IREE_HAL_EXTERNAL_BUFFER_TYPE_HOST_ALLOCATION,
                                      .size = bytes.size()};
  external.handle.host_allocation.ptr = const_cast<std::byte*>(bytes.data());
  const iree_hal_buffer_release_callback_t release{
      .fn = [](void* data, iree_hal_buffer_t* /*buffer*/) { delete static_cast<Owner*>(data); },
      .user_data = owner.get()};
  auto memory = create<iree_hal_buffer_t>(kDeviceError, iree_hal_allocator_import_buffer,
                                          iree_hal_device_allocator(client.device()),
                                          kHostParameters, &external, release);
  std::ignore = owner.release();
  return memory;
}

Owned<iree_hal_buffer_t> copyOnHost(const Client& client, std::span<const std::byte> source,
                                    size_t room) {
  auto owner = std::make_unique<HostMemory>(std::max(source.size(), room));
  const std::span<std::byte> bytes = owner->bytes();
  HostMemory::copyBytes(source, bytes);
  return wrap(client, bytes, std::move(owner));
}

Owned<iree_hal_buffer_t> allocateOnDevice(const Client& client, size_t byteLength) {
  // Shaders reach narrow elements through whole words, and no device allocates nothing.
  constexpr size_t kWordBytes = 4;
  const iree_hal_buffer_params_t parameters{.usage = IREE_HAL_BUFFER_USAGE_DEFAULT,
                                            .access = IREE_HAL_MEMORY_ACCESS_ALL,
                                            .type = IREE_HAL_MEMORY_TYPE_DEVICE_LOCAL};
  return create<iree_hal_buffer_t>(kDeviceError, iree_hal_allocator_allocate_buffer,
                                   iree_hal_device_allocator(client.device()), parameters,
                                   iree_host_align(std::max(byteLength, kWordBytes), kWordBytes));
}

void transfer(const Client& client, std::span<const std::byte> bytes, iree_hal_buffer_t* target) {
  check(iree_hal_device_transfer_h2d(client.device(), bytes.data(), target, 0, bytes.size(),
                                     IREE_HAL_TRANSFER_BUFFER_FLAG_DEFAULT,
                                     iree_infinite_timeout()));
}

}  // namespace

Buffer::Buffer(std::shared_ptr<Client> client, ArrayType type, Owned<iree_hal_buffer_t> memory,
               bool isExclusive)
    : client_(std::move(client)),
      type_(std::move(type)),
      byteLength_(type_.byteLength()),
      memory_(std::move(memory)),
      isExclusive_(isExclusive) {
  if (iree_hal_buffer_byte_length(memory_.get()) < byteLength_) {
    throw Error(kDeviceError, "a buffer is shorter than its shape says.");
  }
}

Buffer::Shared Buffer::copyOf(const std::shared_ptr<Client>& client, const ArrayType& type,
                              std::span<const std::byte> bytes) {
  if (client->hasHostMemory()) {
    return std::make_shared<Buffer>(client, type, copyOnHost(*client, bytes, 0), true);
  }
  auto memory = allocateOnDevice(*client, bytes.size());
  transfer(*client, bytes, memory.get());
  return std::make_shared<Buffer>(client, type, std::move(memory), true);
}

Buffer::Shared Buffer::stage(const std::shared_ptr<Client>& client, const ArrayType& type,
                             std::span<const std::byte> bytes) {
  if (client->hasHostMemory()) {
    return copyOf(client, type, bytes);
  }
  auto buffer =
      std::make_shared<Buffer>(client, type, allocateOnDevice(*client, bytes.size()), true);
  buffer->staged_ = HostMemory::copyOf(bytes);
  return buffer;
}

Buffer::Shared Buffer::borrow(const std::shared_ptr<Client>& client, const ArrayType& type,
                              const HeldLease& lease) {
  if (!client->hasHostMemory() || lease.deviceType() != TENSORPORT_DEVICE_HOST ||
      !HostMemory::isAligned(lease.memory().data())) {
    return nullptr;
  }
  return std::make_shared<Buffer>(
      client, type, wrap(*client, lease.memory(), std::make_unique<HeldLease>(lease)), false);
}

void Buffer::read(size_t byteOffset, std::span<std::byte> target) const {
  checkRange(byteOffset, target.size(), byteLength_);
  if (client_->hasHostMemory()) {
    HostMemory::copyBytes(hostBytes().subspan(byteOffset, target.size()), target);
    return;
  }
  check(iree_hal_device_transfer_d2h(client_->device(), filled(), byteOffset, target.data(),
                                     target.size(), IREE_HAL_TRANSFER_BUFFER_FLAG_DEFAULT,
                                     iree_infinite_timeout()));
}

HostMemory Buffer::download(size_t byteOffset, size_t byteLength) const {
  HostMemory memory(byteLength);
  read(byteOffset, memory.bytes());
  return memory;
}

std::span<std::byte> Buffer::hostBytes() const {
  if (byteLength_ == 0) {
    return {};
  }
  iree_hal_buffer_mapping_t mapping{};
  check(iree_hal_buffer_map_range(memory_.get(), IREE_HAL_MAPPING_MODE_SCOPED,
                                  IREE_HAL_MEMORY_ACCESS_READ, 0, byteLength_, &mapping));
  const std::span bytes(reinterpret_cast<std::byte*>(mapping.contents.data), byteLength_);
  // Mapping host memory only gives its address, which lasts as long as the buffer.
  check(iree_hal_buffer_unmap_range(&mapping));
  return bytes;
}

Owned<iree_hal_buffer_t> Buffer::copy(size_t room) const {
  if (client_->hasHostMemory()) {
    return copyOnHost(*client_, hostBytes(), room);
  }
  auto memory = allocateOnDevice(*client_, byteLength_);
  check(iree_hal_device_transfer_d2d(client_->device(), filled(), 0, memory.get(), 0, byteLength_,
                                     IREE_HAL_TRANSFER_BUFFER_FLAG_DEFAULT,
                                     iree_infinite_timeout()));
  return memory;
}

Owned<iree_hal_buffer_t> Buffer::share() const {
  iree_hal_buffer_retain(filled());
  return Owned<iree_hal_buffer_t>(memory_.get());
}

Owned<iree_hal_buffer_t> Buffer::take() {
  std::ignore = filled();
  return std::move(memory_);
}

iree_hal_buffer_t* Buffer::filled() const {
  const std::lock_guard lock(mutex_);
  if (staged_) {
    transfer(*client_, staged_->bytes(), memory_.get());
    staged_.reset();
  }
  return memory_.get();
}

}  // namespace tensorport::iree
