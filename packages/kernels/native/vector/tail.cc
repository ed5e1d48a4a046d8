#include "tensorport/kernels/tail.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tensorport/kernels/activations.h"
#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {
namespace {

/// So many vectors stay in registers through all the stages.
constexpr int64_t kBundleSize = 8;

/// Vectors of the result that lie evenly apart, down a column or along a row.
struct Bundle {
  int64_t offset;
  int64_t step;
  int64_t column;
  int64_t columnStep;
  int64_t laneCount;
};

/// `kSize` vectors on their way through the stages.
template <int64_t kSize>
class Staging {
 public:
  HWY_INLINE Staging(const Tail& tail, const Bundle& bundle) : tail_(tail), bundle_(bundle) {}

  HWY_INLINE void run() {
    float* result = tail_.result + bundle_.offset;
    TENSORPORT_UNROLL(8)
    for (int64_t at = 0; at < kSize; ++at) {
      x_[at] = read(result + (at * bundle_.step));
    }
    for (size_t stage = 0; stage < tail_.stageCount; ++stage) {
      apply(tail_.stages[stage]);
    }
    TENSORPORT_UNROLL(8)
    for (int64_t at = 0; at < kSize; ++at) {
      storeSome(result + (at * bundle_.step), x_[at], bundle_.laneCount);
    }
  }

 private:
  [[nodiscard]] HWY_INLINE Floats read(const float* source) const {
    return loadSome(source, bundle_.laneCount);
  }

  template <typename Function>
  HWY_INLINE void map(const Function& function) {
    TENSORPORT_UNROLL(8)
    for (int64_t at = 0; at < kSize; ++at) {
      x_[at] = function(x_[at]);
    }
  }

  template <typename Function>
  HWY_INLINE void combine(const Stage& stage, const Function& function) {
    if (stage.extent == Stage::Extent::kNumber) {
      map([&, number = splat(stage.numbers[0])](Floats x) { return function(x, number); });
      return;
    }
    const bool isRow = stage.extent == Stage::Extent::kRow;
    const float* source = stage.operand + (isRow ? bundle_.column : bundle_.offset);
    const int64_t step = isRow ? bundle_.columnStep : bundle_.step;
    TENSORPORT_UNROLL(8)
    for (int64_t at = 0; at < kSize; ++at) {
      x_[at] = function(x_[at], read(source + (at * step)));
    }
  }

  HWY_INLINE void apply(const Stage& stage) {
    using enum Stage::Kind;
    const auto number = [&](size_t at) { return splat(stage.numbers[at]); };
    switch (stage.kind) {
      case kAdd:
        return combine(stage, [](Floats x, Floats y) { return x + y; });
      case kMultiply:
        return combine(stage, [](Floats x, Floats y) { return x * y; });
      case kDivide:
        return combine(stage, [](Floats x, Floats y) { return x / y; });
      case kMaximum:
        return combine(stage, [](Floats x, Floats y) { return greatest(x, y); });
      case kMinimum:
        return combine(stage, [](Floats x, Floats y) { return least(x, y); });
      case kLeakyRelu:
        return combine(stage,
                       [](Floats x, Floats y) { return hn::IfThenElse(x < zeros(), x * y, x); });
      case kLogistic:
        return map([](Floats x) { return hn::IfThenElse(x == x, gated(splat(1), x), x); });
      case kGelu:
        return map([](Floats x) { return gelu(x); });
      case kTanhGelu:
        return map([](Floats x) { return tanhGelu(x); });
      case kSilu:
        return map([&](Floats x) { return gated(x, x, stage.numbers[0]); });
      case kHardSwish:
        return map(
            [&](Floats x) { return x * clamped((x * number(0)) + number(1), zeros(), number(2)); });
    }
  }

  const Tail& tail_;
  Bundle bundle_;
  Floats x_[kSize];
};

/// Runs the stages on a bundle, and on those that follow it along `count` columns.
template <int64_t kSize, bool kIsWhole>
HWY_NOINLINE HWY_FLATTEN void stageAlong(const Tail& tail, int64_t offset, int64_t column,
                                         int64_t count, bool goesDown) {
  Bundle bundle = {offset, goesDown ? tail.rowLength : kLaneCount, column,
                   goesDown ? 0 : kLaneCount, kIsWhole ? kLaneCount : count};
  const int64_t advance = (goesDown ? 1 : kSize) * kLaneCount;
  for (; count > 0; count -= advance, bundle.offset += advance, bundle.column += advance) {
    Staging<kSize>(tail, bundle).run();
  }
}

/// `kSize` rows, or with a `kSize` of 1 the elements that fill no bundle.
template <int64_t kSize>
void stageRows(const Tail& tail, int64_t offset, int64_t column, int64_t count) {
  const int64_t whole = count / kLaneCount * kLaneCount;
  stageAlong<kSize, true>(tail, offset, column, whole, true);
  if (whole < count) {
    stageAlong<kSize, false>(tail, offset + whole, column + whole, count - whole, true);
  }
}

/// Elements that lie side by side.
void stageRun(const Tail& tail, int64_t offset, int64_t column, int64_t count) {
  const int64_t whole = count / (kBundleSize * kLaneCount) * kBundleSize * kLaneCount;
  stageAlong<kBundleSize, true>(tail, offset, column, whole, false);
  if (whole < count) {
    stageRows<1>(tail, offset + whole, column + whole, count - whole);
  }
}

}  // namespace

void applyTail(const Tail& tail, const Patch& patch) {
  const int64_t length = tail.rowLength;
  const auto hasRow = [](const Stage& stage) { return stage.extent == Stage::Extent::kRow; };
  if (patch.columnCount == length &&
      std::none_of(tail.stages.data(), tail.stages.data() + tail.stageCount, hasRow)) {
    stageRun(tail, patch.row * length, 0, patch.rowCount * length);
    return;
  }
  const int64_t end = patch.row + patch.rowCount;
  int64_t row = patch.row;
  for (; row + kBundleSize <= end; row += kBundleSize) {
    stageRows<kBundleSize>(tail, (row * length) + patch.column, patch.column, patch.columnCount);
  }
  for (; row < end; ++row) {
    stageRun(tail, (row * length) + patch.column, patch.column, patch.columnCount);
  }
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
