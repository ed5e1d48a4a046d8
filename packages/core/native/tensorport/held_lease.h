#pragma once

#include <napi.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <tuple>
#include <utility>

#include "tensorport/disposal.h"
#include "tensorport/error.h"
#include "tensorport/host_memory.h"
#include "tensorport/lease.h"

namespace tensorport {

/// One hold on lent memory. A copy is another hold, and any thread may own one.
class HeldLease {
 public:
  /// Lends `memory`, and keeps `keeper`, which owns it, until the last hold ends.
  HeldLease(std::shared_ptr<const void> keeper, std::span<const std::byte> memory,
            int32_t deviceType = TENSORPORT_DEVICE_HOST, int32_t ordinal = 0)
      : lease_{.version = TENSORPORT_LEASE_VERSION,
               .deviceType = deviceType,
               .ordinal = ordinal,
               .data = memory.data(),
               .byteLength = memory.size(),
               .owner = new Owner{.keeper = std::move(keeper)},
               .retain = Owner::retain,
               .release = Owner::release} {}

  HeldLease(const HeldLease& other) : HeldLease(other.lease_) {}
  HeldLease& operator=(const HeldLease&) = delete;
  ~HeldLease() { end(lease_); }

  /// Takes a hold on the `handle` of a `Lease`, which any addon may have made.
  static HeldLease from(Napi::Value handle) {
    const TensorportLease& lease = unwrap(handle);
    if (lease.owner == nullptr) {
      throw Error(kDisposed, "the lease was released.");
    }
    return HeldLease(lease);
  }

  /// For an addon to export: ends the hold that a handle has, without waiting for its collection.
  static Napi::Value releaseHandle(const Napi::CallbackInfo& info) {
    end(unwrap(info[0]));
    return {};
  }

  /// The `handle` of a `Lease`, with a hold of its own.
  [[nodiscard]] Napi::Value toHandle(Napi::Env env) const {
    auto held = std::make_unique<HeldLease>(*this);
    const auto handle = Napi::External<TensorportLease>::New(
        env, &held->lease_,
        [](Napi::Env /*env*/, TensorportLease* /*lease*/, HeldLease* owned) { delete owned; },
        held.get());
    std::ignore = held.release();
    handle.TypeTag(&kTag);
    return handle;
  }

  /// A hold on part of the memory. It goes straight to the first lender, so lending on what was
  /// borrowed builds no chain.
  [[nodiscard]] HeldLease slice(size_t byteOffset, size_t byteLength) const {
    checkRange(byteOffset, byteLength, lease_.byteLength);
    HeldLease part(*this);
    part.lease_.data = memory().data() + byteOffset;
    part.lease_.byteLength = byteLength;
    return part;
  }

  [[nodiscard]] int32_t deviceType() const { return lease_.deviceType; }
  [[nodiscard]] int32_t ordinal() const { return lease_.ordinal; }

  /// Addresses on the lease's device.
  [[nodiscard]] std::span<const std::byte> memory() const {
    return {static_cast<const std::byte*>(lease_.data), lease_.byteLength};
  }

 private:
  static constexpr napi_type_tag kTag{TENSORPORT_LEASE_TAG_LOWER, TENSORPORT_LEASE_TAG_UPPER};

  struct Owner {
    std::shared_ptr<const void> keeper;
    std::atomic<size_t> holds = 1;

    static void retain(void* owner) { ++static_cast<Owner*>(owner)->holds; }

    static void release(void* owner) {
      auto* self = static_cast<Owner*>(owner);
      if (--self->holds == 0) {
        disposeLater(std::unique_ptr<Owner>(self));
      }
    }
  };

  explicit HeldLease(const TensorportLease& lease) : lease_(lease) {
    // Any fields of a later version were not copied.
    lease_.version = TENSORPORT_LEASE_VERSION;
    lease_.retain(lease_.owner);
  }

  static TensorportLease& unwrap(Napi::Value handle) {
    const auto external = handle.As<Napi::External<TensorportLease>>();
    if (!handle.IsExternal() || !external.CheckTypeTag(&kTag)) {
      throw Error(kInvalidArgument, "the handle of a lease must be one that an addon made.");
    }
    if (external.Data()->version < TENSORPORT_LEASE_VERSION) {
      throw Error(kUnsupported, "the lease is of an older version than this addon reads.");
    }
    return *external.Data();
  }

  static void end(TensorportLease& lease) {
    if (void* owner = std::exchange(lease.owner, nullptr)) {
      lease.release(owner);
    }
  }

  TensorportLease lease_;
};

}  // namespace tensorport
