#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <stdexcept>

namespace tensorport::kernels {

/// The dtypes that kernels tell apart.
enum class Element : uint8_t { kFloat32, kBfloat16, kInt32, kInt16, kInt8, kUint8, kBool, kOther };

/// Core's name for it.
const char* nameOf(Element element);

/// Its bytes.
int64_t widthOf(Element element);

using Integers = std::span<const int64_t>;

/// An operand or a result. It borrows all that it points to, which lasts until the kernel returns.
struct Array {
  /// The element whose indices are all 0. No check of shapes reads it.
  void* data = nullptr;
  Element element = Element::kOther;
  Integers shape;
  /// In elements. One may be 0 or negative, and means nothing where the size is below 2.
  Integers strides;

  [[nodiscard]] size_t rank() const { return shape.size(); }

  [[nodiscard]] int64_t count() const {
    // Unsigned, since the sizes before a 0 may multiply to anything.
    uint64_t count = 1;
    for (const int64_t size : shape) {
      count *= static_cast<uint64_t>(size);
    }
    return static_cast<int64_t>(count);
  }

  /// Whether the elements along the last axis lie side by side.
  [[nodiscard]] bool hasDenseRows() const { return shape.back() < 2 || strides.back() == 1; }

  template <typename T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(data);
  }
};

// A program may give any operands, so each kernel has a check that must pass before it runs. These
// throw `std::invalid_argument`, and allocate only then.

inline void require(bool condition, const char* problem) {
  if (!condition) {
    throw std::invalid_argument(problem);
  }
}

void requireElement(const char* name, const Array& array, Element element);

/// The shape must be `leading` and then `trailing`.
void requireArray(const char* name, const Array& array, Element element, Integers leading,
                  std::initializer_list<int64_t> trailing = {});

constexpr int64_t divideRoundingUp(int64_t dividend, int64_t divisor) {
  return (dividend / divisor) + (dividend % divisor == 0 ? 0 : 1);
}

}  // namespace tensorport::kernels
