#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "dtype.h"
#include "elements/box.h"
#include "elements/operation.h"
#include "elements/routine.h"
#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

/// Elementwise operations from some inputs to one output, as routines that run on a block of
/// elements in turn. It never changes once it is built, so any thread may use it.
///
/// Each value of a block lies in a slot: first the inputs, then the output, and then registers.
class Formula {
 public:
  static constexpr size_t kMaxSlots = 128;

  /// Where a block's values lie. The inputs are only read.
  using Slots = std::array<std::byte*, kMaxSlots>;

  /// A task's memory for registers, which fits the first cache.
  struct alignas(64) Workspace {
    std::array<std::byte, size_t{32} << 10U> bytes;
  };

  /// The longest block for which a workspace holds the registers and `spareCount` more.
  [[nodiscard]] int64_t capacity(size_t spareCount = 0) const;

  /// Places the registers for blocks of up to `length`, and fills the constant ones. The spare ones
  /// lie in the slots after them.
  void prepare(Workspace& workspace, int64_t length, size_t spareCount, Slots& slots) const;

  [[nodiscard]] size_t slotCount() const { return inputCount_ + 1 + registerCount_; }

  /// For each element, in the units of tasks.h.
  [[nodiscard]] int64_t cost() const { return cost_; }

  /// The output may lie where an input of its width does.
  void run(const Slots& slots, int64_t count) const {
    for (const auto& [routine, operands, result] : instructions_) {
      routine(slots[operands[0]], slots[operands[1]], slots[operands[2]], slots[result], count);
    }
  }

 private:
  friend class FormulaBuilder;

  struct Instruction {
    Routine routine;
    std::array<size_t, 3> operands;
    size_t result;
  };

  struct Constant {
    size_t slot;
    int64_t width;
    Bytes<kMaxWidth> element;
  };

  std::vector<Instruction> instructions_;
  std::vector<Constant> constants_;
  size_t inputCount_ = 0;
  size_t registerCount_ = 0;
  int64_t widest_ = 1;
  int64_t cost_ = 1;
};

/// Builds one formula, on one thread. Every result is rounded to its dtype, whatever it is computed
/// in. Operands that do not suit an operation throw `INVALID_ARGUMENT`.
class FormulaBuilder {
 public:
  struct Term {
    size_t value;
    DType dtype;
  };

  FormulaBuilder(std::span<const DType> inputs, kernels::InstructionSet set);

  [[nodiscard]] Term input(size_t index) const { return {index, inputs_[index]}; }
  Term constant(DType dtype, const std::byte* element);
  Term apply(Operation operation, std::span<const Term> operands);
  Term convert(Term x, DType dtype);
  Term bitcast(Term x, DType dtype);

  Formula finish(Term output);

 private:
  size_t append(const Routine& routine, std::array<size_t, 3> operands);
  Term shift(Operation operation, Term x, Term amount);
  void assignSlots();

  std::span<const DType> inputs_;
  kernels::InstructionSet set_;
  Formula formula_;
  size_t valueCount_;
};

}  // namespace tensorport::cpu
