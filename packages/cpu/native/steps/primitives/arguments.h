#pragma once

// What several primitives read from their attributes.

#include <cstddef>

#include "elements/box.h"
#include "elements/operation.h"
#include "steps/step.h"

namespace tensorport::cpu {

/// The dtype of the operand of a step that has one, and one result.
inline DType soleOperandOf(const Definition& definition) {
  definition.requireCounts(1, 1);
  return definition.operands[0];
}

/// Refuses an axis that `rank` lacks.
inline size_t axisWithin(int64_t axis, size_t rank) {
  require(axis >= 0 && axis < static_cast<int64_t>(rank), "an axis is out of range");
  return static_cast<size_t>(axis);
}

/// A bit for each of `axes`. Refuses one that repeats, or that `rank` lacks.
uint64_t maskOfAxes(const Dims& axes, size_t rank);

/// The operation of a `Reducer`. Bools add as `or`, and multiply as `and`.
Operation reducerOf(const Attribute& name, DType dtype);

/// A number or its string as an element of `dtype`.
Bytes<kMaxWidth> elementOf(const Attribute& number, DType dtype);

}  // namespace tensorport::cpu
