#include "elements/routines.h"

#include <cstring>
#include <string>

#include "elements/plain.h"
#include "elements/tasks.h"
#include "steps/step.h"

namespace tensorport::cpu {
namespace {

using kernels::InstructionSet;

constexpr int64_t kVectorMathCost = 8;
constexpr int64_t kScalarMathCost = 16 * kScalarCost;

/// Whether the bits of the result are the same for signed and unsigned operands.
constexpr bool ignoresSign(Operation operation) {
  using enum Operation;
  return operation == kAdd || operation == kSubtract || operation == kMultiply ||
         operation == kNegate || (operation >= kShiftLeft && operation <= kNotEqual);
}

constexpr bool isSlowOnScalars(Operation operation) {
  using enum Operation;
  return (operation >= kExponential && operation <= kCosine) ||
         (operation >= kRemainder && operation <= kAtan2);
}

constexpr uint8_t narrowWidthOf(DType dtype) { return static_cast<uint8_t>(widthOf(dtype)); }

}  // namespace

void Routine::runTail(std::array<const void*, 3> operands, void* results, int64_t first,
                      int64_t count) const {
  using Group = std::array<std::byte, kGroup * sizeof(double)>;
  alignas(64) std::array<Group, 4> groups;
  for (size_t at = 0; at < operands.size() && operandWidths[at] > 0; ++at) {
    const int64_t width = operandWidths[at];
    groups[at] = {};
    std::memcpy(groups[at].data(), static_cast<const std::byte*>(operands[at]) + first * width,
                count * width);
  }
  loop(groups[0].data(), groups[1].data(), groups[2].data(), groups[3].data(), kGroup);
  std::memcpy(static_cast<std::byte*>(results) + first * resultWidth, groups[3].data(),
              count * resultWidth);
}

const Routines& Routines::of(InstructionSet set) {
  const auto made = []<InstructionSet kSet>() -> const Routines& {
    static const Routines routines(kSet);
    return routines;
  };
  switch (set) {
    case InstructionSet::kAvx512:
      return made.operator()<InstructionSet::kAvx512>();
    case InstructionSet::kAvx2:
      return made.operator()<InstructionSet::kAvx2>();
    case InstructionSet::kSse4:
      return made.operator()<InstructionSet::kSse4>();
    default:
      return made.operator()<InstructionSet::kBaseline>();
  }
}

Routines::Routines(InstructionSet set) : folds_(TENSORPORT_FOR_SET(set, foldLoops)()) {
  for (const OperationLoop& entry : plainOperationLoops()) {
    add(entry, false, isSlowOnScalars(entry.operation) ? kScalarMathCost : kScalarCost);
  }
  for (const ConversionLoop& entry : plainConversionLoops()) add(entry, false);
  for (const auto& entry : TENSORPORT_FOR_SET(set, arithmeticLoops)()) add(entry, true, 1);
  for (const auto& entry : TENSORPORT_FOR_SET(set, mathLoops)()) add(entry, true, kVectorMathCost);
  for (const auto& entry : TENSORPORT_FOR_SET(set, conversionLoops)()) add(entry, true);
}

void Routines::add(const OperationLoop& entry, bool isVector, int64_t cost) {
  const auto [operation, dtype, loop] = entry;
  const uint8_t width = narrowWidthOf(dtype);
  Routine routine{loop,
                  {},
                  isComparison(operation) ? uint8_t{1} : width,
                  isVector,
                  static_cast<uint16_t>(cost)};
  std::fill_n(routine.operandWidths.begin(), operandCountOf(operation), width);
  if (operation == Operation::kSelect) routine.operandWidths[0] = 1;
  for (size_t at = 0; at < kDTypes.size(); ++at) {
    const auto other = static_cast<DType>(at);
    const bool isTwin = isInteger(dtype) && isInteger(other) && ignoresSign(operation) &&
                        infoOf(other).bits == infoOf(dtype).bits;
    const bool isMoved = operation == Operation::kSelect && widthOf(other) == width;
    if (other == dtype || isTwin || isMoved) {
      operations_[static_cast<size_t>(operation)][at] = routine;
    }
  }
}

void Routines::add(const ConversionLoop& entry, bool isVector) {
  const bool encodes = isFloat(entry.to) && widthOf(entry.to) < 4;
  const int64_t cost = isVector ? 1 : kScalarCost * (encodes ? 4 : 1);
  conversions_[static_cast<size_t>(entry.from)][static_cast<size_t>(entry.to)] = {
      entry.loop,
      {narrowWidthOf(entry.from)},
      narrowWidthOf(entry.to),
      isVector,
      static_cast<uint16_t>(cost)};
}

Routines::Choice Routines::choose(Operation operation, DType dtype) const {
  const ByDType& routines = operations_[static_cast<size_t>(operation)];
  for (DType wide = dtype;; wide = widerThan(wide)) {
    if (const Routine& routine = routines[static_cast<size_t>(wide)]) return {wide, routine};
    if (wide == widestOf(wide)) break;
  }
  refuse(std::string(nameOf(operation)) + " cannot take " + std::string(nameOf(dtype)));
}

Loop Routines::fold(Operation operation, DType dtype) const {
  for (const OperationLoop& entry : folds_) {
    if (entry.operation == operation && entry.dtype == dtype) return entry.loop;
  }
  return nullptr;
}

}  // namespace tensorport::cpu
