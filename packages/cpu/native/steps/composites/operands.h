#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "steps/step.h"

namespace tensorport::cpu {

/// A dense array as `[outer, length, inner]`.
struct Around {
  int64_t outer;
  int64_t length;
  int64_t inner;
};

/// `length` is that of `count` axes from `axis` on. Refuses axes that the view lacks.
inline Around around(const View& view, int64_t axis, int64_t count = 1) {
  const auto rank = static_cast<int64_t>(view.rank());
  require(axis >= 0 && axis < rank && count > 0 && count <= rank - axis, "an axis is out of range");
  const std::span<const int64_t> shape(view.shape);
  return {productOf(shape.first(axis)), productOf(shape.subspan(axis, count)),
          productOf(shape.subspan(axis + count))};
}

/// Refuses an operand of another type, and has it copied unless it is dense.
inline void takeDense(Planning& planning, size_t index, DType dtype, const Dims& shape) {
  const View& operand = planning.operand(index);
  if (operand.dtype != dtype || !(operand.shape == shape)) {
    refuse("operand " + std::to_string(index) + " must be " +
           describe(View{.dtype = dtype, .shape = shape, .strides = {}}) + ", but is " +
           describe(operand));
  }
  planning.makeDense(index);
}

/// Hands out arrays from a step's scratch, or with none, adds up the bytes that they take.
class Carver {
 public:
  explicit Carver(std::byte* scratch = nullptr) : scratch_(scratch) {}

  template <typename T>
  T* take(int64_t count) {
    constexpr int64_t kAlignment = 64;
    T* array = scratch_ == nullptr ? nullptr : reinterpret_cast<T*>(scratch_ + byteLength_);
    const int64_t room = checkedAdd(checkedMultiply(count, sizeof(T)), kAlignment - 1);
    byteLength_ = checkedAdd(byteLength_, room / kAlignment * kAlignment);
    return array;
  }

  [[nodiscard]] int64_t byteLength() const { return byteLength_; }

 private:
  std::byte* scratch_;
  int64_t byteLength_ = 0;
};

}  // namespace tensorport::cpu
