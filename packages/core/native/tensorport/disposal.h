#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "tensorport/lane.h"

namespace tensorport {

/// From this size on, handing memory back to the system takes longer than posting a job.
inline constexpr size_t kSlowFreeBytes = size_t{1} << 20;

/// The lane for destructors that are slow or that wait. It lasts as long as the process.
inline Lane& disposalLane() {
  static auto* const lane = new Lane;
  return *lane;
}

/// Destroys `owned` on the disposal lane. Any thread may call this, and it never waits.
template <typename Owned>
void disposeLater(Owned owned) noexcept {
  try {
    if (!disposalLane().isCurrent()) {
      disposalLane().post([kept = std::move(owned)] {});
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): with no memory or thread, it is destroyed here.
  }
}

/// Like `std::make_shared`, but whichever thread lets go last, `T` is destroyed on the disposal
/// lane.
template <typename T, typename... Arguments>
std::shared_ptr<T> makeDisposedLater(Arguments&&... arguments) {
  return {new T(std::forward<Arguments>(arguments)...),
          [](T* object) { disposeLater(std::unique_ptr<T>(object)); }};
}

}  // namespace tensorport
