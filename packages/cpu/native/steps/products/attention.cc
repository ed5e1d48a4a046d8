#include "tensorport/kernels/attention.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "steps/products/operands.h"
#include "steps/step.h"

namespace tensorport::cpu {
namespace {

/// It reads queries, keys and values where they lie, so a cache with spare capacity is never
/// copied.
class Attention final : public Step {
 public:
  explicit Attention(const Definition& definition)
      : set_(definition.instructionSet),
        scale_(static_cast<float>(definition.attributes["scale"].number())),
        hiddenScore_(static_cast<float>(definition.attributes["hiddenScore"].number())),
        zeroes_(definition.attributes["zeroes"].integer()),
        queryAxes_(definition.attributes["queryAxes"].integers()),
        keyAxes_(definition.attributes["keyAxes"].integers()),
        valueAxes_(definition.attributes["valueAxes"].integers()),
        isSteady_(isSet(definition, "steady")),
        stopsAtLastSeen_(isSet(definition, "stopsAtLastSeen")) {
    definition.requireCounts(definition.operands.size() == 6 ? 6 : 5, 1);
  }

  void plan(Planning& planning) const override {
    const kernels::AttentionCall call = callOf(planning);
    checkKernel(call);
    for (size_t operand = kBias; operand < planning.operands.size(); ++operand) {
      if (isScattered(planning.operand(operand))) planning.makeDense(operand);
    }
    planning.reserveScratch(kernels::scratchBytesFor(call, planning.threadCount()));
    const auto features = static_cast<double>(call.queries.count() + call.result.count());
    const auto keyCount = static_cast<double>(call.keys.shape[keyAxes_[2]]);
    const auto read = static_cast<double>(call.keys.count() + call.values.count());
    planning.stateMultiplications(features * keyCount);
    planning.stateWork((features * keyCount) + ((features + read) * kWorkPerElement));
  }

  void run(const Call& call) const override {
    kernels::attention(set_, callOf(call), call.threads, call.scratch);
  }

 private:
  static constexpr size_t kBias = 3;

  static bool isSet(const Definition& definition, std::string_view name) {
    return definition.attributes.has(name) && definition.attributes[name].boolean();
  }

  /// Whether a bias has neighbours along neither queries nor keys, as one from a table with a
  /// column for each head. One that repeats would grow by a copy.
  static bool isScattered(const View& bias) {
    for (size_t axis = 0; axis < bias.rank(); ++axis) {
      if (bias.shape[axis] > 1 && bias.strides[axis] == 0) return false;
    }
    return bias.shape[2] > 1 && bias.shape[3] > 1 && bias.strides[2] != 1 && bias.strides[3] != 1;
  }

  [[nodiscard]] kernels::AttentionCall callOf(const Values& values) const {
    return {.queries = arrayOf(values.operand(0)),
            .keys = arrayOf(values.operand(1)),
            .values = arrayOf(values.operand(2)),
            .bias = arrayOf(values.operand(3)),
            .visible = arrayOf(values.operand(4)),
            .laterBias = values.operands.size() == 6 ? std::optional(arrayOf(values.operand(5)))
                                                     : std::nullopt,
            .result = arrayOf(values.result()),
            .scale = scale_,
            .hiddenScore = hiddenScore_,
            .zeroes = zeroes_,
            .queryAxes = queryAxes_,
            .keyAxes = keyAxes_,
            .valueAxes = valueAxes_,
            .isSteady = isSteady_,
            .stopsAtLastSeen = stopsAtLastSeen_};
  }

  kernels::InstructionSet set_;
  float scale_;
  float hiddenScore_;
  int64_t zeroes_;
  Dims queryAxes_;
  Dims keyAxes_;
  Dims valueAxes_;
  bool isSteady_;
  bool stopsAtLastSeen_;
};

const Registration kAttention("attention", makeStep<Attention>);

}  // namespace
}  // namespace tensorport::cpu
