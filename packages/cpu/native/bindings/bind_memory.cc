#include <napi.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "bindings/bindings.h"
#include "memory/buffer.h"
#include "tensorport/bind_reads.h"
#include "tensorport/held_lease.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"

namespace tensorport::cpu {
namespace {

/// Buffers belong to no client, so this lane lasts as long as the process.
Lane& transferLane() {
  static auto* const lane = new Lane;
  return *lane;
}

/// Copies elements as core gives them into a buffer. If `signedBits` is not 0, each is an integer
/// of that many bits, whose sign the steps need in the rest of its byte.
void store(std::span<const std::byte> source, std::span<std::byte> target, size_t signedBits) {
  HostMemory::copyBytes(source, target);
  if (signedBits == 0) {
    return;
  }
  const size_t spare = 8 - signedBits;
  for (std::byte& element : target.first(source.size())) {
    element = static_cast<std::byte>(static_cast<int8_t>(element << spare) >> spare);
  }
}

std::shared_ptr<Buffer> copyOf(std::span<const std::byte> source, size_t signedBits) {
  auto buffer = std::make_shared<Buffer>(Block::toFill(source.size()));
  store(source, buffer->bytes(), signedBits);
  return buffer;
}

std::span<std::byte> rangeOf(const Buffer& buffer, size_t byteOffset, size_t byteLength) {
  checkRange(byteOffset, byteLength, buffer.bytes().size());
  return buffer.bytes().subspan(byteOffset, byteLength);
}

Napi::Value upload(const Napi::CallbackInfo& info) {
  return shareBuffer(info.Env(), copyOf(viewBytes(info[0]), toSize(info[1])));
}

Napi::Value createZeros(const Napi::CallbackInfo& info) {
  return shareBuffer(info.Env(), std::make_shared<Buffer>(Block::ofZeros(toSize(info[0]))));
}

Napi::Value writeRange(const Napi::CallbackInfo& info) {
  const std::span<const std::byte> source = viewBytes(info[2]);
  const auto buffer = argument<Buffer>(info, 0);
  store(source, rangeOf(*buffer, toSize(info[1]), source.size()), toSize(info[3]));
  return {};
}

Napi::Value download(const Napi::CallbackInfo& info) {
  auto work = [buffer = argument<Buffer>(info, 0), byteOffset = toSize(info[1]),
               byteLength = toSize(info[2])] {
    checkRange(byteOffset, byteLength, buffer->byteLength());
    HostMemory copy(byteLength);
    buffer->read(byteOffset, copy.bytes(), 0);
    return copy;
  };
  return submit(info.Env(), transferLane(), std::move(work), handOver);
}

Napi::Value downloadSync(const Napi::CallbackInfo& info) {
  const auto buffer = argument<Buffer>(info, 0);
  const std::span<std::byte> target = viewBytes(info[2]);
  checkRange(toSize(info[1]), target.size(), buffer->byteLength());
  buffer->read(toSize(info[1]), target, buffer->byteLength());
  return {};
}

Napi::Value exportLease(const Napi::CallbackInfo& info) {
  const auto buffer = argument<Buffer>(info, 0);
  if (const HeldLease* lender = buffer->lender()) {
    return lender->toHandle(info.Env());
  }
  if (buffer->prefix() != nullptr) {
    return {};
  }
  return HeldLease(buffer, buffer->bytes()).toHandle(info.Env());
}

/// The part of a lease that the first three arguments name, or null if it is not host memory.
std::shared_ptr<const HeldLease> hostLease(const Napi::CallbackInfo& info) {
  const HeldLease lease = HeldLease::from(info[0]).slice(toSize(info[1]), toSize(info[2]));
  return lease.deviceType() == TENSORPORT_DEVICE_HOST ? std::make_shared<HeldLease>(lease)
                                                      : nullptr;
}

Napi::Value importLease(const Napi::CallbackInfo& info) {
  const auto lease = hostLease(info);
  if (!lease || lease->memory().empty() ||
      reinterpret_cast<uintptr_t>(lease->memory().data()) % toSize(info[3]) != 0) {
    return {};
  }
  return shareBuffer(info.Env(), std::make_shared<Buffer>(lease, lease->memory()));
}

Napi::Value copyLease(const Napi::CallbackInfo& info) {
  const auto lease = hostLease(info);
  if (!lease) {
    return {};
  }
  auto work = [lease, signedBits = toSize(info[3])] { return copyOf(lease->memory(), signedBits); };
  return submit(info.Env(), transferLane(), std::move(work), shareBuffer<Buffer>);
}

}  // namespace

void bindMemory(Napi::Object exports) {
  Environment::define<upload>(exports, "upload");
  Environment::define<createZeros>(exports, "createZeros");
  Environment::define<writeRange>(exports, "write");
  Environment::define<download>(exports, "download");
  Environment::define<downloadSync>(exports, "downloadSync");
  Environment::define<exportLease>(exports, "exportLease");
  Environment::define<importLease>(exports, "importLease");
  Environment::define<copyLease>(exports, "copyLease");
}

}  // namespace tensorport::cpu
