#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "call.h"
#include "calls.h"
#include "dense.h"
#include "routines.h"
#include "xla/ffi/api/ffi.h"

namespace tensorport::kernels {
namespace {

namespace ffi = xla::ffi;

ffi::DataType dataTypeOf(Element element) {
  switch (element) {
    case Element::kFloat32:
      return ffi::F32;
    case Element::kBfloat16:
      return ffi::BF16;
    case Element::kInt16:
      return ffi::S16;
    case Element::kInt8:
      return ffi::S8;
    case Element::kUint8:
      break;
  }
  return ffi::U8;
}

/// An attribute may be any number, and an empty operand any size.
int64_t checkedProduct(int64_t left, int64_t right) {
  int64_t result = 0;
  require(!__builtin_mul_overflow(left, right, &result), "x or its windows are too large");
  return result;
}

/// The windows over all the axes of x but the last. A plain product has windows of one element.
class Windows {
 public:
  Windows(const DenseCall& call, int64_t stepCount)
      : call_(call),
        rank_(call.x.dimensions().size() - 1),
        pitches_(rank_),
        places_(rank_),
        stepCount_(stepCount) {
    require(call.sizes.size() == rank_ && call.strides.size() == rank_ &&
                call.dilations.size() == rank_ && call.valid.dimensions().size() == rank_,
            "valid, sizes, strides and dilations must have an axis for each of x but the last");
    int64_t pitch = stepCount;
    for (size_t axis = rank_; axis-- > 0;) {
      const int64_t length = call.x.dimensions()[axis];
      require(std::min({call.sizes[axis], call.strides[axis], call.dilations[axis]}) >= 1,
              "sizes, strides and dilations must be 1 or more");
      // In doubles, which cannot overflow.
      const double room =
          static_cast<double>(length - 1) -
          (static_cast<double>(call.sizes[axis] - 1) * static_cast<double>(call.dilations[axis]));
      places_[axis] = room < 0 ? 0 : (static_cast<int64_t>(room) / call.strides[axis]) + 1;
      stepCount_ = checkedProduct(stepCount_, call.sizes[axis]);
      pitches_[axis] = pitch;
      pitch = checkedProduct(pitch, length);
    }
    // Neighbours along the innermost axis lie side by side, and make one long run.
    isInnerJoined_ = call.dilations[rank_ - 1] == 1;
    runLength_ = stepCount * (isInnerJoined_ ? call.sizes[rank_ - 1] : 1);
  }

  [[nodiscard]] int64_t runLength() const { return runLength_; }

  /// The steps in one window.
  [[nodiscard]] int64_t stepCount() const { return stepCount_; }

  /// Only if some window lies inside x, which bounds their number.
  [[nodiscard]] std::vector<int64_t> taps() const {
    std::vector<int64_t> taps = {0};
    for (size_t axis = 0; stepCount_ > 0 && axis < rank_ - (isInnerJoined_ ? 1 : 0); ++axis) {
      std::vector<int64_t> finer;
      for (const int64_t tap : taps) {
        for (int64_t at = 0; at < call_.sizes[axis]; ++at) {
          finer.push_back(tap + (at * call_.dilations[axis] * pitches_[axis]));
        }
      }
      taps = std::move(finer);
    }
    return taps;
  }

  [[nodiscard]] std::vector<Row> validRows() const {
    const auto count = static_cast<int64_t>(call_.valid.element_count());
    std::vector<Row> rows;
    rows.reserve(count);
    Shape place(rank_);
    for (int64_t index = 0; index < count; ++index) {
      if (call_.valid.typed_data()[index]) {
        rows.push_back({.start = startOf(place), .index = index});
      }
      for (size_t axis = rank_; axis-- > 0;) {
        if (++place[axis] < call_.valid.dimensions()[axis]) {
          break;
        }
        place[axis] = 0;
      }
    }
    return rows;
  }

 private:
  [[nodiscard]] int64_t startOf(const Shape& place) const {
    int64_t start = 0;
    for (size_t axis = 0; axis < rank_; ++axis) {
      require(place[axis] < places_[axis], "the window of a valid row must lie inside x");
      start += place[axis] * call_.strides[axis] * pitches_[axis];
    }
    return start;
  }

  const DenseCall& call_;
  size_t rank_;
  Shape pitches_;  ///< The steps from one element to the next along each axis.
  Shape places_;   ///< How many windows fit along each axis.
  int64_t stepCount_;
  bool isInnerJoined_;
  int64_t runLength_;
};

Finish finishOf(const DenseRoutine& routine, DenseCall& call, int64_t paddedColumns) {
  const auto activation = static_cast<Activation>(call.activation);
  require(activation >= Activation::kNone && activation <= Activation::kGelu,
          "activation must be 0 (none), 1 (relu) or 2 (gelu)");
  const bool isInteger = routine.weight == Element::kInt8;
  const bool givesIntegers = isInteger && call.result->element_type() == ffi::S32;
  require(givesIntegers || call.result->element_type() == ffi::F32,
          "the result has the wrong type");
  requireShape("bias", call.bias, {paddedColumns});
  Finish finish = {
      .bias = call.bias.typed_data(), .givesIntegers = givesIntegers, .activation = activation};
  if (isInteger) {
    const ffi::RemainingArgs& extras = call.quantization;
    finish.columnSums = extraOperand<ffi::S32>("columnSums", extras, 0, {paddedColumns});
    finish.columnScales = extraOperand<ffi::F32>("columnScales", extras, 1, {paddedColumns});
    finish.rowZeros = extraOperand<ffi::S32>("rowZeros", extras, 2, shapeOf(call.valid));
    finish.rowScales = extraOperand<ffi::F32>("rowScales", extras, 3, shapeOf(call.valid));
  }
  return finish;
}

}  // namespace

void callDense(const DenseRoutine& routine, DenseCall call, ffi::ThreadPool& pool) {
  require(call.x.dimensions().size() >= 2 && call.result->dimensions().size() >= 2,
          "x and the result must have a rank of 2 or more");
  require(call.x.element_type() == dataTypeOf(routine.input) &&
              call.weights.element_type() == dataTypeOf(routine.weight),
          "x or the weights have the wrong type");
  const int64_t depth = call.x.dimensions().back();
  require(depth % routine.depthPerStep == 0, "the last axis of x must hold whole steps");
  const Windows windows(call, depth / routine.depthPerStep);

  const int64_t columnCount = call.result->dimensions().back();
  const int64_t panelCount = divideRoundingUp(columnCount, routine.panelWidth);
  Shape resultShape = shapeOf(call.valid);
  resultShape.push_back(columnCount);
  requireShape("result", *call.result, resultShape);
  requireShape("weights", call.weights,
               {panelCount, windows.stepCount(), routine.panelWidth, routine.depthPerStep});
  const Finish finish = finishOf(routine, call, panelCount * routine.panelWidth);
  std::vector<Row> rows = windows.validRows();
  if (rows.empty() || columnCount == 0) {
    return;
  }

  const auto weightBytes = static_cast<int64_t>(ffi::ByteWidth(call.weights.element_type()));
  const DenseProduct product = {
      .x = static_cast<const std::byte*>(call.x.untyped_data()),
      .rows = std::move(rows),
      .taps = windows.taps(),
      .runLength = windows.runLength(),
      .weights = static_cast<const std::byte*>(call.weights.untyped_data()),
      .weightStepBytes = weightBytes * routine.panelWidth * routine.depthPerStep,
      .result = static_cast<float*>(call.result->untyped_data()),
      .columnCount = columnCount,
      .finish = finish,
  };
  dense(routine, product, pool);
}

}  // namespace tensorport::kernels
