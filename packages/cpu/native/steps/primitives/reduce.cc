#include <atomic>
#include <cmath>

#include "elements/conversion.h"
#include "elements/reduction.h"
#include "elements/tasks.h"
#include "steps/primitives/arguments.h"
#include "steps/step.h"

namespace tensorport::cpu {
namespace {

/// Checks the result against the operand without `axes`, and gives their bits.
uint64_t planAxes(const Planning& planning, const Dims& axes) {
  const View& x = planning.operand(0);
  const uint64_t mask = maskOfAxes(axes, x.rank());
  Dims shape;
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if ((mask >> axis & 1U) == 0) shape.push_back(x.shape[axis]);
  }
  planning.requireResult(0, x.dtype, shape);
  return mask;
}

class Reduce final : public Step {
 public:
  explicit Reduce(const Definition& definition) : Reduce(definition, soleOperandOf(definition)) {}

  void plan(Planning& planning) const override {
    planning.reserveScratch(reduction_.scratchFor(planning.operand(0), planAxes(planning, axes_)));
  }

  void run(const Call& call) const override {
    const View& x = call.operand(0);
    reduction_.run(call.threads, x, maskOfAxes(axes_, x.rank()), call.result().data,
                   call.scratch.data());
  }

 private:
  Reduce(const Definition& definition, DType dtype)
      : axes_(definition.attributes["axes"].integers()),
        reduction_(reducerOf(definition.attributes["reducer"], dtype), dtype, dtype, dtype,
                   definition.instructionSet) {}

  Dims axes_;
  Reduction reduction_;
};

/// A sum that is not finite is taken again, in float64 and scaled down, in case it overflowed.
class Mean final : public Step {
 public:
  explicit Mean(const Definition& definition) : Mean(definition, soleOperandOf(definition)) {}

  /// The scratch holds both kinds of sums, and then what a reduction needs.
  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    const uint64_t axes = planAxes(planning, axes_);
    planning.reserveScratch(2 * planning.result().count() * int64_t{sizeof(double)} +
                            std::max(plain_.scratchFor(x, axes), scaled_.scratchFor(x, axes)));
  }

  void run(const Call& call) const override {
    const View& x = call.operand(0);
    const View& result = call.result();
    const int64_t count = result.count();
    auto* means = reinterpret_cast<double*>(call.scratch.data());
    double* scaled = means + count;
    const auto sum = [&](const Reduction& reduction, double* sums) {
      reduction.run(call.threads, x, maskOfAxes(axes_, x.rank()),
                    reinterpret_cast<std::byte*>(sums),
                    reinterpret_cast<std::byte*>(scaled + count));
    };
    const auto finish = [&](const auto& meanAt) {
      inParallel(call.threads, count, 4 * kScalarCost, [&](int64_t first, int64_t end) {
        for (int64_t at = first; at < end; ++at) means[at] = meanAt(at);
        narrow_(means + first, result.data + first * widthOf(result.dtype), end - first);
      });
    };
    const int64_t termCount = x.count() / count;
    const auto terms = static_cast<double>(termCount);

    std::atomic<bool> areFinite = true;
    sum(plain_, means);
    finish([&](int64_t at) {
      if (!std::isfinite(means[at])) areFinite.store(false, std::memory_order_relaxed);
      return means[at] / terms;
    });
    if (areFinite) return;
    sum(scaled_, scaled);
    finish([&](int64_t at) {
      return std::isfinite(means[at]) ? means[at] : scaled[at] / (terms * kScale);
    });
  }

 private:
  static constexpr double kScale = 0.5 / kMaxElements;

  Mean(const Definition& definition, DType dtype)
      : axes_(definition.attributes["axes"].integers()),
        plain_(Operation::kAdd, dtype, dtype, DType::kFloat64, definition.instructionSet),
        scaled_(Operation::kAdd, dtype, DType::kFloat64, DType::kFloat64,
                definition.instructionSet),
        narrow_(DType::kFloat64, dtype, definition.instructionSet) {
    require(isFloat(dtype), "it needs floats");
    scaled_.scaleBy(kScale);
  }

  Dims axes_;
  Reduction plain_;
  Reduction scaled_;
  Conversion narrow_;
};

const Registration kReduce("reduce", makeStep<Reduce>);
const Registration kMean("mean", makeStep<Mean>);

}  // namespace
}  // namespace tensorport::cpu
