#include "steps/products/dot.h"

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

void checkFactors(const View& a, const View& b, size_t batchRank) {
  bool fits = b.rank() >= 2 && b.rank() - 2 == batchRank && a.rank() > batchRank &&
              a.shape.back() == b.shape[batchRank];
  for (size_t axis = 0; fits && axis < batchRank; ++axis) {
    fits = a.shape[axis] == b.shape[axis];
  }
  if (!fits) {
    refuse(describe(a) + " cannot multiply " + describe(b) + " with this batchRank");
  }
}

/// A matrix times a column is the column's row times the matrix's transpose, which is quicker.
void transposeProduct(kernels::Product& product, kernels::Rows& rows) {
  const kernels::Grid::Axis matrixRows = rows.places.takeInner();
  std::swap(rows.x, product.weights);
  std::swap(product.batch.x, product.batch.weights);
  product.strides.weightColumn = matrixRows.stride;
  product.columnCount = matrixRows.size;
}

class Dot final : public WideningStep {
 public:
  explicit Dot(const Definition& definition)
      : WideningStep(definition, 2, productDTypeOf),
        product_{definition.instructionSet,
                 static_cast<size_t>(definition.attributes["batchRank"].integer())} {}

  void plan(Planning& planning) const override {
    const int64_t scratchBytes = product_.plan(planning, wideDType());
    Dims shape = planning.operand(0).shape;
    shape.back() = planning.operand(1).shape.back();
    planning.requireResult(0, planning.operand(0).dtype, shape);
    planScratch(planning, scratchBytes);
  }

 private:
  void runWide(const Call& call) const override {
    product_.run(call.operand(0), call.operand(1), call.result().data, call.threads, call.scratch);
  }

  BatchProduct product_;
};

const Registration kDot("dot", makeStep<Dot>);

}  // namespace

int64_t BatchProduct::plan(Planning& planning, DType dtype) const {
  const View& a = planning.operand(0);
  const View& b = planning.operand(1);
  checkFactors(a, b, batchRank);
  const double count = static_cast<double>(productOf({a.shape.data(), a.rank() - 1})) *
                       static_cast<double>(b.shape.back());
  makeRowsDense(planning, 0);
  const int64_t width = widthOf(b.dtype);
  if (pitchOf(b, batchRank) != width && pitchOf(b, batchRank + 1) != width) {
    planning.makeDense(1);
  }
  // The most that any routine needs, since the choice depends on the strides.
  const int64_t depth = a.shape.back();
  const kernels::Routine& routine = productRoutineOf(set, dtype, {kMaxElements, depth, 0});
  const auto elements = static_cast<double>(a.count() + b.count()) + count;
  planning.stateMultiplications(count * static_cast<double>(depth));
  planning.stateWork((count * static_cast<double>(depth) * routine.cost) +
                     (elements * kWorkPerElement));
  return kernels::scratchBytesFor(routine, depth, planning.threadCount());
}

void BatchProduct::run(const View& a, const View& b, std::byte* result, kernels::Threads& threads,
                       std::span<std::byte> scratch) const {
  const int64_t width = widthOf(a.dtype);
  // The inner axes of the batch along which `b` repeats only make more rows.
  size_t firstRowAxis = batchRank;
  while (firstRowAxis > 0 && pitchOf(b, firstRowAxis - 1) == 0) {
    --firstRowAxis;
  }
  kernels::Rows rows = {.x = a.data, .result = result};
  kernels::Product product = {
      .rows = {&rows, 1},
      .window = {.runLength = a.shape.back(), .stepBytes = width},
      .weights = b.data,
      .strides = {.weightStep = pitchOf(b, batchRank), .weightColumn = pitchOf(b, batchRank + 1)},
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
    transposeProduct(product, rows);
  }
  const ProductShape shape = {rows.count(), a.shape.back(), product.columnCount};
  kernels::multiply(productRoutineOf(set, a.dtype, shape), product, threads, scratch);
}

}  // namespace tensorport::cpu
