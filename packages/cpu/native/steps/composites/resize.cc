#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "elements/tasks.h"
#include "steps/composites/operands.h"
#include "vector/blends.h"

namespace tensorport::cpu {
namespace {

enum class Mode : uint8_t { kNearest, kLinear, kCubic };
enum class Rounding : uint8_t { kHalfDown, kHalfUp, kDown, kUp };

template <typename Choice>
Choice choiceOf(const Attribute& name, std::initializer_list<std::string_view> names) {
  const auto* found = std::find(names.begin(), names.end(), name.text());
  if (found == names.end()) {
    name.refuse("a known method");
  }
  return static_cast<Choice>(found - names.begin());
}

/// One run's sizes, and for each place of its result, the offsets and the weights of its taps.
struct Resampling {
  Around from;
  int64_t length;
  /// Place `i` lies at `(slope × i + offset) / unit`.
  int64_t slope;
  int64_t offset;
  int64_t unit;
  bool shrinks;
  /// What a distance is multiplied by.
  float narrowing;
  int64_t tapCount;
  int64_t* offsets;
  float* weights;
};

template <typename T>
void pickElements(const std::byte* x, const int64_t* offsets, int64_t count, int64_t width,
                  std::byte* result) {
  for (int64_t at = 0; at < count; ++at) {
    std::memcpy(result + at * sizeof(T), x + offsets[at] * width, sizeof(T));
  }
}

/// Copies `count` runs of `byteLength`, from offsets in elements of `width`.
void pickRuns(const std::byte* x, const int64_t* offsets, int64_t count, int64_t width,
              int64_t byteLength, std::byte* result) {
  if (byteLength == sizeof(uint32_t)) {
    pickElements<uint32_t>(x, offsets, count, width, result);
  } else if (byteLength == sizeof(uint8_t)) {
    pickElements<uint8_t>(x, offsets, count, width, result);
  } else {
    for (int64_t at = 0; at < count; ++at) {
      std::memcpy(result + at * byteLength, x + offsets[at] * width, byteLength);
    }
  }
}

/// `blendTaps` for runs of one element.
void blendElements(const Taps& taps, int64_t places, float* result) {
  const auto [x, offsets, weights, count, width, skipsZeros] = taps;
  if (count == 2 && !skipsZeros) {
    for (int64_t tap = 0; tap < 2 * places; tap += 2) {
      *result++ = x[offsets[tap]] * weights[tap] + x[offsets[tap + 1]] * weights[tap + 1];
    }
    return;
  }
  for (int64_t place = 0; place < places; ++place) {
    float sum = -0.0F;
    for (int64_t tap = place * count; tap < (place + 1) * count; ++tap) {
      sum += skipsZeros && weights[tap] == 0 ? 0.0F : x[offsets[tap]] * weights[tap];
    }
    result[place] = sum;
  }
}

class Resize final : public Step {
 public:
  explicit Resize(const Definition& definition)
      : axis_(definition.attributes["axis"].integer()),
        line_(definition.attributes["line"].sizes()),
        shrink_(definition.attributes["shrink"].sizes()),
        mode_(choiceOf<Mode>(definition.attributes["mode"], {"nearest", "linear", "cubic"})),
        rounding_(choiceOf<Rounding>(definition.attributes["rounding"],
                                     {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"})),
        cubicSlope_(definition.attributes["cubicSlope"].number()),
        excludesOutside_(definition.attributes["excludesOutside"].boolean()),
        blend_(TENSORPORT_FOR_SET(definition.instructionSet, blendTaps)) {
    definition.requireCounts(1, 1);
    require(line_.size() == 3, "its line must be a slope, an offset and a unit");
    require(shrink_.empty() || shrink_.size() == 2, "its shrink must be empty or a ratio");
  }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    takeDense(planning, 0, mode_ == Mode::kNearest ? x.dtype : DType::kFloat32, x.shape);
    Carver carver;
    const Resampling resampling = resamplingOf(planning, carver);
    Dims shape = x.shape;
    shape[axis_] = resampling.length;
    planning.requireResult(0, x.dtype, shape);
    const int64_t count = planning.result().count();
    require(count == 0 || resampling.from.length > 0, "an empty axis cannot be resized");
    planning.reserveScratch(count > 0 ? carver.byteLength() : 0);
    planning.stateWork(workOf(count, costOf(resampling)));
  }

  void run(const Call& call) const override {
    Carver carver(call.scratch.data());
    const Resampling resampling = resamplingOf(call, carver);
    const int64_t cost = (resampling.tapCount + 4) * 4 * kScalarCost;
    inParallel(call.threads, resampling.length, cost, [&](int64_t place, int64_t end) {
      for (; place < end; ++place) {
        tabulate(resampling, place);
      }
    });
    inParallel(call.threads, call.result().count(), costOf(resampling),
               [&](int64_t first, int64_t end) { fill(call, resampling, first, end); });
  }

 private:
  static int64_t costOf(const Resampling& resampling) {
    return (resampling.tapCount + 1) * (resampling.from.inner < 8 ? kScalarCost / 2 : 2);
  }

  Resampling resamplingOf(const Values& values, Carver& carver) const {
    const int64_t length = around(values.result(), axis_).length;
    const Dims line = values.sizes[line_];
    const Dims ratio = shrink_.empty() ? Dims{1, 1} : values.sizes[shrink_];
    require(line[0] >= 0 && line[2] > 0 && line[1] >= -line[2], "its line must rise from -1 on");
    require(ratio[0] > 0 && ratio[1] > 0, "its shrink must be positive");
    checkedAdd(checkedAdd(checkedMultiply(length, line[0]), line[1]), checkedMultiply(line[2], 2));
    const int64_t reach =
        (checkedMultiply(mode_ == Mode::kCubic ? 2 : 1, ratio[1]) - 1) / ratio[0] + 1;
    require(reach <= kMaxElements, "its filter is too wide");
    const int64_t tapCount = mode_ == Mode::kNearest ? 1 : 2 * reach;
    return {.from = around(values.operand(0), axis_),
            .length = length,
            .slope = line[0],
            .offset = line[1],
            .unit = line[2],
            .shrinks = !shrink_.empty(),
            .narrowing = static_cast<float>(ratio[0]) / static_cast<float>(ratio[1]),
            .tapCount = tapCount,
            .offsets = carver.take<int64_t>(checkedMultiply(length, tapCount)),
            .weights = carver.take<float>(length * tapCount)};
  }

  void tabulate(const Resampling& resampling, int64_t place) const {
    const auto& [from, length, slope, offset, unit, shrinks, narrowing, tapCount, offsets, table] =
        resampling;
    // One more makes the division round down.
    const int64_t raised = place * slope + offset + unit;
    const int64_t whole = std::min(raised / unit - 1, from.length + tapCount);
    const int64_t part = raised % unit;
    if (mode_ == Mode::kNearest) {
      const int64_t nearest = whole + (roundsUp(part, unit) ? 1 : 0);
      offsets[place] = std::clamp<int64_t>(nearest, 0, from.length - 1) * from.inner;
      return;
    }
    const float fraction = static_cast<float>(part) / static_cast<float>(unit);
    float* weights = table + place * tapCount;
    double total = 0;
    for (int64_t tap = 0; tap < tapCount; ++tap) {
      const int64_t step = tap + 1 - tapCount / 2;
      const int64_t source = std::clamp<int64_t>(whole + step, 0, from.length - 1);
      const float distance = std::abs(static_cast<float>(step) - fraction) * narrowing;
      offsets[place * tapCount + tap] = source * from.inner;
      weights[tap] = excludesOutside_ && source != whole + step ? 0 : weigh(distance);
      total += weights[tap];
    }
    for (int64_t tap = 0; (shrinks || excludesOutside_) && tap < tapCount; ++tap) {
      weights[tap] /= static_cast<float>(total);
    }
  }

  [[nodiscard]] bool roundsUp(int64_t part, int64_t unit) const {
    if (rounding_ == Rounding::kHalfDown || rounding_ == Rounding::kHalfUp) {
      return 2 * part > unit || (2 * part == unit && rounding_ == Rounding::kHalfUp);
    }
    return rounding_ == Rounding::kUp && part > 0;
  }

  [[nodiscard]] float weigh(float distance) const {
    if (mode_ == Mode::kLinear) {
      return std::max(1 - distance, 0.0F);
    }
    const auto slopePlus = [&](double more) { return static_cast<float>(cubicSlope_ + more); };
    if (distance < 1) {
      return (distance * slopePlus(2) - slopePlus(3)) * (distance * distance) + 1;
    }
    const float gap = std::min(distance, 2.0F) - 2;
    return (distance - 1) * slopePlus(0) * (gap * gap);
  }

  /// Writes the result's elements from `first` to `end`: whole places where it can, and else a part
  /// of one.
  void fill(const Call& call, const Resampling& resampling, int64_t first, int64_t end) const {
    const auto [outer, size, inner] = resampling.from;
    const int64_t width = widthOf(call.result().dtype);
    while (first < end) {
      const int64_t row = first / inner;
      const int64_t column = first % inner;
      const int64_t place = row % resampling.length;
      const int64_t run = std::min(inner - column, end - first);
      const int64_t places =
          run < inner ? 1 : std::min((end - first) / inner, resampling.length - place);
      const std::byte* x =
          call.operand(0).data + (row / resampling.length * size * inner + column) * width;
      std::byte* result = call.result().data + first * width;
      const int64_t tap = place * resampling.tapCount;
      if (mode_ == Mode::kNearest) {
        pickRuns(x, resampling.offsets + tap, places, width, run * width, result);
      } else {
        const Taps taps{reinterpret_cast<const float*>(x),
                        resampling.offsets + tap,
                        resampling.weights + tap,
                        resampling.tapCount,
                        run,
                        resampling.shrinks};
        (inner == 1 ? blendElements : blend_)(taps, places, reinterpret_cast<float*>(result));
      }
      first += places * run;
    }
  }

  int64_t axis_;
  std::vector<Size> line_;
  std::vector<Size> shrink_;
  Mode mode_;
  Rounding rounding_;
  double cubicSlope_;
  bool excludesOutside_;
  decltype(&baseline::blendTaps) blend_;
};

const Registration kResize("resize", makeStep<Resize>);

}  // namespace
}  // namespace tensorport::cpu
