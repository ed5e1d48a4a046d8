#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "steps/products/operands.h"
#include "steps/products/product_routine.h"
#include "steps/products/widening.h"
#include "steps/step.h"
#include "tensorport/kernels/product.h"

namespace tensorport::cpu {
namespace {

/// `[...batch, ...rows, K]` times `[...batch, K, N]`.
class Dot final : public WideningStep {
 public:
  explicit Dot(const Definition& definition)
      : WideningStep(definition, 2, productDTypeOf),
        set_(definition.instructionSet),
        batchRank_(static_cast<size_t>(definition.attributes["batchRank"].integer())) {}

  void plan(Planning& planning) const override {
    const View& a = planning.operand(0);
    const View& b = planning.operand(1);
    checkShapes(a, b);
    Dims shape = a.shape;
    shape.back() = b.shape.back();
    planning.requireResult(0, a.dtype, shape);
    makeRowsDense(planning, 0);
    const int64_t width = widthOf(b.dtype);
    if (pitchOf(b, batchRank_) != width && pitchOf(b, batchRank_ + 1) != width) {
      planning.makeDense(1);
    }
    // The most that any routine needs, since the choice depends on the strides.
    const int64_t depth = a.shape.back();
    const kernels::Routine& routine = productRoutineOf(set_, wideDType(), {kMaxElements, depth, 0});
    planScratch(planning, kernels::scratchBytesFor(routine, depth, planning.threadCount()));
    const auto elements = static_cast<double>(a.count() + b.count() + productOf(shape));
    planning.stateMultiplications(static_cast<double>(productOf(shape)) *
                                  static_cast<double>(depth));
    planning.stateWork(
        (static_cast<double>(productOf(shape)) * static_cast<double>(depth) * routine.cost) +
        (elements * kWorkPerElement));
  }

 private:
  void checkShapes(const View& a, const View& b) const {
    bool fits = b.rank() >= 2 && b.rank() - 2 == batchRank_ && a.rank() > batchRank_ &&
                a.shape.back() == b.shape[batchRank_];
    for (size_t axis = 0; fits && axis < batchRank_; ++axis) {
      fits = a.shape[axis] == b.shape[axis];
    }
    if (!fits) {
      refuse(describe(a) + " cannot multiply " + describe(b) + " with this batchRank");
    }
  }

  void runWide(const Call& call) const override {
    const View& a = call.operand(0);
    const View& b = call.operand(1);
    const int64_t width = widthOf(a.dtype);
    // The inner axes of the batch along which `b` repeats only make more rows.
    size_t firstRowAxis = batchRank_;
    while (firstRowAxis > 0 && pitchOf(b, firstRowAxis - 1) == 0) {
      --firstRowAxis;
    }
    kernels::Rows rows = {.x = a.data, .result = call.result().data};
    kernels::Product product = {
        .rows = {&rows, 1},
        .window = {.runLength = a.shape.back(), .stepBytes = width},
        .weights = b.data,
        .strides = {.weightStep = pitchOf(b, batchRank_),
                    .weightColumn = pitchOf(b, batchRank_ + 1)},
        .columnCount = b.shape.back(),
        .resultStride = b.shape.back() * width,
    };
    for (size_t axis = 0; axis < firstRowAxis; ++axis) {
      product.batch.x.add(a.shape[axis], pitchOf(a, axis));
      product.batch.weights.add(b.shape[axis], pitchOf(b, axis));
    }
    for (size_t axis = firstRowAxis; axis + 1 < a.rank(); ++axis) {
      rows.places.add(a.shape[axis], pitchOf(a, axis));
    }
    product.batch.resultStride = rows.count() * product.resultStride;
    if (product.columnCount == 1 && product.strides.weightStep == width &&
        rows.places.inner().size == rows.count()) {
      transpose(product, rows);
    }
    const ProductShape shape = {rows.count(), a.shape.back(), product.columnCount};
    kernels::multiply(productRoutineOf(set_, a.dtype, shape), product, call.threads, call.scratch);
  }

  /// A matrix times a column is the column's row times the matrix's transpose, which is quicker.
  static void transpose(kernels::Product& product, kernels::Rows& rows) {
    const kernels::Grid::Axis matrixRows = rows.places.takeInner();
    std::swap(rows.x, product.weights);
    std::swap(product.batch.x, product.batch.weights);
    product.strides.weightColumn = matrixRows.stride;
    product.columnCount = matrixRows.size;
  }

  kernels::InstructionSet set_;
  size_t batchRank_;
};

const Registration kDot("dot", makeStep<Dot>);

}  // namespace
}  // namespace tensorport::cpu
