// The steps on codes in which each channel keeps to itself.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <mutex>

#include "elements/tasks.h"
#include "steps/quantized/layer.h"

namespace tensorport::cpu {
namespace {

/// Calls `body(windows, firstRow, rowCount, result)` for pieces of the result, whose windows are
/// those of one image and of some places across it. A piece has up to `rowsTogether` rows.
template <typename Body>
void inPieces(const Call& call, const CodeWindows& whole, int64_t rowsTogether, const Body& body) {
  constexpr int64_t kLeastTaps = 1 << 16;
  const View& result = call.result();
  const int64_t height = whole.places[0];
  const int64_t width = whole.places[1];
  const int64_t taps = whole.sizes[0] * whole.sizes[1];
  const int64_t threadCount = call.threads.countFor(workOf(result.count(), taps));
  const int64_t wanted = threadCount > 1 ? 2 * threadCount : 1;
  const int64_t rows = result.shape[0] * height >= rowsTogether * threadCount ? rowsTogether : 1;
  const int64_t bands = divideRoundingUp(height, rows);
  const int64_t placeTaps = rows * whole.channels * taps;
  const int64_t fair = divideRoundingUp(width, divideRoundingUp(wanted, result.shape[0] * bands));
  const int64_t places = std::clamp(fair, divideRoundingUp(kLeastTaps, placeTaps),
                                    divideRoundingUp(kLeastTaps << 6, placeTaps));
  const int64_t spans = divideRoundingUp(width, places);
  call.threads.parallelFor(threadCount, result.shape[0] * bands * spans,
                           [&](int64_t task, int64_t) {
                             const int64_t image = task / spans / bands;
                             const int64_t row = task / spans % bands * rows;
                             const int64_t place = task % spans * places;
                             CodeWindows part = whole;
                             part.x += image * whole.imagePitch;
                             part.before[1] -= place * whole.strides[1];
                             part.places[1] = std::min(places, width - place);
                             const int64_t pixel = (image * height + row) * width + place;
                             body(part, row, std::min(rows, height - row),
                                  result.as<uint8_t>() + pixel * whole.channels);
                           });
}

class QuantizedDepthwise final : public CodeLayer {
 public:
  explicit QuantizedDepthwise(const Definition& definition) : CodeLayer(definition, 5) {
    require(givesCodes_, "it gives uint8");
    require(movement_.tapCount() <= CodeDepthwise::kMostTaps, "its windows are too large");
  }

  void plan(Planning& planning) const override {
    movement_.plan(planning);
    const View& x = planning.operand(0);
    require(planning.result().shape[3] == x.shape[3], "it must keep its channels");
    const int64_t quarter = divideRoundingUp(x.shape[3] + CodeDepthwise::kOverhang, 4);
    const View& weights = planning.operand(1);
    const int64_t terms = weights.rank() > 0 ? std::clamp<int64_t>(weights.shape[0], 1, 3) : 1;
    takeDense(planning, 1, DType::kInt8, {terms, movement_.tapCount(), 4 * quarter});
    planTail(planning, {4, quarter});
    // Few channels fill a vector only with those of the next pixels.
    if (x.shape[3] < CodeDepthwise::kOverhang && x.strides[2] != x.shape[3]) planning.makeDense(0);
    planning.reserveScratch(rowBytesOf(x));
    const auto count = static_cast<double>(planning.result().count());
    planning.stateMultiplications(count * static_cast<double>(movement_.tapCount()));
    planning.stateWork(cpu::workOf(planning.result().count(), movement_.tapCount()));
  }

  void run(const Call& call) const override {
    constexpr int64_t kRowsTogether = 4;
    const View& result = call.result();
    const CodeDepthwise whole = {
        .products = takesDots_ ? ByteProducts::kDot : ByteProducts::kWidened,
        .windows = movement_.over(call),
        .outside = reinterpret_cast<const uint8_t*>(call.scratch.data()),
        .weights = call.operand(1).as<int8_t>(),
        .termCount = call.operand(1).shape[0],
        .cycle = call.operand(1).shape[2],
        .tail = tailOf(call, 0),
        .resultPitch = result.shape[2] * result.shape[3]};
    std::memset(call.scratch.data(), whole.windows.fill, rowBytesOf(call.operand(0)));
    const auto filter = TENSORPORT_FOR_SET(set_, filterCodes);
    inPieces(call, whole.windows, kRowsTogether,
             [&](const CodeWindows& windows, int64_t row, int64_t rowCount, uint8_t* codes) {
               CodeDepthwise part = whole;
               part.windows = windows;
               part.firstRow = row;
               part.rowCount = rowCount;
               part.result = codes;
               filter(part);
               table_.apply(call, codes, windows.places[1] * windows.channels, rowCount,
                            whole.resultPitch);
             });
  }

 private:
  static int64_t rowBytesOf(const View& x) {
    return x.shape[3] + (x.shape[2] > 1 ? (x.shape[2] - 1) * x.strides[2] : 0);
  }
};

class QuantizedMaxPool final : public Step {
 public:
  explicit QuantizedMaxPool(const Definition& definition)
      : movement_(definition.attributes), set_(definition.instructionSet) {
    definition.requireCounts(1, 1);
    require(definition.results[0] == DType::kUint8, "it gives uint8");
    require(movement_.tapCount() <= CodeDepthwise::kMostTaps, "its windows are too large");
  }

  void plan(Planning& planning) const override {
    movement_.plan(planning);
    require(planning.result().shape[3] == planning.operand(0).shape[3],
            "it must keep its channels");
    planning.stateWork(workOf(planning.result().count(), movement_.tapCount()));
  }

  void run(const Call& call) const override {
    const auto pool = TENSORPORT_FOR_SET(set_, poolCodes);
    inPieces(call, movement_.over(call), 1,
             [&](const CodeWindows& windows, int64_t row, int64_t, uint8_t* codes) {
               pool(windows, row, codes);
             });
  }

 private:
  CodeMovement movement_;
  kernels::InstructionSet set_;
};

/// From `[outer, length, inner]` to int32 `[outer, inner]`.
class QuantizedSum final : public Step {
 public:
  explicit QuantizedSum(const Definition& definition)
      : sum_(TENSORPORT_FOR_SET(definition.instructionSet, sumCodes)) {
    definition.requireCounts(1, 1);
  }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    require(x.dtype == DType::kUint8 && x.rank() == 3, "it takes uint8 with three axes");
    planning.requireResult(0, DType::kInt32, {x.shape[0], x.shape[2]});
    planning.makeDense(0);
    planning.stateWork(workOf(x.count() + planning.result().count(), 1));
  }

  /// Whole numbers add up alike in any order, so each task adds its own sums to the result.
  void run(const Call& call) const override {
    constexpr int64_t kColumns = 128;
    constexpr int64_t kRows = 512;
    const View& x = call.operand(0);
    const int64_t length = x.shape[1];
    const int64_t inner = x.shape[2];
    const int64_t strips = divideRoundingUp(inner, kColumns);
    const int64_t bands = divideRoundingUp(length, kRows);
    auto* totals = call.result().as<uint32_t>();
    std::mutex adding;
    inParallel(call.threads, call.result().count(), 1,
               [&](int64_t first, int64_t end) { std::fill(totals + first, totals + end, 0); });
    const auto sumPiece = [&](int64_t task, int64_t) {
      const int64_t outer = task / strips / bands;
      const int64_t row = task / strips % bands * kRows;
      const int64_t column = task % strips * kColumns;
      std::array<int32_t, kColumns> sums = {};
      const CodePlane plane = {.operands = {x.data + (outer * length + row) * inner + column},
                               .pitches = {inner},
                               .result = reinterpret_cast<std::byte*>(sums.data()),
                               .rowCount = std::min(kRows, length - row),
                               .length = std::min(kColumns, inner - column)};
      sum_(plane);
      const std::scoped_lock lock(adding);
      for (int64_t at = 0; at < plane.length; ++at) {
        totals[outer * inner + column + at] += static_cast<uint32_t>(sums[at]);
      }
    };
    call.threads.parallelFor(call.threads.countFor(workOf(x.count(), 1)),
                             x.shape[0] * bands * strips, sumPiece);
  }

 private:
  decltype(&baseline::sumCodes) sum_;
};

const Registration kQuantizedSum("quantizedSum", makeStep<QuantizedSum>);
const Registration kQuantizedDepthwise("quantizedDepthwise", makeStep<QuantizedDepthwise>);
const Registration kQuantizedMaxPool("quantizedMaxPool", makeStep<QuantizedMaxPool>);

}  // namespace
}  // namespace tensorport::cpu
