// The steps that move no element: their result is their operand, with other strides.

#include <string>
#include <vector>

#include "steps/primitives/arguments.h"
#include "steps/step.h"

namespace tensorport::cpu {
namespace {

void requireOneOfItsDType(const Definition& definition) {
  definition.requireCounts(1, 1);
  require(definition.operands[0] == definition.results[0], "it cannot change the dtype");
}

[[noreturn]] void refuseShapes(const Planning& planning) {
  refuse("it cannot make " + describe(planning.result()) + " of " + describe(planning.operand(0)));
}

class Broadcast final : public Step {
 public:
  explicit Broadcast(const Definition& definition)
      : axes_(definition.attributes["axes"].integers()) {
    requireOneOfItsDType(definition);
  }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    const Dims& shape = planning.result().shape;
    if (axes_.size() != x.rank()) refuseShapes(planning);
    maskOfAxes(axes_, shape.size());
    Dims strides(shape.size(), 0);
    for (size_t own = 0; own < x.rank(); ++own) {
      if (x.shape[own] == 1) continue;
      if (x.shape[own] != shape[axes_[own]]) refuseShapes(planning);
      strides[axes_[own]] = x.strides[own];
    }
    planning.makeView(0, 0, strides, 0);
    planning.skipRun();
  }

 private:
  Dims axes_;
};

/// Fills in the strides that give `shape` the elements of `x` in order, if there are any. `x` is
/// not empty. Each new axis must lie within a run of old ones that is evenly spaced.
bool restride(const View& x, const Dims& shape, Dims& strides) {
  size_t old = x.rank();
  int64_t left = 1;
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    while (left % shape[axis] != 0) {
      --old;
      if (x.shape[old] == 1) continue;
      if (left == 1) stride = x.strides[old];
      if (x.strides[old] != stride * left) return false;
      left *= x.shape[old];
    }
    strides[axis] = stride;
    stride *= shape[axis];
    left /= shape[axis];
  }
  return true;
}

class Reshape final : public Step {
 public:
  explicit Reshape(const Definition& definition) { requireOneOfItsDType(definition); }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    const View& result = planning.result();
    if (x.count() != result.count()) refuseShapes(planning);
    Dims strides = result.shape;
    if (x.isDense() || !restride(x, result.shape, strides)) {
      planning.makeDense(0);
      strides = denseStrides(result.shape);
    }
    planning.makeView(0, 0, strides, 0);
    planning.skipRun();
  }
};

class Transpose final : public Step {
 public:
  explicit Transpose(const Definition& definition)
      : permutation_(definition.attributes["permutation"].integers()) {
    requireOneOfItsDType(definition);
    maskOfAxes(permutation_, permutation_.size());
  }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    if (permutation_.size() != x.rank()) refuseShapes(planning);
    Dims shape = x.shape;
    Dims strides = x.strides;
    for (size_t axis = 0; axis < x.rank(); ++axis) {
      shape[axis] = x.shape[permutation_[axis]];
      strides[axis] = x.strides[permutation_[axis]];
    }
    planning.requireResult(0, x.dtype, shape);
    planning.makeView(0, 0, strides, 0);
    planning.skipRun();
  }

 private:
  Dims permutation_;
};

class Slice final : public Step {
 public:
  explicit Slice(const Definition& definition)
      : starts_(definition.attributes["starts"].sizes()),
        steps_(definition.attributes["steps"].integers()) {
    requireOneOfItsDType(definition);
    require(starts_.size() == steps_.size(), "it needs as many starts as steps");
  }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    const View& result = planning.result();
    if (steps_.size() != x.rank() || result.rank() != x.rank()) refuseShapes(planning);
    Dims strides(x.rank(), 0);
    int64_t offset = 0;
    for (size_t axis = 0; axis < x.rank() && result.count() > 0; ++axis) {
      const int64_t first = planning.sizes[starts_[axis]];
      const int64_t last = checkedAdd(first, checkedMultiply(result.shape[axis] - 1, steps_[axis]));
      if (std::min(first, last) < 0 || std::max(first, last) >= x.shape[axis]) {
        refuse("axis " + std::to_string(axis) + " of " + describe(x) + " does not reach from " +
               std::to_string(first) + " to " + std::to_string(last));
      }
      offset += first * x.strides[axis];
      if (first != last) strides[axis] = steps_[axis] * x.strides[axis];
    }
    planning.makeView(0, 0, strides, offset);
    planning.skipRun();
  }

 private:
  std::vector<Size> starts_;
  Dims steps_;
};

const Registration kBroadcast("broadcast", makeStep<Broadcast>);
const Registration kReshape("reshape", makeStep<Reshape>);
const Registration kTranspose("transpose", makeStep<Transpose>);
const Registration kSlice("slice", makeStep<Slice>);

}  // namespace
}  // namespace tensorport::cpu
