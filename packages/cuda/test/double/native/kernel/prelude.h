// The part of CUDA C++ that a kernel may use on the double. Its threads take turns at barriers
// only, so a plain read and write is atomic.
#pragma once

#include <math.h>

#include <type_traits>

#include "abi.h"

#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __shared__ static
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

static cuda_double::Position cuda_double_position;
static constexpr const auto& threadIdx = cuda_double_position.thread;
static constexpr const auto& blockIdx = cuda_double_position.block;
static constexpr const auto& blockDim = cuda_double_position.block_size;
static constexpr const auto& gridDim = cuda_double_position.grid_size;
constexpr int warpSize = 32;

#define CUDA_DOUBLE_VECTORS(name, T)                                            \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }            \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
CUDA_DOUBLE_VECTORS(float, float)
CUDA_DOUBLE_VECTORS(double, double)
CUDA_DOUBLE_VECTORS(int, int)
CUDA_DOUBLE_VECTORS(uint, unsigned)
CUDA_DOUBLE_VECTORS(uchar, unsigned char)

// CUDA_ERROR_LAUNCH_FAILED and CUDA_ERROR_ASSERT. cuda.h would double the time to compile.
[[noreturn]] inline void __trap() { cuda_double_fault(719); }
#define assert(condition) ((condition) ? void() : cuda_double_fault(710))

inline void __syncthreads() { cuda_double_sync_block(false); }
inline int __syncthreads_count(int vote) { return cuda_double_sync_block(vote); }
inline int __syncthreads_or(int vote) { return cuda_double_sync_block(vote) > 0; }
inline int __syncthreads_and(int vote) { return cuda_double_sync_block(!vote) == 0; }
inline void __syncwarp(unsigned = ~0U) { cuda_double_ballot(false); }
inline void __threadfence() {}
inline void __threadfence_block() {}
inline unsigned __ballot_sync(unsigned mask, int vote) { return cuda_double_ballot(vote) & mask; }
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

namespace cuda_double {

inline int lane() {
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % warpSize;
}

/// Reads lane `source` of the caller's group of `width`, or the caller's own if there is none.
template <typename T>
T shuffle(T value, int source, int width) {
  union {
    uint64_t bits;
    T value;
  } word{};
  word.value = value;
  bool inside = source >= 0 && source < width;
  word.bits = cuda_double_shuffle(word.bits, inside ? lane() / width * width + source : lane());
  return word.value;
}

template <typename T>
T exchange(T* address, std::type_identity_t<T> value) {
  T old = *address;
  *address = value;
  return old;
}

}  // namespace cuda_double

#define CUDA_DOUBLE_SHUFFLE(name, source)                        \
  template <typename T>                                          \
  T name(unsigned, T value, int operand, int width = warpSize) { \
    return cuda_double::shuffle(value, source, width);           \
  }
CUDA_DOUBLE_SHUFFLE(__shfl_sync, operand&(width - 1))
CUDA_DOUBLE_SHUFFLE(__shfl_up_sync, cuda_double::lane() % width - operand)
CUDA_DOUBLE_SHUFFLE(__shfl_down_sync, cuda_double::lane() % width + operand)
CUDA_DOUBLE_SHUFFLE(__shfl_xor_sync, (cuda_double::lane() % width) ^ operand)

template <typename A, typename B>
std::common_type_t<A, B> min(A a, B b) {
  return b < a || a != a ? b : a;
}
template <typename A, typename B>
std::common_type_t<A, B> max(A a, B b) {
  return b > a || a != a ? b : a;
}

#define CUDA_DOUBLE_ATOMIC(name, result)              \
  template <typename T>                               \
  T name(T* address, std::type_identity_t<T> value) { \
    return cuda_double::exchange(address, result);    \
  }
CUDA_DOUBLE_ATOMIC(atomicAdd, *address + value)
CUDA_DOUBLE_ATOMIC(atomicSub, *address - value)
CUDA_DOUBLE_ATOMIC(atomicExch, value)
CUDA_DOUBLE_ATOMIC(atomicMin, min(*address, value))
CUDA_DOUBLE_ATOMIC(atomicMax, max(*address, value))
CUDA_DOUBLE_ATOMIC(atomicAnd, *address& value)
CUDA_DOUBLE_ATOMIC(atomicOr, *address | value)
CUDA_DOUBLE_ATOMIC(atomicXor, *address ^ value)

template <typename T>
T atomicCAS(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return cuda_double::exchange(address, *address == expected ? value : *address);
}

template <typename T>
T __ldg(const T* address) {
  return *address;
}
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float __fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
// glibc declares these names, and does not export them.
#define __expf expf
#define __logf logf
#define __powf powf
#define __sinf sinf
#define __cosf cosf

// The compiler does not instrument the C library's.
inline void* cuda_double_memcpy(void* target, const void* source, size_t size) {
  cuda_double_access(source, size, false);
  cuda_double_access(target, size, true);
  return __builtin_memcpy(target, source, size);
}
inline void* cuda_double_memset(void* target, int value, size_t size) {
  cuda_double_access(target, size, true);
  return __builtin_memset(target, value, size);
}
#define memcpy cuda_double_memcpy
#define memset cuda_double_memset
extern "C" int printf(const char* format, ...);
