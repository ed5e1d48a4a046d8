#include <cstdint>

#include "steps/products/convolution.h"
#include "steps/products/product_routine.h"
#include "steps/products/widening.h"
#include "steps/step.h"

namespace tensorport::cpu {
namespace {

class Conv final : public WideningStep {
 public:
  explicit Conv(const Definition& definition)
      : WideningStep(definition, 2, productDTypeOf),
        convolution_(definition),
        groups_(definition.attributes["groups"].integer()) {}

  void plan(Planning& planning) const override {
    planScratch(planning, convolution_.plan(planning, groups_, wideDType()));
  }

 private:
  void runWide(const Call& call) const override { convolution_.run(call, groups_); }

  Convolution convolution_;
  int64_t groups_;
};

const Registration kConv("conv", makeStep<Conv>);

}  // namespace
}  // namespace tensorport::cpu
