#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "steps/products/convolution.h"
#include "steps/products/movement.h"
#include "steps/products/operands.h"
#include "steps/products/tail.h"
#include "steps/step.h"
#include "tensorport/kernels/filtering.h"
#include "tensorport/kernels/strips.h"
#include "tensorport/kernels/winograd.h"

namespace tensorport::cpu {
namespace {

/// A convolution in groups, with its bias, its activation and its tail.
class Grouped final : public Step {
 public:
  Grouped(const Definition& definition, bool isDepthwise)
      : set_(definition.instructionSet),
        isDepthwise_(isDepthwise),
        groups_(isDepthwise ? 0 : definition.attributes["groups"].integer()),
        convolution_(definition, paddingOf(definition.attributes)),
        activation_(activationOf(definition.attributes["activation"])),
        tail_(definition) {
    definition.requireCounts(3 + tail_.operandCount(), 1);
    require(activation_ != kernels::Activation::kGelu, "its activation cannot be 2 (gelu)");
    for (const DType dtype : definition.operands) {
      require(dtype == DType::kFloat32, "its operands must be float32");
    }
  }

  void plan(Planning& planning) const override {
    const View& weights = planning.operand(1);
    const View& bias = planning.operand(2);
    require(bias.rank() == 1, "its bias must have a rank of 1");
    const int64_t groups = groupsOf(planning);
    int64_t scratch = convolution_.plan(planning, groups, DType::kFloat32);
    require(!isDepthwise_ || Convolution::isDepthwise(DType::kFloat32, weights, groups),
            "it must have a filter and a bias for each channel");
    require(bias.count() == weights.shape.back(), "it must have a bias for each filter");
    planning.makeDense(2);
    tail_.plan(planning);
    if (!isDepthwise_) {
      const Dims sizes = Convolution::sizesOf(weights);
      const Dims before = convolution_.beforeIn(planning);
      const kernels::Filtering filtering = filteringOf(planning, sizes, before, nullptr);
      if (const auto* scheme = kernels::chooseScheme(set_, filtering)) {
        scratch = std::max(scratch, scratchBytesFor(*scheme, filtering, planning.threadCount()));
      }
    }
    planning.reserveScratch(scratch);
  }

  void run(const Call& call) const override {
    const Dims sizes = Convolution::sizesOf(call.operand(1));
    const Dims before = convolution_.beforeIn(call);
    kernels::Tail stages;
    const kernels::Filtering filtering =
        filteringOf(call, sizes, before, tail_.describe(call, stages));
    const auto* scheme = kernels::chooseScheme(set_, filtering);
    if ((scheme != nullptr && kernels::filter(*scheme, filtering, call.threads, call.scratch)) ||
        kernels::filterInStrips(set_, filtering, call.threads)) {
      return;
    }
    if (Convolution::isDepthwise(DType::kFloat32, call.operand(1), filtering.groupCount)) {
      convolution_.run(call, filtering.groupCount, &filtering.finish, filtering.tail);
    } else {
      const kernels::Tail whole = wholeTailOf(filtering);
      convolution_.run(call, filtering.groupCount, nullptr, &whole);
    }
  }

 private:
  [[nodiscard]] int64_t groupsOf(const Values& values) const {
    return isDepthwise_ ? values.operand(2).count() : groups_;
  }

  [[nodiscard]] kernels::Filtering filteringOf(const Values& values, const Dims& sizes,
                                               const Dims& before,
                                               const kernels::Tail* tail) const {
    const int64_t columnCount = values.result().shape.back();
    return {
        .sliding = convolution_.movement().over(values.operand(0), sizes, values.result(), before),
        .groupCount = groupsOf(values),
        .columnCount = columnCount,
        .weights = values.operand(1).as<float>(),
        .stepStride = columnCount,
        .finish = {.bias = values.operand(2).as<float>(), .activation = activation_},
        .result = values.result().as<float>(),
        .tail = tail};
  }

  /// A batch of products has no finish, so the bias and the activation become stages.
  [[nodiscard]] kernels::Tail wholeTailOf(const kernels::Filtering& filtering) const {
    using kernels::Stage;
    kernels::Tail tail = {kernels::tailRoutineOf(set_), filtering.result, filtering.columnCount};
    const auto append = [&](const Stage& stage) { tail.stages[tail.stageCount++] = stage; };
    append({Stage::Kind::kAdd, Stage::Extent::kRow, filtering.finish.bias});
    if (activation_ != kernels::Activation::kNone) {
      append({.kind = Stage::Kind::kMaximum, .numbers = {0}});
    }
    if (activation_ == kernels::Activation::kRelu6) {
      append({.kind = Stage::Kind::kMinimum, .numbers = {6}});
    }
    if (filtering.tail != nullptr) {
      std::for_each_n(filtering.tail->stages.begin(), filtering.tail->stageCount, append);
    }
    return tail;
  }

  kernels::InstructionSet set_;
  bool isDepthwise_;
  int64_t groups_;
  Convolution convolution_;
  kernels::Activation activation_;
  LayerTail tail_;
};

template <bool kIsDepthwise>
std::unique_ptr<Step> makeGrouped(const Definition& definition) {
  return std::make_unique<Grouped>(definition, kIsDepthwise);
}

const Registration kDepthwise("depthwise", makeGrouped<true>);
const Registration kGrouped("grouped", makeGrouped<false>);

}  // namespace
}  // namespace tensorport::cpu
