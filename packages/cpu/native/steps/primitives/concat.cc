// The steps that copy their operands into parts of their result.

#include <string>
#include <vector>

#include "elements/copy.h"
#include "steps/primitives/arguments.h"
#include "steps/primitives/padding.h"
#include "steps/step.h"

namespace tensorport::cpu {
namespace {

class Concat final : public Step {
 public:
  explicit Concat(const Definition& definition) : axis_(definition.attributes["axis"].integer()) {
    definition.requireCounts(std::max<size_t>(definition.operands.size(), 1), 1);
  }

  void plan(Planning& planning) const override {
    const View& first = planning.operand(0);
    const size_t axis = axisWithin(axis_, first.rank());
    Dims shape = first.shape;
    int64_t total = 0;
    for (const View& part : planning.operands) {
      if (part.rank() == first.rank()) shape[axis] = part.shape[axis];
      if (part.dtype != first.dtype || part.shape != shape) {
        refuse(describe(first) + " and " + describe(part) + " must agree except on axis " +
               std::to_string(axis));
      }
      total = checkedAdd(total, shape[axis]);
    }
    shape[axis] = total;
    planning.requireResult(0, first.dtype, shape);
    planning.mayExtend(axis);
  }

  void run(const Call& call) const override {
    const View& result = call.result();
    std::byte* target = result.data;
    for (const View& part : call.operands) {
      if (part.data != target) copyStrided(call.threads, part, target, result.strides);
      target += part.shape[axis_] * result.strides[axis_] * widthOf(result.dtype);
    }
  }

 private:
  int64_t axis_;
};

class Pad final : public Step {
 public:
  explicit Pad(const Definition& definition) : before_(definition.attributes["before"].sizes()) {
    definition.requireCounts(2, 1);
    const DType dtype = definition.results[0];
    require(definition.operands[0] == dtype && definition.operands[1] == dtype, "it mixes dtypes");
  }

  void plan(Planning& planning) const override {
    require(planning.operand(1).count() == 1, "its fill must be one element");
    requireRoom(planning.operand(0), planning.sizes[before_], planning.result());
  }

  void run(const Call& call) const override {
    padInto(call.threads, call.operand(0), call.operand(1), call.sizes[before_], call.result());
  }

 private:
  std::vector<Size> before_;
};

const Registration kConcat("concat", makeStep<Concat>);
const Registration kPad("pad", makeStep<Pad>);

}  // namespace
}  // namespace tensorport::cpu
