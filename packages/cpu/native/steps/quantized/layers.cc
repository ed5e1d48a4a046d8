// Convolutions and pooling of codes.

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "elements/tasks.h"
#include "steps/quantized/codes.h"

namespace tensorport::cpu {
namespace {

/// The attribute `vnni` can rule that instruction out, as if the CPU lacked it.
bool takesDots(const Definition& definition) {
  using enum kernels::InstructionSet;
  const Attribute& attributes = definition.attributes;
  if (attributes.has("vnni") && !attributes["vnni"].boolean()) return false;
  const kernels::DotProducts products = kernels::supportedDotProducts();
  return definition.instructionSet == kAvx512
             ? products.vnni
             : definition.instructionSet == kAvx2 && products.avxVnni;
}

/// A step whose operands begin with codes, weights, and the three arrays of a `CodeTail`.
class CodeLayer : public Step {
 protected:
  CodeLayer(const Definition& definition, size_t operandCount)
      : table_(definition, operandCount),
        movement_(definition.attributes),
        set_(definition.instructionSet),
        takesDots_(takesDots(definition)),
        givesCodes_(definition.results[0] == DType::kUint8),
        range_(givesCodes_ ? codeLimitsIn(definition.attributes) : CodeLimits()) {}

  void planTail(Planning& planning, const Dims& shape) const {
    takeDense(planning, 2, DType::kInt32, shape);
    takeDense(planning, 3, DType::kFloat32, shape);
    takeDense(planning, 4, DType::kFloat32, shape);
    table_.plan(planning);
  }

  [[nodiscard]] CodeTail tailOf(const Call& call, int64_t first) const {
    return {.offsets = call.operand(2).as<int32_t>() + first,
            .scales = call.operand(3).as<float>() + first,
            .shifts = call.operand(4).as<float>() + first,
            .givesCodes = givesCodes_,
            .range = range_};
  }

  ClosingTable table_;
  CodeMovement movement_;
  kernels::InstructionSet set_;
  bool takesDots_;
  bool givesCodes_;
  CodeLimits range_;
};

/// Whether the windows are the pixels themselves, evenly spaced. If so, it sets that spacing.
bool flatten(CodeWindows& w, int64_t imageCount) {
  const CodeWindows::Pair ones = {1, 1};
  const bool isPointwise = w.sizes == ones && w.strides == ones && w.places == w.lengths &&
                           w.before == CodeWindows::Pair{};
  if (!isPointwise || w.channels % CodeProduct::kStepDepth != 0) return false;
  const auto [height, width] = w.lengths;
  const int64_t pitch = width > 1 ? w.pitches[1] : (height > 1 ? w.pitches[0] : w.imagePitch);
  const bool isEven = (height == 1 || w.pitches[0] == width * pitch) &&
                      (imageCount == 1 || w.imagePitch == height * width * pitch);
  if (isEven) w.pitches[1] = pitch;
  return isEven;
}

class QuantizedConv final : public CodeLayer {
 public:
  explicit QuantizedConv(const Definition& definition)
      : QuantizedConv(definition, definition.attributes["asymmetric"].boolean()) {}

  QuantizedConv(const Definition& definition, bool isAsymmetric)
      : CodeLayer(definition, isAsymmetric ? 7 : 6), isAsymmetric_(isAsymmetric) {
    require(givesCodes_ || definition.results[0] == DType::kFloat32, "it gives uint8 or float32");
  }

  void plan(Planning& planning) const override {
    movement_.plan(planning);
    const View& weights = planning.operand(1);
    const int64_t groups = weights.rank() > 0 ? weights.shape[0] : 0;
    const int64_t channels = planning.operand(0).shape[3];
    const int64_t filters = planning.result().shape[3];
    require(groups > 0 && channels > 0 && channels % groups == 0 && filters % groups == 0,
            "its channels and filters must divide into its groups");
    const int64_t depth = checkedMultiply(movement_.tapCount(), channels / groups);
    require(depth <= kMostDepth, "its windows are too large");
    const int64_t panels = divideRoundingUp(filters / groups, CodeProduct::kPanelWidth);
    const int64_t steps = divideRoundingUp(depth, CodeProduct::kStepDepth);
    takeDense(planning, 1, DType::kInt8,
              {groups, panels, steps, CodeProduct::kPanelWidth, CodeProduct::kStepDepth});
    planTail(planning, {groups, panels * CodeProduct::kPanelWidth});
    takeDense(planning, 5, DType::kBool, {});
    if (isAsymmetric_) takeDense(planning, 6, DType::kInt32, planning.operand(2).shape);
    planning.stateMultiplications(static_cast<double>(planning.result().count()) *
                                  static_cast<double>(depth));
    planning.stateWork(workOf(planning));
  }

  void run(const Call& call) const override {
    const View& result = call.result();
    const Dims& packed = call.operand(1).shape;
    const int64_t groups = packed[0];
    const int64_t depth = packed[2] * CodeProduct::kStepDepth;
    const int64_t filters = result.shape[3] / groups;
    const int64_t rowCount = result.count() / result.shape[3];
    const int64_t width = widthOf(result.dtype);

    CodeProduct whole = {.products = productsOf(call), .windows = movement_.over(call)};
    whole.windows.channels /= groups;
    whole.isInPlace = flatten(whole.windows, result.shape[0]);
    whole.stepCount = packed[2];
    whole.resultPitch = result.shape[3] * width;

    const Cut cut = cutOf(rowCount, filters, depth, call.threads.countFor(workOf(call)));
    const int64_t rowTasks = divideRoundingUp(rowCount, cut.rows);
    const int64_t groupTasks = divideRoundingUp(filters, cut.columns);
    const int64_t columnTasks = groups * groupTasks;
    // Neighbouring tasks share the larger operand, so that it is read from memory once.
    const bool sharesWeights = call.operand(1).count() > call.operand(0).count();
    const auto multiply = TENSORPORT_FOR_SET(set_, multiplyCodes);
    const auto runTask = [&](int64_t task, int64_t) {
      const int64_t across = sharesWeights ? task / rowTasks : task % columnTasks;
      const int64_t group = across / groupTasks;
      const int64_t column = across % groupTasks * cut.columns;
      const int64_t packedColumn = group * packed[1] * CodeProduct::kPanelWidth + column;
      CodeProduct part = whole;
      part.windows.x += group * whole.windows.channels;
      part.firstRow = (sharesWeights ? task % rowTasks : task / columnTasks) * cut.rows;
      part.rowCount = std::min(cut.rows, rowCount - part.firstRow);
      part.weights = call.operand(1).as<int8_t>() + packedColumn * depth;
      part.columnCount = std::min(cut.columns, filters - column);
      if (isAsymmetric_) part.weightZeros = call.operand(6).as<int32_t>() + packedColumn;
      part.tail = tailOf(call, packedColumn);
      part.result =
          result.data + part.firstRow * part.resultPitch + (group * filters + column) * width;
      multiply(part);
      table_.apply(call, part.result, part.columnCount, part.rowCount, part.resultPitch);
    };
    call.threads.parallelFor(call.threads.countFor(workOf(call)), rowTasks * columnTasks, runTask);
  }

 private:
  static constexpr int64_t kTileRows = 6;
  /// No sum of so many products overflows.
  static constexpr int64_t kMostDepth = 1 << 16;
  static_assert(kMostDepth <= CodeProduct::kGatheredBytes);

  /// The most that one task has.
  struct Cut {
    int64_t rows;
    int64_t columns;
  };

  /// A task's weights fit the second cache. Its windows fit the first, unless they are deep.
  static Cut cutOf(int64_t rowCount, int64_t filters, int64_t depth, int64_t threadCount) {
    constexpr int64_t kColumnUnit = 64;
    constexpr int64_t kRowUnit = 24;
    const auto within = [](int64_t most, int64_t unit) {
      return std::max(most / unit, {1}) * unit;
    };
    Cut cut = {
        .rows = within(std::min<int64_t>((24 << 10) / depth, CodeProduct::kMostRows), kRowUnit),
        .columns = within(std::min<int64_t>((256 << 10) / depth, 512), kColumnUnit)};
    if (depth > 256) cut.rows = std::max(cut.rows, 4 * kRowUnit);
    const int64_t fitting = CodeProduct::kGatheredBytes / depth;
    cut.rows =
        std::min({cut.rows, fitting, within(fitting, fitting < kRowUnit ? kTileRows : kRowUnit)});
    const auto isCoarse = [&] {
      const int64_t tasks =
          divideRoundingUp(rowCount, cut.rows) * divideRoundingUp(filters, cut.columns);
      return threadCount > 1 && tasks < 4 * threadCount;
    };
    while (isCoarse() && (cut.rows > kRowUnit || cut.columns > kColumnUnit)) {
      if (cut.rows > kRowUnit && 2 * cut.rows > std::min(cut.columns, filters)) {
        cut.rows = within(cut.rows / 2, kRowUnit);
      } else if (cut.columns > kColumnUnit) {
        cut.columns = within(cut.columns / 2, kColumnUnit);
      } else {
        break;
      }
    }
    return cut;
  }

  [[nodiscard]] ByteProducts productsOf(const Call& call) const {
    if (takesDots_) return ByteProducts::kDot;
    return *call.operand(5).as<uint8_t>() != 0 ? ByteProducts::kPaired : ByteProducts::kWidened;
  }

  [[nodiscard]] double workOf(const Values& values) const {
    const View& weights = values.operand(1);
    const int64_t perElement = weights.shape[2] * (takesDots_ ? 1 : 4) + 8;
    return static_cast<double>(values.result().count()) * static_cast<double>(perElement) +
           static_cast<double>(weights.count());
  }

  bool isAsymmetric_;
};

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
        .tail = tailOf(call, 0)};
    std::memset(call.scratch.data(), whole.windows.fill, rowBytesOf(call.operand(0)));
    const int64_t height = result.shape[1];
    const int64_t rowLength = result.shape[2] * result.shape[3];
    const int64_t cost = rowLength * movement_.tapCount();
    const int64_t threadCount = call.threads.countFor(workOf(result.shape[0] * height, cost));
    const bool hasMany = result.shape[0] * height >= kRowsTogether * threadCount;
    const int64_t rows = hasMany ? kRowsTogether : 1;
    const int64_t bands = divideRoundingUp(height, rows);
    const auto filter = TENSORPORT_FOR_SET(set_, filterCodes);
    call.threads.parallelFor(threadCount, result.shape[0] * bands, [&](int64_t task, int64_t) {
      CodeDepthwise part = whole;
      part.windows.x += task / bands * whole.windows.imagePitch;
      part.firstRow = task % bands * rows;
      part.rowCount = std::min(rows, height - part.firstRow);
      part.result = result.as<uint8_t>() + (task / bands * height + part.firstRow) * rowLength;
      filter(part);
      table_.apply(call, part.result, part.rowCount * rowLength);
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
    const Dims& shape = call.result().shape;
    const int64_t rowLength = shape[2] * shape[3];
    const CodeWindows whole = movement_.over(call);
    const auto pool = TENSORPORT_FOR_SET(set_, poolCodes);
    inParallel(call.threads, shape[0] * shape[1], rowLength * movement_.tapCount(),
               [&](int64_t first, int64_t end) {
                 for (int64_t row = first; row < end; ++row) {
                   CodeWindows image = whole;
                   image.x += row / shape[1] * whole.imagePitch;
                   pool(image, row % shape[1], call.result().as<uint8_t>() + row * rowLength);
                 }
               });
  }

 private:
  CodeMovement movement_;
  kernels::InstructionSet set_;
};

const Registration kQuantizedConv("quantizedConv", makeStep<QuantizedConv>);
const Registration kQuantizedDepthwise("quantizedDepthwise", makeStep<QuantizedDepthwise>);
const Registration kQuantizedMaxPool("quantizedMaxPool", makeStep<QuantizedMaxPool>);

}  // namespace
}  // namespace tensorport::cpu
