#pragma once

// Loops in standard C++, which between them serve every dtype. Each takes any count, and finishes
// an element before it reads the next, so an operand may be the results of a few elements before.

#include <cmath>
#include <cstring>
#include <span>

#include "vector/element_routines.h"

namespace tensorport::cpu {

/// On the dtypes of `widestOf`, and `select` on a dtype of each width.
std::span<const OperationLoop> plainOperationLoops();

/// From each dtype to its widest, from float64 to each, and from 64-bit integers to each integer.
std::span<const ConversionLoop> plainConversionLoops();

/// Null if the operation does not take this dtype.
Loop plainLoop(Operation operation, DType dtype);

/// NaN spreads, and -0 is less than 0.
inline double greaterOf(double a, double b) {
  if (std::isunordered(a, b)) return a + b;
  return a > b || (a == b && std::signbit(b)) ? a : b;
}

inline double lesserOf(double a, double b) { return -greaterOf(-a, -b); }

/// One memory holds several dtypes in turn, so it is read and written as bytes.
template <typename T>
T elementAt(const void* elements, int64_t index) {
  T element;
  std::memcpy(static_cast<void*>(&element),
              static_cast<const std::byte*>(elements) + index * int64_t{sizeof(T)}, sizeof(T));
  return element;
}

template <typename T>
void setElement(void* elements, int64_t index, T element) {
  std::memcpy(static_cast<std::byte*>(elements) + index * int64_t{sizeof(T)}, &element, sizeof(T));
}

}  // namespace tensorport::cpu
