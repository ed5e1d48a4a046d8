// A rotary embedding: `x * cosines + [-second half, first half] * sines` along the last axis.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "elements/blocks.h"
#include "elements/tasks.h"
#include "steps/products/operands.h"
#include "vector/rotated_rows.h"

namespace tensorport::cpu {
namespace {

class Rotation final : public Step {
 public:
  explicit Rotation(const Definition& definition)
      : rotateRows_(TENSORPORT_FOR_SET(definition.instructionSet, rotateRows)) {
    definition.requireCounts(kOperandCount, 1);
  }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    require(x.rank() > 0 && x.shape.back() % 2 == 0, "the last axis must have two halves");
    for (size_t at = 0; at < kOperandCount; ++at) {
      require(planning.operand(at).dtype == DType::kFloat32, "it takes float32");
      planning.requireResult(0, DType::kFloat32, planning.operand(at).shape);
      makeRowsDense(planning, at);
    }
    planning.mayOverwrite(0);
    planning.stateWork(workOf(x.count(), kCost));
  }

  void run(const Call& call) const override {
    const View& result = call.result();
    Dims shape({result.shape.data(), result.rank() - 1});
    std::array<Dims, kOperandCount> strides;
    for (size_t at = 0; at < kOperandCount; ++at) {
      strides[at] = Dims({call.operand(at).strides.data(), shape.size()});
    }
    mergeAxes(shape, strides);
    const int64_t half = result.shape.back() / 2;
    for (int64_t pair = 0; pair < half; pair += kMostPairs) {
      const int64_t pairCount = std::min(kMostPairs, half - pair);
      inParallel(call.threads, productOf(shape), (2 * pairCount * kCost) + kScalarCost,
                 [&](int64_t row, int64_t end) {
                   while (row < end) {
                     RotatedRows rows = {
                         .result = result.as<float>() + (row * 2 * half) + pair,
                         .rowCount = std::min(end - row, shape.back() - (row % shape.back())),
                         .half = half,
                         .pairCount = pairCount};
                     for (size_t at = 0; at < kOperandCount; ++at) {
                       rows.operands[at] =
                           call.operand(at).as<float>() + offsetOf(row, shape, strides[at]) + pair;
                       rows.rowStrides[at] = strides[at].back();
                     }
                     rotateRows_(rows);
                     row += rows.rowCount;
                   }
                 });
    }
  }

 private:
  static constexpr size_t kOperandCount = 3;
  static constexpr int64_t kCost = 4;
  /// Of one row in one task.
  static constexpr int64_t kMostPairs = 1 << 18;

  static int64_t offsetOf(int64_t row, const Dims& shape, const Dims& strides) {
    int64_t offset = 0;
    for (size_t axis = shape.size(); axis-- > 0; row /= shape[axis]) {
      offset += row % shape[axis] * strides[axis];
    }
    return offset;
  }

  decltype(&baseline::rotateRows) rotateRows_;
};

const Registration kRotation("rotation", makeStep<Rotation>);

}  // namespace
}  // namespace tensorport::cpu
