#include "tensorport/kernels/dense.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "steps/products/movement.h"
#include "steps/products/operands.h"
#include "steps/products/tail.h"
#include "steps/step.h"
#include "tensorport/kernels/routines.h"

namespace tensorport::cpu {
namespace {

using kernels::DenseFormat;

class Dense final : public Step {
 public:
  Dense(const Definition& definition, DenseFormat format)
      : routine_(kernels::denseRoutineOf(definition.instructionSet, format)),
        schemes_(format == DenseFormat::kFloat32 ? std::optional(definition.instructionSet)
                                                 : std::nullopt),
        isInteger_(format == DenseFormat::kInt8),
        isShifted_(isInteger_ && definition.attributes.has("shifted") &&
                   definition.attributes["shifted"].boolean()),
        adds_(definition.attributes.has("residual") && definition.attributes["residual"].boolean()),
        activation_(activationOf(definition.attributes["activation"])),
        sizes_(positivesOf(definition.attributes["sizes"])),
        strides_(positivesOf(definition.attributes["strides"])),
        dilations_(positivesOf(definition.attributes["dilations"])),
        before_(paddingOf(definition.attributes)),
        tail_(definition) {
    definition.requireCounts(placeOfResidual() + (adds_ ? 1 : 0) + tail_.operandCount(), 1);
  }

  void plan(Planning& planning) const override {
    const Dims before = planning.sizes[before_];
    makeRowsDense(planning, 0);
    const kernels::DenseCall call = callOf(planning, before);
    checkKernel(routine_, call);
    planning.reserveScratch(kernels::scratchBytesFor(routine_, call, planning.threadCount()));
    for (size_t operand = 1; operand < planning.operands.size(); ++operand) {
      planning.makeDense(operand);
    }
    const View& weights = planning.operand(1);
    const auto steps = static_cast<double>(weights.shape[1] + 1);
    planning.stateMultiplications(
        static_cast<double>(planning.result().count()) *
        static_cast<double>(weights.shape[1] * (weights.rank() > 3 ? weights.shape[3] : 1)));
    planning.stateWork((static_cast<double>(planning.result().count()) * steps * routine_.cost) +
                       static_cast<double>(weights.byteLength()) + tail_.plan(planning));
  }

  void run(const Call& call) const override {
    const Dims before = call.sizes[before_];
    kernels::DenseCall one = callOf(call, before);
    kernels::Tail tail;
    one.scratch = call.scratch;
    one.tail = tail_.describe(call, tail);
    kernels::dense(routine_, {&one, 1}, call.threads);
  }

  [[nodiscard]] bool joinsRuns() const override { return before_.empty(); }

  void runTogether(std::span<const Call> calls) const override {
    if (!joinsRuns()) {
      Step::runTogether(calls);
      return;
    }
    std::vector<kernels::DenseCall> all;
    all.reserve(calls.size());
    std::vector<kernels::Tail> tails(calls.size());
    for (size_t at = 0; at < calls.size(); ++at) {
      all.push_back(callOf(calls[at], {}));
      all.back().scratch = calls[at].scratch;
      all.back().tail = tail_.describe(calls[at], tails[at]);
    }
    if (!calls.empty()) {
      kernels::dense(routine_, all, calls.front().threads);
    }
  }

 private:
  [[nodiscard]] size_t placeOfResidual() const {
    return (isInteger_ ? 7 : 3) + (isShifted_ ? 2 : 0);
  }

  [[nodiscard]] kernels::DenseCall callOf(const Values& values, kernels::Integers before) const {
    kernels::DenseCall call = {.x = arrayOf(values.operand(0)),
                               .weights = arrayOf(values.operand(1)),
                               .bias = arrayOf(values.operand(2)),
                               .result = arrayOf(values.result()),
                               .activation = activation_,
                               .sizes = sizes_,
                               .strides = strides_,
                               .dilations = dilations_,
                               .before = before,
                               .schemes = schemes_};
    if (isInteger_) {
      call.columnSums = arrayOf(values.operand(3));
      call.columnScales = arrayOf(values.operand(4));
      call.rowZeros = arrayOf(values.operand(5));
      call.rowScales = arrayOf(values.operand(6));
    }
    if (isShifted_) {
      call.rowTotals = arrayOf(values.operand(7));
      call.columnZeros = arrayOf(values.operand(8));
    }
    if (adds_) {
      call.residual = arrayOf(values.operand(placeOfResidual()));
    }
    return call;
  }

  const kernels::DenseRoutine& routine_;
  std::optional<kernels::InstructionSet> schemes_;
  bool isInteger_;
  bool isShifted_;
  bool adds_;
  kernels::Activation activation_;
  Dims sizes_;
  Dims strides_;
  Dims dilations_;
  std::vector<Size> before_;
  LayerTail tail_;
};

template <DenseFormat kFormat>
std::unique_ptr<Step> makeDense(const Definition& definition) {
  return std::make_unique<Dense>(definition, kFormat);
}

const Registration kDense("dense", makeDense<DenseFormat::kFloat32>);
const Registration kDenseBfloat16("denseBfloat16", makeDense<DenseFormat::kBfloat16>);
const Registration kDenseInt8("denseInt8", makeDense<DenseFormat::kInt8>);

}  // namespace
}  // namespace tensorport::cpu
