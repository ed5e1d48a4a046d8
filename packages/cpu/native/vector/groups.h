#pragma once

// Turns a function of vectors into a `Loop`.

#include <cstdint>

#include "tensorport/kernels/simd.h"
#include "vector/element_routines.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {

using namespace kernels::TENSORPORT_SET;

/// No vector is longer than a group.
template <typename T>
using GroupTag = hn::CappedTag<T, kGroup>;

template <typename T>
using Lanes = hn::Vec<GroupTag<T>>;

template <typename Tag>
HWY_INLINE hn::Vec<Tag> loadAt(Tag tag, const void* elements, int64_t at) {
  return hn::LoadU(tag, static_cast<const hn::TFromD<Tag>*>(elements) + at);
}

template <typename Tag>
HWY_INLINE void storeAt(Tag tag, void* elements, int64_t at, hn::Vec<Tag> vector) {
  hn::StoreU(vector, tag, static_cast<hn::TFromD<Tag>*>(elements) + at);
}

template <typename T, Lanes<T> (*kFunction)(Lanes<T>)>
void unaryLoop(const void* x, const void*, const void*, void* results, int64_t count) {
  constexpr GroupTag<T> kTag;
  for (int64_t at = 0; at < count; at += hn::MaxLanes(kTag)) {
    storeAt(kTag, results, at, kFunction(loadAt(kTag, x, at)));
  }
}

template <typename T, Lanes<T> (*kFunction)(Lanes<T>, Lanes<T>)>
void binaryLoop(const void* a, const void* b, const void*, void* results, int64_t count) {
  constexpr GroupTag<T> kTag;
  for (int64_t at = 0; at < count; at += hn::MaxLanes(kTag)) {
    storeAt(kTag, results, at, kFunction(loadAt(kTag, a, at), loadAt(kTag, b, at)));
  }
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
