#include "tensorport/kernels/normalization.h"

#include <cstddef>

#include "steps/products/operands.h"
#include "steps/step.h"

namespace tensorport::cpu {
namespace {

class Normalization final : public Step {
 public:
  explicit Normalization(const Definition& definition)
      : set_(definition.instructionSet),
        epsilon_(static_cast<float>(definition.attributes["epsilon"].number())),
        centers_(definition.attributes["centers"].boolean()),
        hasResidual_(definition.operands.size() > kResidual) {
    definition.requireCounts(hasResidual_ ? kResidual + 1 : kResidual, 1);
  }

  void plan(Planning& planning) const override {
    checkKernel(callOf(planning));
    for (size_t operand = 0; operand < planning.operands.size(); ++operand) {
      planning.makeDense(operand);
    }
    planning.mayOverwrite(0);
    if (hasResidual_) {
      planning.mayOverwrite(kResidual);
    }
  }

  void run(const Call& call) const override {
    kernels::normalization(set_, callOf(call), call.threads);
  }

 private:
  /// Its place among the operands.
  static constexpr size_t kResidual = 3;

  [[nodiscard]] kernels::NormalizationCall callOf(const Values& values) const {
    kernels::NormalizationCall call = {.x = arrayOf(values.operand(0)),
                                       .scale = arrayOf(values.operand(1)),
                                       .bias = arrayOf(values.operand(2)),
                                       .result = arrayOf(values.result()),
                                       .epsilon = epsilon_,
                                       .centers = centers_};
    if (hasResidual_) {
      call.residual = arrayOf(values.operand(kResidual));
    }
    return call;
  }

  kernels::InstructionSet set_;
  float epsilon_;
  bool centers_;
  bool hasResidual_;
};

const Registration kNormalization("normalization", makeStep<Normalization>);

}  // namespace
}  // namespace tensorport::cpu
