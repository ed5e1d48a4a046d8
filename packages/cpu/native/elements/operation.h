#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tensorport::cpu {

/// The elementwise operations of graph's IR, by their number of operands.
enum class Operation : uint8_t {
  kNegate,
  kAbs,
  kSign,
  kSqrt,
  kRsqrt,
  kExponential,
  kExpm1,
  kLog,
  kLog1p,
  kLogistic,
  kTanh,
  kErf,
  kNormalTail,
  kGelu,
  kSine,
  kCosine,
  kFloor,
  kCeil,
  kRound,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kPower,
  kAtan2,
  kMaximum,
  kMinimum,
  kShiftLeft,
  kShiftRight,
  kAnd,
  kOr,
  kXor,
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kSelect,
};

/// In the order of `Operation`.
inline constexpr auto kOperationNames = std::to_array<std::string_view>({
    "negate",    "abs",         "sign",      "sqrt",  "rsqrt", "exponential", "expm1",
    "log",       "log1p",       "logistic",  "tanh",  "erf",   "normalTail",  "gelu",
    "sine",      "cosine",      "floor",     "ceil",  "round", "add",         "subtract",
    "multiply",  "divide",      "remainder", "power", "atan2", "maximum",     "minimum",
    "shiftLeft", "shiftRight",  "and",       "or",    "xor",   "equal",       "notEqual",
    "less",      "lessOrEqual", "select",
});

constexpr std::string_view nameOf(Operation operation) {
  return kOperationNames[static_cast<size_t>(operation)];
}

constexpr std::optional<Operation> operationNamed(std::string_view name) {
  for (size_t at = 0; at < kOperationNames.size(); ++at) {
    if (kOperationNames[at] == name) return static_cast<Operation>(at);
  }
  return std::nullopt;
}

constexpr size_t operandCountOf(Operation operation) {
  if (operation == Operation::kSelect) return 3;
  return operation < Operation::kAdd ? 1 : 2;
}

constexpr bool isComparison(Operation operation) {
  return operation >= Operation::kEqual && operation <= Operation::kLessOrEqual;
}

}  // namespace tensorport::cpu
