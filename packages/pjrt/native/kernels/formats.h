#pragma once

#include <cstddef>
#include <cstdint>

#include "routines.h"
#include "simd.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

// The number formats of a product. Each says how a vector of weights is read, and how its products
// with one step of x are added to a vector of sums.

namespace tensorport::kernels::TENSORPORT_INSTRUCTION_SET {

struct Float32 {
  static constexpr Element kInput = Element::kFloat32;
  static constexpr Element kWeight = Element::kFloat32;
  static constexpr int kDepthPerStep = 1;
  static constexpr int64_t kWeightBytes = 4;  ///< For one column and one step.
  using Sums = Floats;

  static Floats weights(const std::byte* source) { return load(source); }

  static Sums addProducts(Sums sums, const std::byte* step, Floats weights) {
    return sums + (load<float>(step) * weights);
  }
};

#ifdef __AVX512BF16__

struct Bfloat16 {
  static constexpr Element kInput = Element::kBfloat16;
  static constexpr Element kWeight = Element::kBfloat16;
  static constexpr int kDepthPerStep = 2;
  static constexpr int64_t kWeightBytes = 4;
  using Sums = Floats;

  static __m512bh weights(const std::byte* source) { return load<__m512bh>(source); }

  static Sums addProducts(Sums sums, const std::byte* step, __m512bh weights) {
    const auto pair = __builtin_bit_cast(__m512bh, splat<Ints>(load<int32_t>(step)));
    return _mm512_dpbf16_ps(sums, weights, pair);
  }
};

#else

/// With no instruction for it, only the weights are narrow, which halves what is read from memory.
struct Bfloat16 : Float32 {
  static constexpr Element kWeight = Element::kBfloat16;
  static constexpr int64_t kWeightBytes = 2;

  static Floats weights(const std::byte* source) {
    // GCC widens a vector in two halves unless it is told the instruction.
#if defined(__AVX512F__)
    const auto wide = __builtin_bit_cast(Bits, _mm512_cvtepu16_epi32(load<__m256i>(source)));
#elif defined(__AVX2__)
    const auto wide = __builtin_bit_cast(Bits, _mm256_cvtepu16_epi32(load<__m128i>(source)));
#else
    const auto wide = __builtin_convertvector(load<Lanes<uint16_t>::Vector>(source), Bits);
#endif
    return fromBits(wide << 16U);
  }
};

#endif

#ifdef __AVX512VNNI__

struct Int8 {
  static constexpr Element kInput = Element::kUint8;
  static constexpr Element kWeight = Element::kInt8;
  static constexpr int kDepthPerStep = 4;
  static constexpr int64_t kWeightBytes = 4;
  using Sums = Bits;

  static __m512i weights(const std::byte* source) { return load<__m512i>(source); }

  static Sums addProducts(Sums sums, const std::byte* step, __m512i weights) {
    const __m512i four = _mm512_set1_epi32(load<int32_t>(step));
    const auto before = __builtin_bit_cast(__m512i, sums);
    return __builtin_bit_cast(Sums, _mm512_dpbusd_epi32(before, four, weights));
  }
};

#else

/// Multiplies pairs of 16 bits. AVX2's instruction for bytes saturates, and is no faster.
struct Int8 {
  static constexpr Element kInput = Element::kInt16;
  static constexpr Element kWeight = Element::kInt8;
  static constexpr int kDepthPerStep = 2;
  static constexpr int64_t kWeightBytes = 2;
  using Sums = Bits;

#if defined(__AVX2__) && !defined(__AVX512F__)
  static __m256i weights(const std::byte* source) {
    return _mm256_cvtepi8_epi16(load<__m128i>(source));
  }

  static Sums addProducts(Sums sums, const std::byte* step, __m256i weights) {
    const __m256i pair = _mm256_set1_epi32(load<int32_t>(step));
    sums += __builtin_bit_cast(Sums, _mm256_madd_epi16(pair, weights));
    // GCC otherwise does a whole step's multiplications first, and runs out of registers.
    asm("" : "+x"(sums));
    return sums;
  }
#else
  static Ints weights(const std::byte* source) {
    return __builtin_convertvector(load<Lanes<int16_t>::Vector>(source), Ints);
  }

  static Sums addProducts(Sums sums, const std::byte* step, Ints pairs) {
    const Ints first = ((pairs << 24) >> 24) * int32_t{load<int16_t>(step)};
    const Ints second = (pairs >> 8) * int32_t{load<int16_t>(step + sizeof(int16_t))};
    return sums + __builtin_bit_cast(Sums, first + second);
  }
#endif
};

#endif

}  // namespace tensorport::kernels::TENSORPORT_INSTRUCTION_SET
