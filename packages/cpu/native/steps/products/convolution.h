#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "steps/products/movement.h"
#include "steps/products/operands.h"
#include "steps/products/product_routine.h"
#include "steps/step.h"
#include "tensorport/kernels/product.h"
#include "tensorport/kernels/routines.h"

namespace tensorport::cpu {

/// Correlates `[N, ...space, C]` with `[...kernel, C / groups, M]`. Each group is one product.
class Convolution {
 public:
  /// Only a convolution of float32 takes `before`.
  explicit Convolution(const Definition& definition, std::vector<Size> before = {})
      : set_(definition.instructionSet),
        movement_(definition.attributes, 1),
        before_(std::move(before)) {}

  /// Returns the scratch that `run` needs.
  int64_t plan(Planning& planning, int64_t groups, DType wide) const {
    const View& x = planning.operand(0);
    const View& weights = planning.operand(1);
    checkShapes(x, weights, groups);
    const Dims sizes = sizesOf(weights);
    Dims shape = movement_.placesIn(x, sizes);
    // The result says how far the padding reaches.
    if (!before_.empty() && planning.result().rank() == shape.size()) {
      std::copy(planning.result().shape.begin() + 1, planning.result().shape.end(),
                shape.begin() + 1);
    }
    shape.back() = weights.shape.back();
    planning.requireResult(0, x.dtype, shape);
    makeRowsDense(planning, 0);
    const Dims before = beforeIn(planning);
    checkKernel(movement_.over(x, sizes, planning.result(), before));
    planning.makeDense(1);
    const int64_t depth = depthOf(weights);
    const kernels::Routine& routine = productRoutineOf(set_, wide, {kMaxElements, depth, 0});
    planning.stateMultiplications(static_cast<double>(productOf(shape)) *
                                  static_cast<double>(depth));
    planning.stateWork(static_cast<double>(productOf(shape)) *
                       ((static_cast<double>(depth) * routine.cost) + kWorkPerElement));
    return isDepthwise(wide, weights, groups)
               ? 0
               : kernels::scratchBytesFor(routine, depth, planning.threadCount(), !before_.empty());
  }

  /// Only a depthwise convolution of float32 takes a finish.
  void run(const Call& call, int64_t groups, const kernels::Finish* finish = nullptr,
           const kernels::Tail* tail = nullptr) const {
    const View& x = call.operand(0);
    const View& weights = call.operand(1);
    const int64_t width = widthOf(x.dtype);
    const int64_t channels = x.shape.back() / groups;
    const int64_t rowBytes = weights.shape.back() * width;
    const Dims sizes = sizesOf(weights);
    const Dims before = beforeIn(call);
    const kernels::Sliding sliding = movement_.over(x, sizes, call.result(), before);
    kernels::Rows rows = {.x = x.data + sliding.origin(),
                          .result = call.result().data,
                          .places = sliding.windows(),
                          .tail = tail};
    kernels::Product product = {
        .rows = {&rows, 1},
        .window = {.taps = sliding.taps(), .runLength = channels, .stepBytes = width},
        .weights = weights.data,
        .strides = {.weightStep = rowBytes, .weightColumn = width, .xColumn = width},
        .columnCount = weights.shape.back(),
        .resultStride = rowBytes,
        .finish = finish,
        .sliding = &sliding,
    };
    if (isDepthwise(x.dtype, weights, groups)) {
      kernels::multiply(kernels::floatRoutinesOf(set_).depthwise, product, call.threads);
      return;
    }
    // A border is copied from one group's channels.
    Dims groupShape = x.shape;
    groupShape.back() = channels;
    kernels::Sliding ofGroup = sliding;
    ofGroup.x.shape = groupShape;
    product.sliding = &ofGroup;
    product.window.joinRuns();
    product.columnCount /= groups;
    product.batch.x.add(groups, channels * width);
    product.batch.weights.add(groups, product.columnCount * width);
    product.batch.resultStride = product.columnCount * width;
    const ProductShape shape = {rows.count(), product.window.runLength, product.columnCount};
    kernels::multiply(productRoutineOf(set_, x.dtype, shape), product, call.threads, call.scratch);
  }

  static bool isDepthwise(DType dtype, const View& weights, int64_t groups) {
    return dtype == DType::kFloat32 && weights.shape[weights.rank() - 2] == 1 &&
           weights.shape.back() == groups;
  }

  static Dims sizesOf(const View& weights) {
    return prefixed(1, 1, std::span(weights.shape).first(weights.rank() - 2));
  }

  [[nodiscard]] Dims beforeIn(const Values& values) const {
    return prefixed(before_.empty() ? 0 : 1, 0, values.sizes[before_]);
  }

  [[nodiscard]] const Movement& movement() const { return movement_; }

 private:
  static int64_t depthOf(const View& weights) {
    return productOf(std::span(weights.shape).first(weights.rank() - 1));
  }

  void checkShapes(const View& x, const View& weights, int64_t groups) const {
    const size_t rank = movement_.rank() + 1;
    const bool fits = x.rank() == rank && weights.rank() == rank && groups >= 1 &&
                      x.shape.back() % groups == 0 && weights.shape.back() % groups == 0 &&
                      x.shape.back() / groups == weights.shape[rank - 2];
    if (!fits) {
      refuse(describe(x) + " does not fit the weights " + describe(weights) + " with " +
             std::to_string(groups) + " groups and " + std::to_string(rank - 2) + " strides");
    }
  }

  kernels::InstructionSet set_;
  Movement movement_;
  std::vector<Size> before_;
};

}  // namespace tensorport::cpu
