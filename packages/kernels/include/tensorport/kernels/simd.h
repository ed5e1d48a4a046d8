#pragma once

#include <cstddef>
#include <cstdint>

#include "hwy/cache_control.h"
#include "hwy/highway.h"

// What every vector source starts from. Such a source is built once for each instruction set. It
// includes its headers first, and then puts its code between `HWY_BEFORE_NAMESPACE()` and
// `HWY_AFTER_NAMESPACE()`, in a namespace that ends in `TENSORPORT_SET`. Only that code gets the
// set's instructions, so the copy of a shared inline function that the linker keeps runs anywhere.

#ifdef TENSORPORT_DOT_PRODUCTS
#undef HWY_TARGET_STR
#define HWY_TARGET_STR HWY_TARGET_STR_AVX3 ",avx512vnni,avx512bf16"
#endif

/// Unrolls the loop that follows, if it has at most `count` turns, and else by that many.
#if HWY_COMPILER_MSVC
#define TENSORPORT_UNROLL(count)
#else
#define TENSORPORT_UNROLL(count) HWY_PRAGMA(GCC unroll count)
#endif

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr hn::ScalableTag<int32_t> kInts;

using Floats = hn::Vec<hn::ScalableTag<float>>;
using Ints = hn::Vec<hn::ScalableTag<int32_t>>;

inline constexpr int64_t kLaneCount = hn::MaxLanes(kFloats);

HWY_INLINE Floats splat(float number) { return hn::Set(kFloats, number); }

HWY_INLINE Floats zeros() { return hn::Zero(kFloats); }

/// Reads a vector at any alignment.
HWY_INLINE Floats load(const float* source) { return hn::LoadU(kFloats, source); }

/// Writes a vector at any alignment.
HWY_INLINE void store(float* target, Floats vector) { hn::StoreU(vector, kFloats, target); }

// Where an instruction set has no masks, the code for a part of a vector is long.
#if HWY_TARGET <= HWY_AVX2
#define TENSORPORT_PARTIAL HWY_INLINE
#else
#define TENSORPORT_PARTIAL HWY_NOINLINE inline
#endif

TENSORPORT_PARTIAL Floats loadPart(const float* source, int64_t count) {
  return hn::LoadN(kFloats, source, static_cast<size_t>(count));
}

TENSORPORT_PARTIAL void storePart(float* target, Floats vector, int64_t count) {
  hn::StoreN(vector, kFloats, target, static_cast<size_t>(count));
}

/// Reads at most `count` floats, which is 0 or more, and gives zeros for the other lanes.
HWY_INLINE Floats loadSome(const float* source, int64_t count) {
  return HWY_LIKELY(count >= kLaneCount) ? load(source) : loadPart(source, count);
}

/// Writes at most `count` floats, which is 0 or more.
HWY_INLINE void storeSome(float* target, Floats vector, int64_t count) {
  if (HWY_LIKELY(count >= kLaneCount)) {
    store(target, vector);
  } else {
    storePart(target, vector, count);
  }
}

HWY_INLINE float sumOfLanes(Floats vector) { return hn::ReduceSum(kFloats, vector); }

/// `constant + x * (higher[0] + x * (higher[1] + ...))`.
template <typename... Coefficients>
HWY_INLINE Floats polynomial(Floats x, float constant, Coefficients... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return splat(constant);
  } else {
    return hn::MulAdd(x, polynomial(x, higher...), splat(constant));
  }
}

inline constexpr int64_t kCacheLineBytes = 64;

/// The values are the localities of `__builtin_prefetch`.
enum class Cache : uint8_t { kL1 = 3, kL2 = 2 };

/// Only a hint, which never faults, so its address is an integer that may lie past any array.
template <Cache kCache, int64_t kBytes = 1>
HWY_INLINE void prefetch(uintptr_t address) {
  TENSORPORT_UNROLL(8)
  for (int64_t offset = 0; offset < kBytes; offset += kCacheLineBytes) {
    const auto* line = reinterpret_cast<const char*>(address + offset);
#if HWY_COMPILER_MSVC
    hwy::Prefetch(line);
#else
    __builtin_prefetch(line, 0, static_cast<int>(kCache));
#endif
  }
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
