#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "xla/ffi/api/ffi.h"

// What the custom calls share. XLA owns a call's buffers, which last until it returns. A program
// may pass any shapes, so each call checks them before it touches memory.

namespace tensorport::kernels {

using Shape = std::vector<int64_t>;

template <typename Buffer>
Shape shapeOf(const Buffer& buffer) {
  return {buffer.dimensions().begin(), buffer.dimensions().end()};
}

inline std::string describe(const Shape& shape) {
  std::string text;
  for (const int64_t size : shape) {
    text += (text.empty() ? "" : ", ") + std::to_string(size);
  }
  return "[" + text + "]";
}

inline void require(bool condition, const char* problem) {
  if (!condition) {
    throw std::invalid_argument(problem);
  }
}

template <typename Buffer>
void requireShape(const char* name, const Buffer& buffer, const Shape& expected) {
  if (!std::ranges::equal(buffer.dimensions(), expected)) {
    throw std::invalid_argument(std::string(name) + " must be " + describe(expected) + ", but is " +
                                describe(shapeOf(buffer)));
  }
}

/// The elements of one of the operands that only some calls have.
template <xla::ffi::DataType kType>
auto* extraOperand(const char* name, const xla::ffi::RemainingArgs& extras, size_t position,
                   const Shape& shape) {
  const auto buffer = extras.get<xla::ffi::Buffer<kType>>(position);
  if (buffer.has_error()) {
    throw std::invalid_argument(std::string(name) + " is missing, or has the wrong type");
  }
  requireShape(name, buffer.value(), shape);
  return buffer.value().typed_data();
}

constexpr int64_t divideRoundingUp(int64_t dividend, int64_t divisor) {
  return (dividend / divisor) + (dividend % divisor == 0 ? 0 : 1);
}

}  // namespace tensorport::kernels
