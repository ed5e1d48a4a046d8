#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tensorport::cpu {

/// The dtypes of core. An element narrower than a byte lies in the low bits of a byte of its own.
/// A caller can fill the other bits, or give a bool above 1, so no step relies on them for safety.
enum class DType : uint8_t {
  kBool,
  kInt2,
  kInt4,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUint2,
  kUint4,
  kUint8,
  kUint16,
  kUint32,
  kUint64,
  kFloat4e2m1,
  kFloat8e8m0,
  kFloat8e4m3fn,
  kFloat8e4m3fnuz,
  kFloat8e5m2,
  kFloat8e5m2fnuz,
  kFloat16,
  kBfloat16,
  kFloat32,
  kFloat64,
  kComplex64,
  kComplex128,
};

struct DTypeInfo {
  std::string_view name;
  int bits;
};

/// In the order of `DType`.
inline constexpr std::array<DTypeInfo, 25> kDTypes{{
    {"bool", 8},           {"int2", 2},       {"int4", 4},           {"int8", 8},
    {"int16", 16},         {"int32", 32},     {"int64", 64},         {"uint2", 2},
    {"uint4", 4},          {"uint8", 8},      {"uint16", 16},        {"uint32", 32},
    {"uint64", 64},        {"float4e2m1", 4}, {"float8e8m0", 8},     {"float8e4m3fn", 8},
    {"float8e4m3fnuz", 8}, {"float8e5m2", 8}, {"float8e5m2fnuz", 8}, {"float16", 16},
    {"bfloat16", 16},      {"float32", 32},   {"float64", 64},       {"complex64", 64},
    {"complex128", 128},
}};

constexpr std::string_view nameOf(DType dtype) { return kDTypes[static_cast<size_t>(dtype)].name; }

constexpr int bitsOf(DType dtype) { return kDTypes[static_cast<size_t>(dtype)].bits; }

/// The bytes that one element takes.
constexpr int64_t widthOf(DType dtype) { return (bitsOf(dtype) + 7) / 8; }

}  // namespace tensorport::cpu
