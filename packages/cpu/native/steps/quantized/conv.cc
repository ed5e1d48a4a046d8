// A convolution of codes, cut into tasks.

#include <algorithm>
#include <cstdint>

#include "steps/quantized/layer.h"

namespace tensorport::cpu {
namespace {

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
      return std::max<int64_t>(most / unit, 1) * unit;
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

const Registration kQuantizedConv("quantizedConv", makeStep<QuantizedConv>);

}  // namespace
}  // namespace tensorport::cpu
