// The steps that take codes one at a time.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "elements/tasks.h"
#include "steps/quantized/codes.h"

namespace tensorport::cpu {
namespace {

/// Has an operand copied unless its rows are runs of neighbours that are worth a vector.
void takeRuns(Planning& planning, size_t index, DType dtype) {
  constexpr int64_t kShortRun = 8;
  const View& x = planning.operand(index);
  require(x.dtype == dtype && x.shape == planning.result().shape, "an operand has another type");
  if (x.rank() > 0 && (x.strides.back() != 1 || x.shape.back() < kShortRun)) {
    planning.makeDense(index);
  }
}

/// Cuts one or two operands that `takeRuns` has checked into planes.
class Planes {
 public:
  Planes(std::span<const View> operands, const View& result)
      : operands_{&operands.front(), &operands.back()}, result_(result), outer_(result.rank()) {
    length_ = takeAxes({1, 1});
    if (outer_ > 0) {
      strides_ = {operands_[0]->strides[outer_ - 1], operands_[1]->strides[outer_ - 1]};
      rowCount_ = takeAxes(strides_);
    }
  }

  /// Calls `body` with planes that cover the elements from `first` up to `end`.
  template <typename Body>
  void visit(int64_t first, int64_t end, const Body& body) const {
    while (first < end) {
      const int64_t column = first % length_;
      const int64_t row = first / length_ % rowCount_;
      CodePlane plane = {.result = result_.data + first * widthOf(result_.dtype),
                         .rowCount = 1,
                         .length = std::min(length_ - column, end - first)};
      if (plane.length == length_) {
        plane.rowCount = std::min(rowCount_ - row, (end - first) / length_);
      }
      for (size_t at = 0; at < 2; ++at) {
        const View& x = *operands_[at];
        int64_t offset = column + row * strides_[at];
        int64_t rest = first / length_ / rowCount_;
        for (size_t axis = outer_; axis-- > 0; rest /= x.shape[axis]) {
          offset += rest % x.shape[axis] * x.strides[axis];
        }
        plane.operands[at] = x.data + offset * widthOf(x.dtype);
        plane.pitches[at] = strides_[at] * widthOf(x.dtype);
      }
      body(plane);
      first += plane.rowCount * plane.length;
    }
  }

 private:
  /// Takes the last axes for as long as they go on evenly at these strides, and counts their
  /// places.
  int64_t takeAxes(const std::array<int64_t, 2>& strides) {
    int64_t count = 1;
    for (; outer_ > 0; --outer_) {
      const int64_t size = result_.shape[outer_ - 1];
      const auto goesOn = [&](size_t at) {
        return operands_[at]->strides[outer_ - 1] == count * strides[at];
      };
      if (size > 1 && !(goesOn(0) && goesOn(1))) break;
      count *= size;
    }
    return count;
  }

  std::array<const View*, 2> operands_;
  const View& result_;
  size_t outer_;
  int64_t length_ = 1;
  int64_t rowCount_ = 1;
  std::array<int64_t, 2> strides_ = {};
};

/// Like `inParallel` for the result's elements, in tasks that even a small tensor has many of.
template <typename Body>
void inRuns(const Call& call, int64_t cost, const Body& body) {
  constexpr int64_t kRun = 1 << 14;
  const int64_t count = call.result().count();
  call.threads.parallelFor(
      call.threads.countFor(workOf(count, cost)), divideRoundingUp(count, kRun),
      [&](int64_t task, int64_t) { body(task * kRun, std::min(count, (task + 1) * kRun)); });
}

CodeFormula formulaIn(const Attribute& attributes) {
  constexpr std::array<std::string_view, 7> kNames = {
      "quantize", "dequantize", "add", "subtract", "multiply", "fusedAdd", "scaledProduct"};
  const auto index = std::ranges::find(kNames, attributes["name"].text()) - kNames.begin();
  if (index == std::ssize(kNames)) attributes["name"].refuse("an operation on codes");
  const auto number = [&](std::string_view name) {
    return attributes.has(name) ? static_cast<float>(attributes[name].number()) : 0.0F;
  };
  const auto operation = static_cast<CodeOperation>(index);
  return {
      .operation = operation,
      .left = {number("leftScale"), number("leftZero")},
      .right = {number("rightScale"), number("rightZero")},
      .scale = number("scale"),
      .shift = number("shift"),
      .range = operation == CodeOperation::kDequantize ? CodeLimits() : codeLimitsIn(attributes)};
}

class QuantizedElements final : public Step {
 public:
  explicit QuantizedElements(const Definition& definition)
      : formula_(formulaIn(definition.attributes)),
        count_(formula_.operation < CodeOperation::kAdd ? 1 : 2),
        table_(definition, count_),
        compute_(TENSORPORT_FOR_SET(definition.instructionSet, computeCodes)) {
    require(definition.results[0] == dtypeIf(CodeOperation::kDequantize), "it gives another dtype");
  }

  void plan(Planning& planning) const override {
    for (size_t at = 0; at < count_; ++at)
      takeRuns(planning, at, dtypeIf(CodeOperation::kQuantize));
    table_.plan(planning);
    if (count_ == 2) {
      planning.mayOverwrite(0);
      planning.mayOverwrite(1);
    }
    planning.stateWork(workOf(planning.result().count(), kCost));
  }

  void run(const Call& call) const override {
    const Planes planes(call.operands.first(count_), call.result());
    inRuns(call, kCost, [&](int64_t first, int64_t end) {
      planes.visit(first, end, [&](const CodePlane& plane) { compute_(formula_, plane); });
      table_.apply(call, call.result().data + first, end - first);
    });
  }

 private:
  static constexpr int64_t kCost = 4;

  [[nodiscard]] DType dtypeIf(CodeOperation onFloats) const {
    return formula_.operation == onFloats ? DType::kFloat32 : DType::kUint8;
  }

  CodeFormula formula_;
  size_t count_;
  ClosingTable table_;
  decltype(&baseline::computeCodes) compute_;
};

class QuantizedLookUp final : public Step {
 public:
  explicit QuantizedLookUp(const Definition& definition)
      : lookUp_(TENSORPORT_FOR_SET(definition.instructionSet, lookUpCodes)) {
    definition.requireCounts(2, 1);
    require(definition.results[0] == DType::kUint8, "it gives uint8");
  }

  void plan(Planning& planning) const override {
    takeRuns(planning, 0, DType::kUint8);
    takeDense(planning, 1, DType::kUint8, {kCodeCount});
    planning.mayOverwrite(0);
    planning.stateWork(workOf(planning.result().count(), 1));
  }

  void run(const Call& call) const override {
    const Planes planes(call.operands.first(1), call.result());
    const auto lookUp = [&](const CodePlane& plane) {
      for (int64_t row = 0; row < plane.rowCount; ++row) {
        lookUp_(call.operand(1).as<uint8_t>(),
                reinterpret_cast<const uint8_t*>(plane.operands[0] + row * plane.pitches[0]),
                reinterpret_cast<uint8_t*>(plane.result + row * plane.length), plane.length);
      }
    };
    inRuns(call, 1, [&](int64_t first, int64_t end) { planes.visit(first, end, lookUp); });
  }

 private:
  decltype(&baseline::lookUpCodes) lookUp_;
};

const Registration kQuantizedElements("quantizedElements", makeStep<QuantizedElements>);
const Registration kQuantizedLookUp("quantizedLookUp", makeStep<QuantizedLookUp>);

}  // namespace
}  // namespace tensorport::cpu
