#include "buffer.h"

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace tensorport::pjrt {
namespace {

ArrayType typeOf(Api api, PJRT_Buffer* buffer) {
  const auto shape = api.call(&PJRT_Api::PJRT_Buffer_Dimensions, {.buffer = buffer});
  return {.element = api.call(&PJRT_Api::PJRT_Buffer_ElementType, {.buffer = buffer}).type,
          .dimensions = {shape.dims, shape.dims + shape.num_dims}};
}

Owned<PJRT_Buffer> fromHost(const Client& client, size_t device, const ArrayType& type,
                            std::span<const std::byte> bytes, PJRT_HostBufferSemantics semantics) {
  if (bytes.size() != type.byteLength()) {
    throw Error(kInternal, "a buffer's bytes do not match its type.");
  }
  const Api api = client.api();
  const auto created =
      api.call(&PJRT_Api::PJRT_Client_BufferFromHostBuffer, {.client = client.handle(),
                                                             .data = bytes.data(),
                                                             .type = type.element,
                                                             .dims = type.dimensions.data(),
                                                             .num_dims = type.dimensions.size(),
                                                             .host_buffer_semantics = semantics,
                                                             .device = client.device(device)});
  // The caller knows when the bytes are free: on return, or when the buffer is destroyed.
  own(api, created.done_with_host_buffer).reset();
  return own(api, created.buffer);
}

/// A buffer in host memory for us to fill, or null if the plugin makes none.
Owned<PJRT_Buffer> tryUninitialized(const Client& client, size_t device, const ArrayType& type) {
  const Api api = client.api();
  try {
    const auto created = api.call(&PJRT_Api::PJRT_Client_CreateUninitializedBuffer,
                                  {.client = client.handle(),
                                   .shape_dims = type.dimensions.data(),
                                   .shape_num_dims = type.dimensions.size(),
                                   .shape_element_type = type.element,
                                   .device = client.device(device)});
    return own(api, created.buffer);
  } catch (const Error&) {
    return own<PJRT_Buffer>(api, nullptr);
  }
}

PJRT_Memory* findMemory(const Client& client, int id) {
  const Api api = client.api();
  const auto listed =
      api.call(&PJRT_Api::PJRT_Client_AddressableMemories, {.client = client.handle()});
  for (PJRT_Memory* memory :
       std::span(listed.addressable_memories, listed.num_addressable_memories)) {
    if (memoryIdOf(api, memory) == id) {
      return memory;
    }
  }
  throw Error(kInternal, "the client has no memory of that id.");
}

void awaitFilled(Api api, PJRT_Buffer* buffer) {
  api.await(api.call(&PJRT_Api::PJRT_Buffer_ReadyEvent, {.buffer = buffer}).event);
}

}  // namespace

Buffer::Buffer(std::shared_ptr<Client> client, Owned<PJRT_Buffer> handle, Fill fill,
               const std::optional<HeldLease>& lease)
    : client_(std::move(client)),
      lease_(lease),
      handle_(std::move(handle)),
      type_(typeOf(client_->api(), handle_.get())),
      byteLength_(type_.byteLength()),
      fill_(fill) {}

std::shared_ptr<Buffer> Buffer::copyOf(const std::shared_ptr<Client>& client, size_t device,
                                       const ArrayType& type, std::span<const std::byte> bytes) {
  // The plugin would copy into small pages.
  if (client->hasHostMemory() && !type.isNarrow() && bytes.size() >= 2 * kHugePageBytes) {
    if (auto empty = tryUninitialized(*client, device, type)) {
      auto buffer = std::make_shared<Buffer>(client, std::move(empty), Fill::kPending);
      const std::span<std::byte> target = buffer->memory();
      checkRange(0, bytes.size(), target.size());
      preferHugePages(target);
      HostMemory::copyBytes(bytes, target);
      return buffer;
    }
  }
  auto handle =
      fromHost(*client, device, type, bytes, PJRT_HostBufferSemantics_kImmutableOnlyDuringCall);
  return std::make_shared<Buffer>(client, std::move(handle), Fill::kPending);
}

std::shared_ptr<Buffer> Buffer::borrow(const std::shared_ptr<Client>& client, size_t device,
                                       const ArrayType& type, const HeldLease& lease) {
  const std::span<const std::byte> bytes = lease.memory();
  // In any of these cases the plugin would copy in silence.
  if (!client->hasHostMemory() || lease.deviceType() != TENSORPORT_DEVICE_HOST || type.isNarrow() ||
      bytes.empty() || !HostMemory::isAligned(bytes.data())) {
    return nullptr;
  }
  auto handle = fromHost(*client, device, type, bytes, PJRT_HostBufferSemantics_kImmutableZeroCopy);
  return std::make_shared<Buffer>(client, std::move(handle), Fill::kPending, lease);
}

void Buffer::read(size_t byteOffset, std::span<std::byte> target) {
  checkRange(byteOffset, target.size(), byteLength_);
  if (target.empty()) {
    return;
  }
  if (isReadableInPlace()) {
    HostMemory::copySlice(memory().subspan(byteOffset, target.size()), target, byteLength_);
  } else {
    readThroughCopy(byteOffset, target);
  }
}

HostMemory Buffer::download(size_t byteOffset, size_t byteLength) {
  checkRange(byteOffset, byteLength, byteLength_);
  HostMemory target(byteLength);
  if (byteLength > 0 && byteLength == byteLength_ && !isReadableInPlace()) {
    copyToHost(target.bytes());
  } else {
    read(byteOffset, target.bytes());
  }
  return target;
}

std::shared_ptr<Buffer> Buffer::copyToDevice(size_t device) const {
  const auto copied =
      client_->api().call(&PJRT_Api::PJRT_Buffer_CopyToDevice,
                          {.buffer = handle(), .dst_device = client_->device(device)});
  return adoptCopy(copied.dst_buffer);
}

std::shared_ptr<Buffer> Buffer::copyToMemory(int memoryId) const {
  const auto copied =
      client_->api().call(&PJRT_Api::PJRT_Buffer_CopyToMemory,
                          {.buffer = handle(), .dst_memory = findMemory(*client_, memoryId)});
  return adoptCopy(copied.dst_buffer);
}

/// It waits, because this buffer may lie in borrowed memory that only the caller keeps.
std::shared_ptr<Buffer> Buffer::adoptCopy(PJRT_Buffer* copy) const {
  auto owned = own(client_->api(), copy);
  awaitFilled(client_->api(), copy);
  return std::make_shared<Buffer>(client_, std::move(owned), Fill::kDone);
}

int Buffer::memoryId() const {
  const Api api = client_->api();
  return memoryIdOf(api, api.call(&PJRT_Api::PJRT_Buffer_Memory, {.buffer = handle()}).memory);
}

std::optional<HeldLease> Buffer::lend() const {
  if (lease_ || !isReadableInPlace() || byteLength_ == 0) {
    return lease_;
  }
  return HeldLease(shared_from_this(), memory());
}

bool Buffer::isReadableInPlace() const { return client_->hasHostMemory() && !type_.isNarrow(); }

/// PJRT keeps the address valid only under an external reference. None is taken, since it would
/// forbid donation: host memory never moves, and core donates no buffer that is being read or lent.
std::span<std::byte> Buffer::memory() const {
  const Api api = client_->api();
  if (fill_ == Fill::kPending) {
    awaitFilled(api, handle());
    fill_ = Fill::kDone;
  }
  const auto found =
      api.call(&PJRT_Api::PJRT_Buffer_OpaqueDeviceMemoryDataPointer, {.buffer = handle()});
  return {static_cast<std::byte*>(found.device_memory_ptr), byteLength_};
}

void Buffer::copyToHost(std::span<std::byte> target) const {
  std::vector<int64_t> minorToMajor(type_.dimensions.size());
  std::iota(minorToMajor.rbegin(), minorToMajor.rend(), 0);
  // Without a layout the plugin keeps the device's, in which narrow types are packed.
  PJRT_Buffer_MemoryLayout rowMajor{.struct_size = sizeof(rowMajor),
                                    .tiled = {.struct_size = sizeof(rowMajor.tiled),
                                              .minor_to_major = minorToMajor.data(),
                                              .minor_to_major_size = minorToMajor.size()},
                                    .type = PJRT_Buffer_MemoryLayout_Type_Tiled};
  const Api api = client_->api();
  const auto copy = api.call(
      &PJRT_Api::PJRT_Buffer_ToHostBuffer,
      {.src = handle(), .host_layout = &rowMajor, .dst = target.data(), .dst_size = target.size()});
  api.await(copy.event);
}

/// The plugin converts only whole buffers and core reads in slices, so the whole is kept until a
/// read reaches its end.
void Buffer::readThroughCopy(size_t byteOffset, std::span<std::byte> target) {
  const std::lock_guard lock(hostCopyMutex_);
  if (!hostCopy_) {
    HostMemory whole(byteLength_);
    copyToHost(whole.bytes());
    hostCopy_.emplace(std::move(whole));
  }
  HostMemory::copyBytes(hostCopy_->bytes().subspan(byteOffset, target.size()), target);
  if (byteOffset + target.size() == byteLength_) {
    hostCopy_.reset();
  }
}

}  // namespace tensorport::pjrt
