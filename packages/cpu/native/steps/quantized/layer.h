#pragma once

#include <cstddef>
#include <cstdint>

#include "steps/quantized/codes.h"

namespace tensorport::cpu {

/// The attribute `vnni` can rule that instruction out, as if the CPU lacked it.
inline bool takesDots(const Definition& definition) {
  using enum kernels::InstructionSet;
  const Attribute& attributes = definition.attributes;
  if (attributes.has("vnni") && !attributes["vnni"].boolean()) return false;
  const kernels::DotProducts products = kernels::supportedDotProducts();
  return definition.instructionSet == kAvx512
             ? products.vnni
             : definition.instructionSet == kAvx2 && products.avxVnni;
}

/// A step whose operands begin with codes, weights, and the three arrays of a `CodeTail`.
class CodeLayer : public Step {
 protected:
  CodeLayer(const Definition& definition, size_t operandCount)
      : table_(definition, operandCount),
        movement_(definition.attributes),
        set_(definition.instructionSet),
        takesDots_(takesDots(definition)),
        givesCodes_(definition.results[0] == DType::kUint8),
        range_(givesCodes_ ? codeLimitsIn(definition.attributes) : CodeLimits()) {}

  void planTail(Planning& planning, const Dims& shape) const {
    takeDense(planning, 2, DType::kInt32, shape);
    takeDense(planning, 3, DType::kFloat32, shape);
    takeDense(planning, 4, DType::kFloat32, shape);
    table_.plan(planning);
  }

  [[nodiscard]] CodeTail tailOf(const Call& call, int64_t first) const {
    return {.offsets = call.operand(2).as<int32_t>() + first,
            .scales = call.operand(3).as<float>() + first,
            .shifts = call.operand(4).as<float>() + first,
            .givesCodes = givesCodes_,
            .range = range_};
  }

  ClosingTable table_;
  CodeMovement movement_;
  kernels::InstructionSet set_;
  bool takesDots_;
  bool givesCodes_;
  CodeLimits range_;
};

}  // namespace tensorport::cpu
