#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <optional>
#include <span>

#include "elements/blocks.h"
#include "elements/copy.h"
#include "elements/formula.h"
#include "elements/plain.h"
#include "elements/tasks.h"
#include "steps/primitives/arguments.h"
#include "steps/primitives/positions.h"
#include "steps/step.h"

namespace tensorport::cpu {
namespace {

/// The same columns of some rows of updates, and where they go. It borrows its memory.
struct Patch {
  std::span<const int64_t> positions;
  std::byte* updates;
  std::byte* target;
  int64_t rowBytes;
  int64_t length;
};

using PatchLoop = void (*)(const Patch&);

template <typename T, typename Combine>
PatchLoop patchLoop(Combine) {
  return [](const Patch& patch) {
    const auto [positions, updates, target, rowBytes, length] = patch;
    const std::byte* update = updates;
    for (const int64_t position : positions) {
      std::byte* row = target + position * rowBytes;
      for (int64_t at = 0; at < length; ++at) {
        const auto element = Combine{}(elementAt<T>(row, at), elementAt<T>(update, at));
        setElement(row, at, static_cast<T>(element));
      }
      update += rowBytes;
    }
  };
}

/// For rows so short that a call for each would cost more than they do. Null for what is rare.
PatchLoop shortLoopOf(Operation reducer, DType dtype) {
  using enum Operation;
  if (dtype == DType::kFloat32) {
    if (reducer == kMaximum)
      return patchLoop<float>([](float a, float b) { return greaterOf(a, b); });
    if (reducer == kMinimum)
      return patchLoop<float>([](float a, float b) { return lesserOf(a, b); });
    return reducer == kAdd ? patchLoop<float>(std::plus{}) : patchLoop<float>(std::multiplies{});
  }
  if (reducer != kAdd) return nullptr;
  if (dtype == DType::kInt32) return patchLoop<uint32_t>(std::plus{});
  return dtype == DType::kInt64 ? patchLoop<uint64_t>(std::plus{}) : nullptr;
}

/// Applies its updates in order, so the last one to replace a row stays.
class Scatter final : public Step {
 public:
  explicit Scatter(const Definition& definition) {
    definition.requireCounts(3, 1);
    const DType dtype = definition.operands[0];
    require(definition.operands[2] == dtype, "it mixes dtypes");
    const Attribute name = definition.attributes["reducer"];
    if (name.text() == "replace") {
      shortLoop_ = withWidth(widthOf(dtype), [](auto element) -> PatchLoop {
        return patchLoop<decltype(element)>([](auto, auto update) { return update; });
      });
      return;
    }
    const Operation reducer = reducerOf(name, dtype);
    const std::array inputs{dtype, dtype};
    FormulaBuilder builder(inputs, definition.instructionSet);
    formula_ =
        builder.finish(builder.apply(reducer, std::array{builder.input(0), builder.input(1)}));
    shortLoop_ = shortLoopOf(reducer, dtype);
  }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    require(x.rank() > 0 && planning.operand(1).rank() == 1,
            "it needs rows, and a vector of indices");
    Dims rows = x.shape;
    rows[0] = planning.operand(1).count();
    if (planning.operand(2).shape != rows) {
      refuse("the updates must be " + describe(rows) + ", but are " +
             describe(planning.operand(2)));
    }
    planning.requireResult(0, x.dtype, x.shape);
    planIntegers(planning, 1);
    planning.makeDense(2);
    planning.mayOverwrite(0);
  }

  void run(const Call& call) const override {
    const View& x = call.operand(0);
    const View& result = call.result();
    const std::span<const int64_t> positions = readPositions(call, 1, x.shape[0]);
    if (x.data != result.data) copyStrided(call.threads, x, result.data, result.strides);

    const int64_t width = widthOf(x.dtype);
    const int64_t rowLength = x.count() / x.shape[0];
    const int64_t columns =
        std::min(rowLength, formula_ ? formula_->capacity() : kTaskCost / width);
    const int64_t cost = formula_ ? formula_->cost() : costOfMoving(width);
    const int64_t rows = std::max<int64_t>(kTaskCost / (columns * cost + kScalarCost), 1);
    const int64_t pieces = divideRoundingUp(rowLength, columns);
    const int64_t count = std::ssize(positions);
    inOrder(call.threads, divideRoundingUp(count, rows) * pieces, [&](int64_t task) {
      const int64_t row = task / pieces * rows;
      const int64_t column = task % pieces * columns;
      apply(
          {positions.subspan(row, std::min(rows, count - row)),
           call.operand(2).data + (row * rowLength + column) * width, result.data + column * width,
           rowLength * width, std::min(columns, rowLength - column)},
          width);
    });
  }

 private:
  void apply(const Patch& patch, int64_t width) const {
    if (shortLoop_ != nullptr && patch.length < kGroup) {
      shortLoop_(patch);
      return;
    }
    Formula::Workspace workspace;
    Formula::Slots slots;
    if (formula_) formula_->prepare(workspace, patch.length, 0, slots);
    std::byte* update = patch.updates;
    for (const int64_t position : patch.positions) {
      std::byte* row = patch.target + position * patch.rowBytes;
      if (formula_) {
        slots[0] = slots[2] = row;
        slots[1] = update;
        formula_->run(slots, patch.length);
      } else {
        std::memcpy(row, update, patch.length * width);
      }
      update += patch.rowBytes;
    }
  }

  /// Combines a row with its update, unless that replaces it.
  std::optional<Formula> formula_;
  PatchLoop shortLoop_ = nullptr;
};

const Registration kScatter("scatter", makeStep<Scatter>);

}  // namespace
}  // namespace tensorport::cpu
