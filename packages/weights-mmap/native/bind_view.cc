// Regions as ArrayBuffers. Each owns a Region, which its finalizer frees.

#include <napi.h>

#include <memory>
#include <utility>

#include "bindings.h"

namespace tensorport::weights {
namespace {

constexpr napi_type_tag kViewTag{0x5be1c07a93d4482fULL, 0x8c6f21e0b7a35d19ULL};

/// The region behind a view, or null if the view is detached and may no longer have one.
Region* regionOf(Napi::Value value) {
  const auto view = value.As<Napi::ArrayBuffer>();
  if (!view.CheckTypeTag(&kViewTag)) {
    throw Error(kInternal, "an ArrayBuffer is not a view of a mapping.");
  }
  void* region = nullptr;
  if (!view.IsDetached()) {
    NAPI_THROW_IF_FAILED(view.Env(), napi_unwrap(view.Env(), view, &region), nullptr);
  }
  return static_cast<Region*>(region);
}

Napi::Value createView(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  auto owned = std::make_unique<Region>(rangeIn(info));
  Region* region = owned.get();
  napi_value view = tryExternalBuffer(env, region->bytes, owned);
  if (view == nullptr) {
    return {};
  }
  NAPI_THROW_IF_FAILED(env, napi_wrap(env, view, region, nullptr, nullptr, nullptr), {});
  Napi::ArrayBuffer(env, view).TypeTag(&kViewTag);
  return {env, view};
}

Napi::Value lendView(const Napi::CallbackInfo& info) {
  const Region* region = regionOf(info[0]);
  if (region == nullptr) {
    throw Error(kDisposed, "the view was detached.");
  }
  return region->lend().toHandle(info.Env());
}

Napi::Value detachView(const Napi::CallbackInfo& info) {
  if (Region* region = regionOf(info[0])) {
    // The finalizer comes a turn of the event loop later, and the mapping should not wait for it.
    const auto owner = std::move(region->owner);
    info[0].As<Napi::ArrayBuffer>().Detach();
  }
  return {};
}

}  // namespace

void bindView(Napi::Object exports) {
  Environment::define<createView>(exports, "createView");
  Environment::define<lendView>(exports, "lendView");
  Environment::define<detachView>(exports, "detachView");
}

}  // namespace tensorport::weights
