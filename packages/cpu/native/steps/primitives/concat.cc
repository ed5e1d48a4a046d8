// The steps that copy their operands into parts of their result.

#include <string>
#include <vector>

#include "elements/copy.h"
#include "steps/primitives/arguments.h"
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
    const View& x = planning.operand(0);
    const View& result = planning.result();
    require(planning.operand(1).count() == 1, "its fill must be one element");
    bool fits = x.rank() == result.rank() && before_.size() == x.rank();
    for (size_t axis = 0; fits && axis < x.rank(); ++axis) {
      const int64_t before = planning.sizes[before_[axis]];
      fits = before >= 0 && before <= result.shape[axis] - x.shape[axis];
    }
    if (!fits) {
      refuse(describe(x) + " does not fit in " + describe(result) + " after " +
             describe(planning.sizes[before_]));
    }
  }

  /// Fills the two borders of each axis in turn, which leaves the room of the operand.
  void run(const Call& call) const override {
    const View& x = call.operand(0);
    const View& result = call.result();
    const int64_t width = widthOf(x.dtype);
    const Dims repeating(x.rank(), 0);
    Dims rest = result.shape;
    std::byte* corner = result.data;
    const auto fillBorder = [&](size_t axis, int64_t start, int64_t length) {
      rest[axis] = length;
      if (length == 0) return;
      copyStrided(call.threads, rest, width, call.operand(1).data, repeating,
                  corner + start * result.strides[axis] * width, result.strides);
    };
    for (size_t axis = 0; axis < x.rank(); ++axis) {
      const int64_t before = call.sizes[before_[axis]];
      fillBorder(axis, 0, before);
      fillBorder(axis, before + x.shape[axis], result.shape[axis] - before - x.shape[axis]);
      if (x.shape[axis] == 0) return;
      rest[axis] = x.shape[axis];
      corner += before * result.strides[axis] * width;
    }
    copyStrided(call.threads, x, corner, result.strides);
  }

 private:
  std::vector<Size> before_;
};

const Registration kConcat("concat", makeStep<Concat>);
const Registration kPad("pad", makeStep<Pad>);

}  // namespace
}  // namespace tensorport::cpu
