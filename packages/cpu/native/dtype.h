#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tensorport::cpu {

/// The dtypes of core's dtypes.ts. In memory an element takes at least a byte: a bool is true
/// unless it is 0, a narrow integer is its value as an int8 or a uint8, and a float4 is its four
/// bits.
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

enum class DTypeKind : uint8_t { kBool, kSigned, kUnsigned, kFloat, kComplex };

struct DTypeInfo {
  std::string_view name;
  DTypeKind kind;
  /// The width of an element in a host array, where those below 8 share a byte.
  int bits;
};

/// In the order of `DType`.
inline constexpr std::array<DTypeInfo, 25> kDTypes{{
    {"bool", DTypeKind::kBool, 8},
    {"int2", DTypeKind::kSigned, 2},
    {"int4", DTypeKind::kSigned, 4},
    {"int8", DTypeKind::kSigned, 8},
    {"int16", DTypeKind::kSigned, 16},
    {"int32", DTypeKind::kSigned, 32},
    {"int64", DTypeKind::kSigned, 64},
    {"uint2", DTypeKind::kUnsigned, 2},
    {"uint4", DTypeKind::kUnsigned, 4},
    {"uint8", DTypeKind::kUnsigned, 8},
    {"uint16", DTypeKind::kUnsigned, 16},
    {"uint32", DTypeKind::kUnsigned, 32},
    {"uint64", DTypeKind::kUnsigned, 64},
    {"float4e2m1", DTypeKind::kFloat, 4},
    {"float8e8m0", DTypeKind::kFloat, 8},
    {"float8e4m3fn", DTypeKind::kFloat, 8},
    {"float8e4m3fnuz", DTypeKind::kFloat, 8},
    {"float8e5m2", DTypeKind::kFloat, 8},
    {"float8e5m2fnuz", DTypeKind::kFloat, 8},
    {"float16", DTypeKind::kFloat, 16},
    {"bfloat16", DTypeKind::kFloat, 16},
    {"float32", DTypeKind::kFloat, 32},
    {"float64", DTypeKind::kFloat, 64},
    {"complex64", DTypeKind::kComplex, 64},
    {"complex128", DTypeKind::kComplex, 128},
}};

/// The bytes of the widest element.
inline constexpr int64_t kMaxWidth = 16;

constexpr const DTypeInfo& infoOf(DType dtype) { return kDTypes[static_cast<size_t>(dtype)]; }
constexpr std::string_view nameOf(DType dtype) { return infoOf(dtype).name; }
constexpr DTypeKind kindOf(DType dtype) { return infoOf(dtype).kind; }

/// The bytes that an element takes in memory.
constexpr int64_t widthOf(DType dtype) { return (infoOf(dtype).bits + 7) / 8; }

constexpr bool isFloat(DType dtype) { return kindOf(dtype) == DTypeKind::kFloat; }
constexpr bool isInteger(DType dtype) {
  return kindOf(dtype) == DTypeKind::kSigned || kindOf(dtype) == DTypeKind::kUnsigned;
}

constexpr std::optional<DType> dtypeNamed(std::string_view name) {
  for (size_t at = 0; at < kDTypes.size(); ++at) {
    if (kDTypes[at].name == name) return static_cast<DType>(at);
  }
  return std::nullopt;
}

}  // namespace tensorport::cpu
