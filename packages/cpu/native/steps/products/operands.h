#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "dtype.h"
#include "steps/step.h"
#include "steps/view.h"
#include "tensorport/kernels/array.h"
#include "tensorport/kernels/slice.h"

// A step's values and attributes, as the kernels package takes them.

namespace tensorport::cpu {

inline kernels::Element kernelElementOf(DType dtype) {
  switch (dtype) {
    case DType::kFloat32:
      return kernels::Element::kFloat32;
    case DType::kBfloat16:
      return kernels::Element::kBfloat16;
    case DType::kInt32:
      return kernels::Element::kInt32;
    case DType::kInt16:
      return kernels::Element::kInt16;
    case DType::kInt8:
      return kernels::Element::kInt8;
    case DType::kUint8:
      return kernels::Element::kUint8;
    case DType::kBool:
      return kernels::Element::kBool;
    default:
      return kernels::Element::kOther;
  }
}

/// It borrows the view's shape and strides.
inline kernels::Array arrayOf(const View& view) {
  return {view.data, kernelElementOf(view.dtype), view.shape, view.strides};
}

/// Refuses the step if a kernel's check fails.
template <typename... Arguments>
void checkKernel(const Arguments&... arguments) {
  try {
    check(arguments...);
  } catch (const std::invalid_argument& problem) {
    refuse(problem.what());
  }
}

/// The bytes from one element to the next along an axis, or 0 if there is no next.
inline int64_t pitchOf(const View& view, size_t axis) {
  return view.shape[axis] > 1 && view.count() > 0 ? view.strides[axis] * widthOf(view.dtype) : 0;
}

/// Has an operand copied, unless the elements of its last axis are side by side.
inline void makeRowsDense(Planning& planning, size_t operand) {
  const View& view = planning.operand(operand);
  if (view.rank() > 0 && !arrayOf(view).hasDenseRows()) {
    planning.makeDense(operand);
  }
}

inline kernels::Activation activationOf(const Attribute& attribute) {
  const int64_t number = attribute.integer();
  if (number < 0 || number > static_cast<int64_t>(kernels::Activation::kRelu6)) {
    attribute.refuse("0 (none), 1 (relu), 2 (gelu) or 3 (relu6)");
  }
  return static_cast<kernels::Activation>(number);
}

/// Sizes, strides or dilations.
inline Dims positivesOf(const Attribute& attribute) {
  const Dims numbers = attribute.integers();
  for (const int64_t number : numbers) {
    if (number < 1) {
      attribute.refuse("a list of numbers from 1 up");
    }
  }
  return numbers;
}

}  // namespace tensorport::cpu
