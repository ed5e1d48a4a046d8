#include "elements/formula.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "elements/conversion.h"
#include "elements/routines.h"
#include "steps/step.h"

namespace tensorport::cpu {
namespace {

using Term = FormulaBuilder::Term;

/// A longer block gains nothing, and pushes the registers out of the first cache.
constexpr int64_t kLongestBlock = 2048;

constexpr int64_t kRegisterAlignment = 64;

DType unsignedOf(DType dtype) {
  for (auto at = static_cast<size_t>(DType::kUint2);; ++at) {
    if (kDTypes[at].bits == infoOf(dtype).bits) return static_cast<DType>(at);
  }
}

Routine copyRoutine(DType dtype) {
  const Loop loop = withWidth(widthOf(dtype), [](auto element) -> Loop {
    return [](const void* from, const void*, const void*, void* to, int64_t count) {
      std::memmove(to, from, count * sizeof element);
    };
  });
  const auto width = static_cast<uint8_t>(widthOf(dtype));
  return {loop, {width}, width, false, 1};
}

void checkOperands(Operation operation, std::span<const Term> operands) {
  const auto fail = [&](const std::string& problem) {
    refuse(std::string(nameOf(operation)) + " " + problem);
  };
  if (operands.size() != operandCountOf(operation)) {
    fail("cannot take " + std::to_string(operands.size()) + " operands");
  }
  if (operation == Operation::kSelect) {
    if (operands[0].dtype != DType::kBool) fail("needs a condition of bool");
    operands = operands.subspan(1);
  }
  if (operands.front().dtype != operands.back().dtype) {
    fail("mixes " + std::string(nameOf(operands.front().dtype)) + " and " +
         std::string(nameOf(operands.back().dtype)));
  }
}

}  // namespace

int64_t Formula::capacity(size_t spareCount) const {
  const auto count = static_cast<int64_t>(std::max<size_t>(registerCount_ + spareCount, 1));
  const int64_t each = int64_t{sizeof(Workspace)} / count & -kRegisterAlignment;
  return std::min(each / widest_, kLongestBlock);
}

void Formula::prepare(Workspace& workspace, int64_t length, size_t spareCount, Slots& slots) const {
  const int64_t each = (length * widest_ + kRegisterAlignment - 1) & -kRegisterAlignment;
  for (size_t at = 0; at < registerCount_ + spareCount; ++at) {
    slots[inputCount_ + 1 + at] = workspace.bytes.data() + static_cast<int64_t>(at) * each;
  }
  for (const auto& [slot, width, element] : constants_) {
    fill(width, element.data(), slots[slot], length);
  }
}

FormulaBuilder::FormulaBuilder(std::span<const DType> inputs, kernels::InstructionSet set)
    : inputs_(inputs), set_(set), valueCount_(inputs.size()) {
  formula_.inputCount_ = inputs.size();
  for (const DType dtype : inputs) formula_.widest_ = std::max(formula_.widest_, widthOf(dtype));
}

Term FormulaBuilder::constant(DType dtype, const std::byte* element) {
  Formula::Constant made{valueCount_++, widthOf(dtype), {}};
  std::memcpy(made.element.data(), element, made.width);
  formula_.constants_.push_back(made);
  formula_.widest_ = std::max(formula_.widest_, made.width);
  return {made.slot, dtype};
}

size_t FormulaBuilder::append(const Routine& routine, std::array<size_t, 3> operands) {
  for (size_t at = 1; at < operands.size(); ++at) {
    if (routine.operandWidths[at] == 0) operands[at] = operands[0];
  }
  formula_.instructions_.push_back({routine, operands, valueCount_});
  formula_.widest_ = std::max<int64_t>(formula_.widest_, routine.resultWidth);
  formula_.cost_ += routine.cost;
  return valueCount_++;
}

Term FormulaBuilder::apply(Operation operation, std::span<const Term> operands) {
  checkOperands(operation, operands);
  const DType dtype = operands.back().dtype;
  const bool shifts = operation == Operation::kShiftLeft || operation == Operation::kShiftRight;
  if (shifts && kindOf(dtype) == DTypeKind::kSigned)
    return shift(operation, operands[0], operands[1]);
  const auto [wide, routine] = Routines::of(set_).choose(operation, dtype);
  std::array<size_t, 3> values{};
  for (size_t at = 0; at < operands.size(); ++at) {
    const bool isCondition = operation == Operation::kSelect && at == 0;
    values[at] = isCondition ? operands[at].value : convert(operands[at], wide).value;
  }
  const size_t result = append(routine, values);
  return isComparison(operation) ? Term{result, DType::kBool} : convert({result, wide}, dtype);
}

/// Widening a signed integer would add ones for a shift to bring in.
Term FormulaBuilder::shift(Operation operation, Term x, Term amount) {
  const DType bits = unsignedOf(x.dtype);
  return convert(apply(operation, std::array{convert(x, bits), convert(amount, bits)}), x.dtype);
}

Term FormulaBuilder::convert(Term x, DType dtype) {
  const Conversion conversion(x.dtype, dtype, set_);
  for (const auto& leg : conversion.legs()) x.value = append(*leg.routine, {x.value});
  return {x.value, dtype};
}

Term FormulaBuilder::bitcast(Term x, DType dtype) {
  require(infoOf(x.dtype).bits == infoOf(dtype).bits, "a bitcast cannot change the width");
  if (dtype == DType::kBool) return convert({x.value, DType::kUint8}, dtype);
  if (infoOf(dtype).bits >= 8) return {x.value, dtype};
  // A narrow signed integer fills the rest of its byte with its sign.
  const auto integerOf = [](DType own) { return isFloat(own) ? DType::kUint4 : own; };
  return {convert({x.value, integerOf(x.dtype)}, integerOf(dtype)).value, dtype};
}

Formula FormulaBuilder::finish(Term output) {
  const auto& instructions = formula_.instructions_;
  if (instructions.empty() || instructions.back().result != output.value) {
    append(copyRoutine(output.dtype), {output.value});
  }
  assignSlots();
  return std::move(formula_);
}

/// Replaces values by slots. A register is free again after the last instruction that reads it.
void FormulaBuilder::assignSlots() {
  auto& instructions = formula_.instructions_;
  const size_t output = inputs_.size();
  const size_t never = instructions.size();
  std::vector<size_t> slots(valueCount_);
  std::vector<size_t> lastUses(valueCount_, never);
  for (size_t at = 0; at < instructions.size(); ++at) {
    for (const size_t value : instructions[at].operands) lastUses[value] = at;
  }
  for (size_t input = 0; input < output; ++input) {
    slots[input] = input;
    lastUses[input] = never;
  }
  const auto fresh = [&] { return output + ++formula_.registerCount_; };
  for (Formula::Constant& constant : formula_.constants_) {
    lastUses[constant.slot] = never;
    constant.slot = slots[constant.slot] = fresh();
  }

  std::vector<size_t> free;
  for (size_t at = 0; at < instructions.size(); ++at) {
    auto& [routine, operands, result] = instructions[at];
    const bool isLast = at + 1 == instructions.size();
    if (!isLast && free.empty()) free.push_back(fresh());
    result = slots[result] = isLast ? output : free.back();
    if (!isLast) free.pop_back();
    for (size_t& operand : operands) {
      if (lastUses[operand] == at) {
        free.push_back(slots[operand]);
        lastUses[operand] = never;
      }
      operand = slots[operand];
    }
  }
  // Each input may need a spare register.
  require(formula_.slotCount() + output <= Formula::kMaxSlots, "it holds too many values at once");
}

}  // namespace tensorport::cpu
