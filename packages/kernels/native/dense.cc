#include "tensorport/kernels/dense.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "tensorport/kernels/array.h"
#include "tensorport/kernels/grid.h"
#include "tensorport/kernels/product.h"
#include "tensorport/kernels/sliding.h"
#include "tensorport/kernels/winograd.h"

namespace tensorport::kernels {
namespace {

constexpr const char* kOutside = "the window of a valid row must lie inside x";

bool takesIntegers(const DenseRoutine& routine) { return routine.weight == Element::kInt8; }

Integers rowShapeOf(const DenseCall& call) {
  return call.valid ? call.valid->shape : call.result.shape.first(call.result.rank() - 1);
}

Sliding slidingOf(const DenseCall& call) {
  return {.x = call.x,
          .width = widthOf(call.x.element),
          .places = rowShapeOf(call),
          .sizes = call.sizes,
          .strides = call.strides,
          .dilations = call.dilations,
          .before = call.before};
}

/// Gives the steps in one window.
int64_t checkWindows(const DenseRoutine& routine, const DenseCall& call) {
  const size_t rank = call.x.rank() - 1;
  const Integers rows = rowShapeOf(call);
  require(call.x.shape.back() % routine.depthPerStep == 0,
          "the last axis of x must hold whole steps");
  require(call.sizes.size() == rank && call.strides.size() == rank &&
              call.dilations.size() == rank && rows.size() == rank,
          "the rows, sizes, strides and dilations must have an axis for each of x but the last");
  const bool needsAll =
      !call.valid && call.before.empty() && std::ranges::find(rows, 0) == rows.end();
  const Sliding sliding = slidingOf(call);
  int64_t stepCount = call.x.shape.back() / routine.depthPerStep;
  for (size_t axis = 0; axis < rank; ++axis) {
    require(std::min({call.sizes[axis], call.strides[axis], call.dilations[axis]}) >= 1,
            "sizes, strides and dilations must be 1 or more");
    require(stepCount <= std::numeric_limits<int64_t>::max() / call.sizes[axis],
            "x or its windows are too large");
    stepCount *= call.sizes[axis];
    require(!needsAll || rows[axis] <= sliding.placesInside(axis), kOutside);
  }
  check(sliding);
  return stepCount;
}

void checkFinish(const DenseRoutine& routine, const DenseCall& call, int64_t paddedColumns) {
  if (call.residual) {
    requireElement("a result that takes a residual", call.result, Element::kFloat32);
    requireArray("residual", *call.residual, Element::kFloat32, call.result.shape);
  }
  requireArray("bias", call.bias, Element::kFloat32, {}, {paddedColumns});
  if (takesIntegers(routine)) {
    requireArray("columnSums", call.columnSums, Element::kInt32, {}, {paddedColumns});
    requireArray("columnScales", call.columnScales, Element::kFloat32, {}, {paddedColumns});
    const auto shapeOf = [&](const Array& x) { return x.rank() > 0 ? rowShapeOf(call) : x.shape; };
    requireArray("rowZeros", call.rowZeros, Element::kInt32, shapeOf(call.rowZeros));
    requireArray("rowScales", call.rowScales, Element::kFloat32, shapeOf(call.rowScales));
  }
  if (call.rowTotals) {
    requireArray("rowTotals", *call.rowTotals, Element::kInt32, rowShapeOf(call));
    requireArray("columnZeros", call.columnZeros, Element::kInt32, {}, {paddedColumns});
  }
}

/// Only for a call that has a row, whose window therefore lies inside x.
Window windowOf(const DenseRoutine& routine, const DenseCall& call) {
  Window window = {.taps = slidingOf(call).taps(),
                   .runLength = call.x.shape.back() / routine.depthPerStep,
                   .stepBytes = routine.depthPerStep * widthOf(routine.input)};
  window.joinRuns();
  return window;
}

Finish finishOf(const DenseCall& call) {
  return {.bias = call.bias.as<float>(),
          .columnSums = call.columnSums.as<int32_t>(),
          .columnScales = call.columnScales.as<float>(),
          .columnZeros = call.columnZeros.as<int32_t>(),
          .givesIntegers = call.result.element == Element::kInt32,
          .adds = call.residual.has_value(),
          .activation = call.activation};
}

Filtering filteringOf(const DenseRoutine& routine, const DenseCall& call) {
  return {.sliding = slidingOf(call),
          .groupCount = 1,
          .columnCount = call.result.shape.back(),
          .weights = call.weights.as<float>(),
          .stepStride = routine.panelWidth,
          .panelStride = call.weights.shape[1] * routine.panelWidth,
          .finish = finishOf(call),
          .residual = call.residual ? call.residual->as<float>() : nullptr,
          .result = call.result.as<float>(),
          .tail = call.tail};
}

const WinogradScheme* schemeOf(const DenseRoutine& routine, const DenseCall& call) {
  if (!call.schemes || call.sizes.back() == 1) {
    return nullptr;
  }
  return chooseScheme(*call.schemes, filteringOf(routine, call));
}

/// Fills all but where the rows lie.
void describeRows(const DenseCall& call, Rows& rows) {
  rows.x = call.x.as<std::byte>();
  rows.result = call.result.as<std::byte>();
  rows.residual = call.residual ? call.residual->as<std::byte>() : nullptr;
  rows.zeros = call.rowZeros.as<int32_t>();
  rows.scales = call.rowScales.as<float>();
  rows.totals = call.rowTotals ? call.rowTotals->as<int32_t>() : nullptr;
  rows.zeroStride = call.rowZeros.rank() > 0 ? 1 : 0;
  rows.scaleStride = call.rowScales.rank() > 0 ? 1 : 0;
  rows.tail = call.tail;
}

void describeAllRows(const DenseCall& call, Rows& rows) {
  describeRows(call, rows);
  const Sliding sliding = slidingOf(call);
  rows.x += sliding.origin();
  rows.places = sliding.windows();
}

std::vector<Rows::Choice> chooseRows(const DenseCall& call, const Array& valid) {
  const Sliding sliding = slidingOf(call);
  std::vector<int64_t> places(valid.rank());
  std::vector<int64_t> pitches(valid.rank());
  for (size_t axis = 0; axis < valid.rank(); ++axis) {
    places[axis] = sliding.placesInside(axis);
    pitches[axis] = places[axis] > 1 ? sliding.pitchOf(axis) * call.strides[axis] : 0;
  }
  const int64_t count = valid.count();
  std::vector<Rows::Choice> choices;
  choices.reserve(count);
  std::vector<int64_t> place(valid.rank());
  for (int64_t index = 0; index < count; ++index) {
    if (valid.as<bool>()[index]) {
      int64_t offset = 0;
      for (size_t axis = 0; axis < place.size(); ++axis) {
        require(place[axis] < places[axis], kOutside);
        offset += place[axis] * pitches[axis];
      }
      choices.push_back({.index = index, .offset = offset});
    }
    for (size_t axis = place.size(); axis-- > 0;) {
      if (++place[axis] < valid.shape[axis]) {
        break;
      }
      place[axis] = 0;
    }
  }
  return choices;
}

void multiplyAs(const DenseRoutine& routine, const DenseCall& call, std::span<const Rows> rows,
                Threads& threads) {
  const Finish finish = finishOf(call);
  const Sliding sliding = slidingOf(call);
  const int64_t stepBytes = routine.panelWidth * routine.depthPerStep * widthOf(routine.weight);
  const int64_t columnCount = call.result.shape.back();
  multiply(routine,
           {.rows = rows,
            .window = windowOf(routine, call),
            .weights = call.weights.as<std::byte>(),
            .panelStride = call.weights.shape[1] * stepBytes,
            .strides = {.weightStep = stepBytes},
            .columnCount = columnCount,
            .resultStride = columnCount * int64_t{sizeof(float)},
            .finish = &finish,
            .sliding = &sliding},
           threads, call.scratch);
}

void multiplyAlone(const DenseRoutine& routine, const DenseCall& call, Threads& threads) {
  const WinogradScheme* scheme = schemeOf(routine, call);
  if (scheme != nullptr && filter(*scheme, filteringOf(routine, call), threads, call.scratch)) {
    return;
  }
  Rows rows;
  std::vector<Rows::Choice> choices;
  if (call.valid) {
    choices = chooseRows(call, *call.valid);
    describeRows(call, rows);
    rows.choices = choices;
  } else {
    describeAllRows(call, rows);
  }
  if (call.result.count() > 0 && !(call.valid && choices.empty())) {
    multiplyAs(routine, call, {&rows, 1}, threads);
  }
}

bool canJoin(const DenseRoutine& routine, const DenseCall& a, const DenseCall& b) {
  const auto isWhole = [&](const DenseCall& call) {
    return !call.valid && call.before.empty() && call.result.count() > 0 &&
           schemeOf(routine, call) == nullptr;
  };
  return isWhole(a) && isWhole(b) && a.weights.data == b.weights.data &&
         a.result.shape.back() == b.result.shape.back() && finishOf(a) == finishOf(b) &&
         windowOf(routine, a) == windowOf(routine, b);
}

}  // namespace

void check(const DenseRoutine& routine, const DenseCall& call) {
  require(call.x.rank() >= 2 && call.result.rank() >= 2,
          "x and the result must have a rank of 2 or more");
  require(call.x.element == routine.input && call.weights.element == routine.weight,
          "x or the weights have the wrong type");
  const bool givesIntegers = takesIntegers(routine) && call.result.element == Element::kInt32;
  require(givesIntegers || call.result.element == Element::kFloat32,
          "the result has the wrong type");
  if (call.valid) {
    requireElement("valid", *call.valid, Element::kBool);
  }
  const int64_t stepCount = checkWindows(routine, call);
  const int64_t columnCount = call.result.shape.back();
  const int64_t panelCount = divideRoundingUp(columnCount, routine.panelWidth);
  requireArray("result", call.result, call.result.element, rowShapeOf(call), {columnCount});
  requireArray("weights", call.weights, routine.weight, {},
               {panelCount, stepCount, routine.panelWidth, routine.depthPerStep});
  checkFinish(routine, call, panelCount * routine.panelWidth);
}

int64_t scratchBytesFor(const DenseRoutine& routine, const DenseCall& call, int64_t threadCount) {
  const WinogradScheme* scheme = schemeOf(routine, call);
  return std::max(
      scratchBytesFor(routine, call.weights.shape[1], threadCount, !call.before.empty()),
      scheme != nullptr ? scratchBytesFor(*scheme, filteringOf(routine, call), threadCount) : 0);
}

void dense(const DenseRoutine& routine, std::span<const DenseCall> calls, Threads& threads) {
  for (size_t count = 0; !calls.empty(); calls = calls.subspan(count)) {
    for (count = 1; count < calls.size() && canJoin(routine, calls[0], calls[count]);) {
      ++count;
    }
    if (count == 1) {
      multiplyAlone(routine, calls[0], threads);
      continue;
    }
    std::vector<Rows> rows(count);
    for (size_t at = 0; at < count; ++at) {
      describeAllRows(calls[at], rows[at]);
    }
    multiplyAs(routine, calls[0], rows, threads);
  }
}

}  // namespace tensorport::kernels
