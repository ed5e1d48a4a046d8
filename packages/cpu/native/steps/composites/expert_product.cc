#include <algorithm>
#include <cstdint>
#include <vector>

#include "elements/tasks.h"
#include "steps/composites/choices.h"
#include "steps/composites/operands.h"
#include "tensorport/kernels/array.h"
#include "vector/expert_block.h"

namespace tensorport::cpu {
namespace {

/// Groups the choices by expert, so that only chosen weights are read, and once for many rows.
/// Codes stay packed in memory.
class ExpertProduct final : public Step {
 public:
  explicit ExpertProduct(const Definition& definition)
      : bits_(definition.attributes["bits"].integer()),
        blockSize_(definition.attributes["blockSize"].integer()),
        hasZeros_(definition.operands.size() == 5),
        multiply_(TENSORPORT_FOR_SET(definition.instructionSet, multiplyExpert)) {
    require(bits_ == 2 || bits_ == 4 || bits_ == 8 || bits_ == 32,
            "its bits must be 2, 4, 8 or 32");
    require(blockSize_ > 0 && blockSize_ <= kMaxElements, "its blockSize is out of range");
    definition.requireCounts(bits_ == 32 ? 3 : 4 + (hasZeros_ ? 1 : 0), 1);
  }

  void plan(Planning& planning) const override {
    require(planning.operand(kX).rank() == 3 && planning.operand(kChoices).rank() == 2 &&
                planning.operand(kWeights).rank() == 3,
            "x and the weights must have 3 axes, and the choices 2");
    const auto [tokens, chosen, experts, columns, depth] = extentsOf(planning);
    const bool isShared = planning.operand(kX).shape[1] == 1;
    takeDense(planning, kX, DType::kFloat32, {tokens, isShared ? 1 : chosen, depth});
    takeDense(planning, kChoices, DType::kInt64, {tokens, chosen});
    if (bits_ == 32) {
      takeDense(planning, kWeights, DType::kFloat32, {experts, columns, depth});
    } else {
      takeDense(planning, kWeights, DType::kUint8, {experts, columns, rowBytesFor(depth)});
      const Dims blocks = {experts, columns, kernels::divideRoundingUp(depth, blockSize_)};
      takeDense(planning, kScales, DType::kFloat32, blocks);
      if (hasZeros_) {
        takeDense(planning, kZeros, DType::kUint8, blocks);
      }
    }
    planning.requireResult(0, DType::kFloat32, {tokens, chosen, columns});
    Carver carver;
    carve(carver, planning);
    planning.reserveScratch(carver.byteLength());
    planning.stateWork(workOf(planning.result().count(), depth + kScalarCost) +
                       workOf(experts, kScalarCost));
  }

  void run(const Call& call) const override {
    const Extents extents = extentsOf(call);
    Carver carver(call.scratch.data());
    const std::vector<Group> groups =
        carve(carver, call).grouped(call.operand(kChoices), ExpertBlock::kMostSlots);
    const int64_t strips = kernels::divideRoundingUp(extents.columns, kStripColumns);
    const double work = workOf(call.result().count(), extents.depth + kScalarCost);
    call.threads.parallelFor(
        call.threads.countFor(work), std::ssize(groups) * strips, [&](int64_t task, int64_t) {
          multiply_(blockOf(call, groups[task / strips], task % strips * kStripColumns));
        });
  }

 private:
  enum Operand : uint8_t { kX, kChoices, kWeights, kScales, kZeros };

  static constexpr int64_t kStripColumns = 32;

  struct Extents {
    int64_t tokens, chosen, experts, columns, depth;
  };

  using Group = Choices::Group;

  static Extents extentsOf(const Values& values) {
    const Dims& choices = values.operand(kChoices).shape;
    const Dims& weights = values.operand(kWeights).shape;
    return {choices[0], choices[1], weights[0], weights[1], values.operand(kX).shape[2]};
  }

  static Choices carve(Carver& carver, const Values& values) {
    return {carver, values.operand(kChoices).count(), extentsOf(values).experts};
  }

  [[nodiscard]] int64_t rowBytesFor(int64_t depth) const {
    return kernels::divideRoundingUp(checkedMultiply(depth, bits_), 8);
  }

  [[nodiscard]] ExpertBlock blockOf(const Call& call, const Group& group, int64_t column) const {
    const auto [tokens, chosen, experts, columns, depth] = extentsOf(call);
    const int64_t row = group.expert * columns + column;
    const int64_t blocks = kernels::divideRoundingUp(depth, blockSize_);
    const int64_t rowBytes = rowBytesFor(depth);
    return {.slots = group.slots,
            .slotsPerRow = call.operand(kX).shape[1] == 1 ? chosen : 1,
            .x = call.operand(kX).as<float>(),
            .depth = depth,
            .result = call.result().as<float>() + column,
            .resultStride = columns,
            .columnCount = std::min(kStripColumns, columns - column),
            .weights = call.operand(kWeights).data + row * rowBytes,
            .rowBytes = rowBytes,
            .bits = bits_,
            .scales = bits_ == 32 ? nullptr : call.operand(kScales).as<float>() + row * blocks,
            .zeroPoints = hasZeros_ ? call.operand(kZeros).as<uint8_t>() + row * blocks : nullptr,
            .blockSize = blockSize_,
            .blockCount = blocks};
  }

  int64_t bits_;
  int64_t blockSize_;
  bool hasZeros_;
  decltype(&baseline::multiplyExpert) multiply_;
};

const Registration kExpertProduct("expertProduct", makeStep<ExpertProduct>);

}  // namespace
}  // namespace tensorport::cpu
