#include <algorithm>
#include <cstdint>

#include "elements/tasks.h"
#include "steps/composites/operands.h"
#include "tensorport/kernels/array.h"
#include "vector/state_strip.h"

namespace tensorport::cpu {
namespace {

/// Keeps only the latest state. Its columns never meet, so a task takes a strip of them through
/// many tokens while the strip stays in the cache.
class LinearAttention final : public Step {
 public:
  explicit LinearAttention(const Definition& definition)
      : hasRate_(definition.operands.size() == 6),
        advance_(TENSORPORT_FOR_SET(definition.instructionSet, advanceState)) {
    definition.requireCounts(hasRate_ ? 6 : 5, 2);
  }

  void plan(Planning& planning) const override {
    require(planning.operand(kQuery).rank() == 5 && planning.operand(kState).rank() == 4,
            "its queries must have 5 axes, and its state 4");
    const auto [batch, length, heads, sharing, depth, width] = extentsOf(planning);
    require(sharing > 0, "each head must have a query");
    constexpr DType kFloat = DType::kFloat32;
    takeDense(planning, kQuery, kFloat, {batch, length, heads, sharing, depth});
    takeDense(planning, kState, kFloat, {batch, heads, depth, width});
    takeDense(planning, kKey, kFloat, {batch, length, heads, depth});
    takeDense(planning, kValue, kFloat, {batch, length, heads, width});
    takeDense(planning, kKept, kFloat, {batch, length, heads, depth});
    if (hasRate_) {
      takeDense(planning, kRate, kFloat, {batch, length, heads, 1});
    }
    planning.requireResult(0, kFloat, {batch, length, heads, sharing, width});
    planning.requireResult(1, kFloat, {batch, heads, depth, width});
    planning.mayOverwrite(kState, 1);
    planning.stateWork(workOf(planning.result(0).count(), 3 * (depth + 1)) +
                       workOf(planning.result(1).count(), 3));
  }

  void run(const Call& call) const override {
    const Extents extents = extentsOf(call);
    const int64_t strips = kernels::divideRoundingUp(extents.width, kStripWidth);
    const int64_t tokenCost = kStripWidth * (extents.depth + 1) * (extents.sharing + 2);
    const int64_t perRound = std::max<int64_t>(8 * kTaskCost / tokenCost, 1);
    // With no tokens, one round still copies the state.
    for (int64_t first = 0; first == 0 || first < extents.length; first += perRound) {
      const int64_t end = std::min(first + perRound, extents.length);
      inParallel(call.threads, extents.batch * extents.heads * strips,
                 (end - first + 1) * tokenCost, [&](int64_t at, int64_t last) {
                   for (; at < last; ++at) {
                     advanceStrip(call, at / strips, at % strips * kStripWidth, first, end);
                   }
                 });
    }
  }

 private:
  enum Operand : uint8_t { kQuery, kState, kKey, kValue, kKept, kRate };

  static constexpr int64_t kStripWidth = 64;

  struct Extents {
    int64_t batch, length, heads, sharing, depth, width;
  };

  static Extents extentsOf(const Values& values) {
    const Dims& shape = values.operand(kQuery).shape;
    return {shape[0], shape[1], shape[2], shape[3], shape[4], values.operand(kState).shape[3]};
  }

  /// Takes the strip from `column` on, of one matrix of the state, from token `first` up to `end`.
  void advanceStrip(const Call& call, int64_t matrix, int64_t column, int64_t first,
                    int64_t end) const {
    const auto [batch, length, heads, sharing, depth, width] = extentsOf(call);
    const int64_t count = std::min(kStripWidth, width - column);
    const auto of = [&](Operand operand) { return call.operand(operand).as<float>(); };
    const int64_t corner = matrix * depth * width + column;
    float* state = call.result(1).as<float>() + corner;
    for (int64_t row = 0; first == 0 && state != of(kState) + corner && row < depth; ++row) {
      std::copy_n(of(kState) + corner + row * width, count, state + row * width);
    }
    for (int64_t token = first; token < end; ++token) {
      const int64_t at = (matrix / heads * length + token) * heads + matrix % heads;
      advance_({.state = state,
                .value = of(kValue) + at * width + column,
                .results = call.result(0).as<float>() + at * sharing * width + column,
                .queries = of(kQuery) + at * sharing * depth,
                .key = of(kKey) + at * depth,
                .kept = of(kKept) + at * depth,
                .rate = hasRate_ ? of(kRate) + at : nullptr,
                .sharing = sharing,
                .depth = depth,
                .width = width,
                .count = count});
    }
  }

  bool hasRate_;
  decltype(&baseline::advanceState) advance_;
};

const Registration kLinearAttention("linearAttention", makeStep<LinearAttention>);

}  // namespace
}  // namespace tensorport::cpu
