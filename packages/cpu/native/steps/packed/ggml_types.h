#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tensorport/kernels/instruction_set.h"
#include "vector/packed.h"

namespace tensorport::cpu {

/// One of GGUF's block types, with ggml's routines for it. Blocks are aligned to two bytes.
struct GgmlType {
  /// ggml's product of a row of blocks and a row of `GgmlInput`.
  using Dot = void (*)(int depth, float* result, size_t, const void* weights, size_t,
                       const void* input, size_t, int rowCount);

  std::string_view name;
  int64_t size;
  int64_t byteLength;
  void (*decode)(const std::byte* blocks, float* weights, int64_t count);

  /// For a type with routines of our own: the bytes before its quads, and those after them.
  LaneCoding coding = LaneCoding::kNone;
  int64_t headBytes = 0;
  int64_t tailBytes = 0;
  const int8_t* values = nullptr;

  /// For the others. The second is for AVX2, or on arm64 for NEON.
  Dot plainDot = nullptr;
  Dot vectorDot = nullptr;

  /// Also fills the tables that it reads.
  [[nodiscard]] Dot dotFor(kernels::InstructionSet set) const;
};

/// The blocks to which ggml rounds the input of a product.
struct GgmlInput {
  int64_t size;
  int64_t byteLength;
  void (*round)(const float* x, std::byte* blocks, int64_t count);

  static GgmlInput of(const GgmlType& type);
};

/// No type's blocks take more.
inline constexpr int64_t kMostGgmlBlockBytes = 256;

/// Null for any other name.
const GgmlType* findGgmlType(std::string_view name);

}  // namespace tensorport::cpu
