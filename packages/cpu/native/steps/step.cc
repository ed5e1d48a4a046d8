#include "steps/step.h"

#include <string>
#include <string_view>
#include <utility>

#include "tensorport/error.h"

namespace tensorport::cpu {
namespace {

/// Only the addon's static initializers write it.
constinit const Registration* lastRegistration = nullptr;

}  // namespace

std::string describe(const Dims& dims) {
  std::string text = "[";
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    text += axis == 0 ? "" : ", ";
    text += std::to_string(dims[axis]);
  }
  return text + "]";
}

std::string describe(const View& view) {
  return std::string(nameOf(view.dtype)) + " " + describe(view.shape);
}

void refuse(std::string_view problem) { throw Error(kInvalidArgument, std::string(problem)); }

void Definition::requireCounts(size_t operandCount, size_t resultCount) const {
  const auto requireCount = [](const char* what, size_t count, size_t expected) {
    if (count != expected) {
      refuse(std::string("the number of its ") + what + " must be " + std::to_string(expected) +
             ", but is " + std::to_string(count));
    }
  };
  requireCount("operands", operands.size(), operandCount);
  requireCount("results", results.size(), resultCount);
}

void Planning::requireResult(size_t index, DType dtype, const Dims& shape) const {
  const View& stated = results[index];
  if (stated.dtype != dtype || stated.shape != shape) {
    refuse("its result must be " + describe(View{.dtype = dtype, .shape = shape}) + ", but is " +
           describe(stated));
  }
}

Registration::Registration(std::string_view kind, StepFactory factory) noexcept
    : kind(kind), factory(factory), next_(std::exchange(lastRegistration, this)) {}

const Registration* Registration::find(std::string_view kind) {
  const Registration* found = lastRegistration;
  while (found != nullptr && found->kind != kind) {
    found = found->next_;
  }
  return found;
}

}  // namespace tensorport::cpu
