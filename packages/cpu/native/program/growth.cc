#include "program/growth.h"

#include <memory>
#include <utility>

namespace tensorport::cpu {
namespace {

/// A cache has a spare row for so many that it holds, so each row moves about as many times.
constexpr int64_t kRowsPerSpare = 4;

/// A run's caches get up to half as many, in so many steps, so that they fill in different runs.
constexpr int64_t kTurns = 32;

/// Shorter bands are slow to step through, and quick to copy.
constexpr int64_t kLeastBandBytes = 256;

/// Whether `past` looks like state that is fed back: a run gave it, and this one adds little.
bool isWorthCache(const View& past, const Origin& origin, size_t axis, int64_t length) {
  const int64_t bandBytes = past.byteLength() / productOf(std::span(past.shape).first(axis));
  return origin.isComputed && bandBytes >= kLeastBandBytes &&
         (length - past.shape[axis]) * kRowsPerSpare <= past.shape[axis];
}

/// Null if the cache has a tensor that is longer than `from`.
std::shared_ptr<const Prefix> claimRows(const std::shared_ptr<Cache>& cache, int64_t from,
                                        int64_t length) {
  if (!cache->tryAdd(from, length)) {
    return nullptr;
  }
  try {
    return std::make_shared<Prefix>(cache, length);
  } catch (...) {
    cache->remove(length);
    throw;
  }
}

}  // namespace

Origin Origin::of(const Buffer& buffer) {
  const Prefix* prefix = buffer.prefix();
  if (prefix == nullptr) {
    return {.isComputed = buffer.isComputed};
  }
  return {.isComputed = true,
          .isLongest = prefix->cache->isLongest(prefix->length),
          .axis = prefix->cache->axis,
          .capacity = buffer.room()->capacity};
}

Growth Growth::choose(const View& past, const Origin& origin, size_t axis, int64_t length,
                      size_t ordinal) {
  if (past.count() == 0 || length <= past.shape[axis]) {
    return {};
  }
  const bool isExtended = origin.isLongest && origin.axis == axis;
  if (isExtended && length <= origin.capacity) {
    return {.axis = axis, .capacity = origin.capacity, .isInPlace = true};
  }
  if (isExtended || isWorthCache(past, origin, axis, length)) {
    const int64_t spare = length / kRowsPerSpare;
    const auto turn = static_cast<int64_t>(ordinal % kTurns);
    return {.axis = axis, .capacity = length + spare - (spare * turn / (2 * kTurns))};
  }
  return {};
}

Extension::Extension(const Growth& growth, const Buffer& past, const View& result, bool keepsPast) {
  const int64_t length = result.shape[growth.axis];
  const Prefix* before = past.prefix();
  if (keepsPast && before != nullptr && before->cache->axis == growth.axis) {
    prefix_ = claimRows(before->cache, before->length, length);
  }
  if (!prefix_) {
    prefix_ = claimRows(std::make_shared<Cache>(result, growth.axis), 0, length);
  }
  const Cache& cache = *prefix_->cache;
  room_ = cache.room();
  if (!room_ || room_.get() != past.room() || room_->capacity != growth.capacity) {
    const int64_t byteLength = cache.bands * growth.capacity * cache.rowBytes;
    room_ = std::make_shared<Room>(growth.capacity, static_cast<size_t>(byteLength));
  }
}

std::shared_ptr<Buffer> Extension::finish() {
  prefix_->cache->moveTo(std::move(room_));
  return std::make_shared<Buffer>(std::move(prefix_));
}

}  // namespace tensorport::cpu
