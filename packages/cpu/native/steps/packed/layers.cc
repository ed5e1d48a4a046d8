#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "memory/block.h"
#include "steps/composites/choices.h"
#include "steps/composites/operands.h"
#include "steps/packed/multiplier.h"

namespace tensorport::cpu {
namespace {

/// `[...rows, depth]` times one matrix.
class PackedDense final : public Step {
 public:
  explicit PackedDense(const Definition& definition) : multiplier_(definition) {
    definition.requireCounts(2, 1);
  }

  void plan(Planning& planning) const override {
    const PackedLayout& layout = multiplier_.layout();
    Dims shape = planning.result().shape;
    require(!shape.empty(), "the result must have an axis");
    const int64_t columns = columnsOf(planning);
    planning.requireResult(0, DType::kFloat32, shape);
    shape.back() = layout.depth();
    takeDense(planning, 0, DType::kFloat32, shape);
    takeDense(planning, 1, DType::kUint32, layout.shapeFor(1, columns));
    const int64_t rows = planning.operand(0).count() / layout.depth();
    planning.reserveScratch(multiplier_.scratchFor(rows));
    planning.stateWork(multiplier_.workOf(rows, columns, 1));
    planning.stateMultiplications(static_cast<double>(planning.result().count()) *
                                  static_cast<double>(layout.depth()));
  }

  void run(const Call& call) const override { multiply({&call, 1}); }

  [[nodiscard]] bool joinsRuns() const override { return true; }

  void runTogether(std::span<const Call> calls) const override {
    while (!calls.empty()) {
      const auto differs = [&](const Call& call) {
        return call.operand(1).data != calls[0].operand(1).data ||
               columnsOf(call) != columnsOf(calls[0]);
      };
      const auto count = std::ranges::find_if(calls, differs) - calls.begin();
      multiply(calls.first(count));
      calls = calls.subspan(count);
    }
  }

 private:
  static int64_t columnsOf(const Values& values) { return values.result().shape.back(); }

  /// The calls have one matrix.
  void multiply(std::span<const Call> calls) const {
    const int64_t depth = multiplier_.layout().depth();
    const int64_t columns = columnsOf(calls[0]);
    std::vector<ProductRow> rows;
    rows.reserve(calls[0].operand(0).count() / depth * calls.size());
    for (const Call& call : calls) {
      for (int64_t row = 0, count = call.operand(0).count() / depth; row < count; ++row) {
        rows.push_back(
            {call.operand(0).as<float>() + row * depth, call.result().as<float>() + row * columns});
      }
    }
    const bool isAlone = calls.size() == 1;
    const Block shared =
        isAlone ? Block() : Block::toFill(multiplier_.scratchFor(std::ssize(rows)));
    const PackedMultiplier::Job job = {calls[0].operand(1).data, rows};
    multiplier_.multiply(calls[0].threads, {&job, 1}, columns,
                         (isAlone ? calls[0].scratch : shared.bytes()).data());
  }

  PackedMultiplier multiplier_;
};

/// Each row times the matrix that it has chosen, which is read once for all that chose it.
class PackedExperts final : public Step {
 public:
  explicit PackedExperts(const Definition& definition) : multiplier_(definition) {
    definition.requireCounts(3, 1);
  }

  void plan(Planning& planning) const override {
    require(planning.operand(kX).rank() == 3 && planning.operand(kPanels).rank() == 3 &&
                planning.result().rank() == 3,
            "x, the panels and the result must have 3 axes");
    const PackedLayout& layout = multiplier_.layout();
    const Dims& shape = planning.result().shape;
    const int64_t experts = planning.operand(kPanels).shape[0];
    const bool isShared = planning.operand(kX).shape[1] == 1;
    planning.requireResult(0, DType::kFloat32, shape);
    takeDense(planning, kX, DType::kFloat32, {shape[0], isShared ? 1 : shape[1], layout.depth()});
    takeDense(planning, kChoices, DType::kInt64, {shape[0], shape[1]});
    takeDense(planning, kPanels, DType::kUint32, layout.shapeFor(experts, shape[2]));
    Carver carver;
    carve(carver, planning);
    planning.reserveScratch(carver.byteLength());
    const int64_t slots = planning.operand(kChoices).count();
    planning.stateWork(multiplier_.workOf(slots, shape[2], std::min(slots, experts)));
    planning.stateMultiplications(static_cast<double>(planning.result().count()) *
                                  static_cast<double>(layout.depth()));
  }

  void run(const Call& call) const override {
    const View& x = call.operand(kX);
    const View& panels = call.operand(kPanels);
    const int64_t columns = call.result().shape[2];
    const int64_t slotsPerRow = call.result().shape[1] / x.shape[1];
    const int64_t matrixBytes = panels.shape[1] * multiplier_.layout().panelBytes();
    Carver carver(call.scratch.data());
    auto [choices, rows, input] = carve(carver, call);
    std::vector<PackedMultiplier::Job> jobs;
    for (const auto& [expert, slots] : choices.grouped(call.operand(kChoices), kMaxElements)) {
      jobs.push_back({panels.data + expert * matrixBytes, {rows, slots.size()}});
      for (const int64_t slot : slots) {
        *rows++ = {x.as<float>() + slot / slotsPerRow * x.shape[2],
                   call.result().as<float>() + slot * columns};
      }
    }
    multiplier_.multiply(call.threads, jobs, columns, input);
  }

 private:
  enum Operand : uint8_t { kX, kChoices, kPanels };

  struct Scratch {
    Choices choices;
    ProductRow* rows;
    std::byte* input;
  };

  Scratch carve(Carver& carver, const Values& values) const {
    const int64_t slots = values.operand(kChoices).count();
    return {Choices(carver, slots, values.operand(kPanels).shape[0]),
            carver.take<ProductRow>(slots), carver.take<std::byte>(multiplier_.scratchFor(slots))};
  }

  PackedMultiplier multiplier_;
};

const Registration kPackedDense("packedDense", makeStep<PackedDense>);
const Registration kPackedExperts("packedExperts", makeStep<PackedExperts>);

}  // namespace
}  // namespace tensorport::cpu
