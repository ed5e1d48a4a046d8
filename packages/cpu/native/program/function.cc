#include "program/function.h"

#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace tensorport::cpu {

Function::Function(const Attribute& source, kernels::InstructionSet set) {
  for (const Attribute& type : source["parameters"].items()) {
    addValue(type);
  }
  parameterCount = types.size();
  const std::vector<Attribute> steps = source["steps"].items();
  nodes.reserve(steps.size());
  for (const Attribute& step : steps) {
    addStep(step, set);
  }
  for (const Attribute& output : source["outputs"].items()) {
    outputs.push_back(use(output));
  }
}

void Function::addValue(const Attribute& source) {
  Type type{.dtype = source["dtype"].dtype()};
  for (const Size& size : source["shape"].sizes()) {
    type.sizes.push_back(size.number);
    type.openAxes |= static_cast<uint64_t>(size.isPosition) << (type.sizes.size() - 1);
  }
  types.push_back(type);
  lastUses.push_back(nodes.size());
}

size_t Function::use(const Attribute& value) {
  const auto index = static_cast<size_t>(value.integer());
  if (index >= types.size()) {
    value.refuse("values that come before");
  }
  lastUses[index] = nodes.size();
  return index;
}

void Function::addStep(const Attribute& source, kernels::InstructionSet set) {
  const bool isKernel = source["kind"].text() == "kernel";
  Node node{.kind = source[isKernel ? "target" : "kind"].text(),
            .label = std::string(source.has("label") ? source["label"].text() : ""),
            .firstOperand = operands.size(),
            .firstResult = types.size()};
  try {
    const Registration* registration = Registration::find(node.kind);
    require(registration != nullptr, "the cpu backend has no such step");
    node.kind = registration->kind;
    std::vector<DType> operandDTypes;
    for (const Attribute& operand : source["operands"].items()) {
      operands.push_back(use(operand));
      operandDTypes.push_back(types[operands.back()].dtype);
    }
    std::vector<DType> resultDTypes;
    for (const Attribute& result : source["results"].items()) {
      addValue(result);
      resultDTypes.push_back(types.back().dtype);
    }
    node.operandCount = operandDTypes.size();
    node.resultCount = resultDTypes.size();
    node.step = registration->factory({.attributes = isKernel ? source["attributes"] : source,
                                       .operands = operandDTypes,
                                       .results = resultDTypes,
                                       .instructionSet = set});
  } catch (const Error& error) {
    const bool isMalformed = std::strcmp(error.code().name, kInvalidArgument.name) == 0;
    node.blame(isMalformed ? &kCompileFailed : nullptr);
  }
  if (node.step->joinsRuns()) {
    joiningSteps.push_back(nodes.size());
  }
  nodes.push_back(std::move(node));
}

void Function::Node::blame(const ErrorCode* code) const {
  const Error error = Error::from(std::current_exception());
  const std::string problem = error.what();
  // The text of a check that fails is the whole message.
  const bool needsSubject = kind != "check" || code != nullptr;
  const std::string subject = label.empty() ? "the step " + std::string(kind) : label;
  throw Error(code != nullptr ? *code : error.code(),
              (needsSubject ? subject + ": " : "") + problem + (problem.ends_with('.') ? "" : "."));
}

}  // namespace tensorport::cpu
