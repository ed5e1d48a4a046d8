#pragma once

#include <cstdint>

// A source that includes this file is built once for each instruction set. The linker keeps just
// one copy of an inline function or template, and may pick the AVX one for a CPU without AVX. So
// such a source defines all its code in the namespace below, and calls nothing from `std`.

namespace tensorport::kernels::TENSORPORT_INSTRUCTION_SET {

#if defined(__AVX512F__)
inline constexpr int64_t kLaneCount = 16;
#elif defined(__AVX2__)
inline constexpr int64_t kLaneCount = 8;
#else
inline constexpr int64_t kLaneCount = 4;
#endif

/// `kLaneCount` elements. Those of four bytes fill one register.
template <typename Element, int64_t kCount = kLaneCount>
struct Lanes {
  using Vector [[gnu::vector_size(kCount * sizeof(Element))]] = Element;
};

using Floats = Lanes<float>::Vector;
using Ints = Lanes<int32_t>::Vector;
using Bits = Lanes<uint32_t>::Vector;

/// Reads a vector or a number at any alignment.
template <typename T = Floats>
inline T load(const void* source) {
  T value;
  __builtin_memcpy(&value, source, sizeof(value));
  return value;
}

/// Writes a vector at any alignment.
inline void store(float* target, Floats vector) {
  __builtin_memcpy(target, &vector, sizeof(vector));
}

/// Reads at most `count` floats, and gives zeros for the other lanes.
inline Floats loadSome(const float* source, int64_t count) {
  if (count >= kLaneCount) {
    return load(source);
  }
  float lanes[kLaneCount] = {};
  __builtin_memcpy(&lanes[0], source, static_cast<uint64_t>(count) * sizeof(float));
  return load(&lanes[0]);
}

/// Writes at most `count` floats.
inline void storeSome(float* target, Floats vector, int64_t count) {
  if (count >= kLaneCount) {
    store(target, vector);
    return;
  }
  float lanes[kLaneCount];
  store(&lanes[0], vector);
  __builtin_memcpy(target, &lanes[0], static_cast<uint64_t>(count) * sizeof(float));
}

/// Subtracting zero changes no number, not even -0.
template <typename Vector = Floats, typename Number>
inline Vector splat(Number number) {
  return number - Vector{};
}

/// Adds the upper half to the lower, again and again.
template <int64_t kCount = kLaneCount, typename Vector>
[[gnu::always_inline]] inline float sumOfLanes(Vector vector) {
  if constexpr (kCount == 2) {
    return vector[0] + vector[1];
  } else {
    using Half = typename Lanes<float, kCount / 2>::Vector;
    struct Halves {
      Half lower;
      Half upper;
    };
    const auto halves = __builtin_bit_cast(Halves, vector);
    return sumOfLanes<kCount / 2>(halves.lower + halves.upper);
  }
}

inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

inline constexpr int64_t kCacheLineBytes = 64;

/// The values are the localities of `__builtin_prefetch`.
enum class Cache : uint8_t { kL1 = 3, kL2 = 2 };

/// Only a hint, which never faults, so its address is an integer that may lie past any array.
template <Cache kCache, int64_t kBytes = 1>
[[gnu::always_inline]] inline void prefetch(uintptr_t address) {
#pragma GCC unroll 8
  for (int64_t offset = 0; offset < kBytes; offset += kCacheLineBytes) {
    __builtin_prefetch(reinterpret_cast<const void*>(address + offset), 0,
                       static_cast<int>(kCache));
  }
}

inline Bits toBits(Floats x) { return __builtin_bit_cast(Bits, x); }

inline Floats fromBits(Bits x) { return __builtin_bit_cast(Floats, x); }

inline Floats absolute(Floats x) { return fromBits(toBits(x) & 0x7fff'ffffU); }

/// `constant + x * (higher[0] + x * (higher[1] + ...))`.
template <typename... Coefficients>
inline Floats polynomial(Floats x, float constant, Coefficients... higher) {
  if constexpr (sizeof...(higher) == 1) {
    return constant + (x * ... * higher);
  } else {
    return constant + (x * polynomial(x, higher...));
  }
}

}  // namespace tensorport::kernels::TENSORPORT_INSTRUCTION_SET
