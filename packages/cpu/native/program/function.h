#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "program/pace.h"
#include "schedule/timeline.h"
#include "steps/step.h"
#include "tensorport/error.h"

namespace tensorport::cpu {

/// A `StepFunction` whose steps are made. Only its timeline and its pace change, so any threads
/// may share it.
class Function {
 public:
  /// A `StepType`.
  struct Type {
    DType dtype;
    /// A position in the run's sizes for each axis whose bit is set in `openAxes`.
    Dims sizes;
    uint64_t openAxes;
  };

  /// A step, and where its values are.
  struct Node {
    std::unique_ptr<const Step> step;
    std::string_view kind;
    std::string label;
    /// A range of `operands`.
    size_t firstOperand = 0;
    size_t operandCount = 0;
    /// A range of values.
    size_t firstResult = 0;
    size_t resultCount = 0;

    /// Throws the exception that is being handled, as one about this step.
    [[noreturn]] void blame(const ErrorCode* code = nullptr) const;
  };

  /// Throws `COMPILE_FAILED` if it is malformed.
  Function(const Attribute& source, kernels::InstructionSet set);

  size_t parameterCount = 0;
  /// One for each value.
  std::vector<Type> types;
  /// For each value, the last step that needs it. For an output that is the number of steps.
  std::vector<size_t> lastUses;
  std::vector<Node> nodes;
  std::vector<size_t> operands;
  std::vector<size_t> outputs;
  /// The steps that gain from taking several runs at once.
  std::vector<size_t> joiningSteps;
  mutable Timeline timeline;
  mutable Pace pace;

 private:
  void addValue(const Attribute& type);
  size_t use(const Attribute& value);
  void addStep(const Attribute& source, kernels::InstructionSet set);
};

}  // namespace tensorport::cpu
