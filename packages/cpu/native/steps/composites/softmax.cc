#include <algorithm>
#include <array>
#include <cstdint>

#include "elements/blocks.h"
#include "elements/tasks.h"
#include "steps/composites/operands.h"
#include "vector/softmax_strip.h"

namespace tensorport::cpu {
namespace {

constexpr int64_t kSoftmaxCost = 10;

/// A strip with more elements goes through each phase in pieces.
constexpr int64_t kLongestStrip = 1 << 18;

/// Rows up to this length fill vectors better as columns.
constexpr int64_t kLongestTurnedRow = 24;

/// How one run cuts `[outer, length, inner]` into strips.
struct Strips : Around {
  [[nodiscard]] int64_t perMatrix() const { return divideRoundingUp(inner, kStripWidth); }
  [[nodiscard]] int64_t count() const { return outer * perMatrix(); }
  [[nodiscard]] int64_t width() const { return std::clamp<int64_t>(inner, 1, kStripWidth); }
  [[nodiscard]] int64_t pieceLength() const { return std::min(length, kLongestStrip / width()); }
  [[nodiscard]] int64_t cost() const { return (pieceLength() + 64) * width() * kSoftmaxCost; }
};

class Softmax final : public Step {
 public:
  explicit Softmax(const Definition& definition)
      : axis_(definition.attributes["axis"].integer()),
        axisCount_(definition.attributes["axisCount"].integer()),
        isLogarithm_(definition.attributes["logarithm"].boolean()),
        advance_(TENSORPORT_FOR_SET(definition.instructionSet, advanceSoftmax)) {
    definition.requireCounts(1, 1);
  }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    takeDense(planning, 0, DType::kFloat32, x.shape);
    planning.requireResult(0, x.dtype, x.shape);
    planning.mayOverwrite(0);
    const Strips strips{around(x, axis_, axisCount_)};
    if (strips.pieceLength() < strips.length) {
      planning.reserveScratch(strips.count() * int64_t{sizeof(StripTotals)});
    }
    planning.stateWork(workOf(x.count(), kSoftmaxCost));
  }

  void run(const Call& call) const override {
    const Strips strips{around(call.operand(0), axis_, axisCount_)};
    if (strips.pieceLength() < strips.length) {
      runInPieces(call, strips);
      return;
    }
    if (strips.inner == 1 && strips.length <= kLongestTurnedRow) {
      inParallel(call.threads, divideRoundingUp(strips.outer, kStripWidth),
                 strips.length * kStripWidth * 2 * kScalarCost, [&](int64_t index, int64_t end) {
                   for (; index < end; ++index) {
                     runTurned(call, strips, index * kStripWidth);
                   }
                 });
      return;
    }
    inParallel(call.threads, strips.count(), strips.cost(), [&](int64_t index, int64_t end) {
      StripTotals totals;
      for (; index < end; ++index) {
        const Strip strip = stripAt(call, strips, index, 0);
        for (const SoftmaxPhase phase : kSoftmaxPhases) {
          advance_(phase, strip, totals);
        }
      }
    });
  }

 private:
  /// Takes the rows from `first` on as the columns of one strip.
  void runTurned(const Call& call, const Strips& strips, int64_t first) const {
    const int64_t length = strips.length;
    const int64_t width = std::min(kStripWidth, strips.outer - first);
    std::array<float, kLongestTurnedRow * kStripWidth> turned;
    const float* x = call.operand(0).as<float>() + first * length;
    for (int64_t at = 0; at < length; ++at) {
      for (int64_t row = 0; row < width; ++row) {
        turned[at * kStripWidth + row] = x[row * length + at];
      }
    }
    StripTotals totals;
    for (const SoftmaxPhase phase : kSoftmaxPhases) {
      advance_(phase,
               {turned.data(), turned.data(), length, width, kStripWidth, true, isLogarithm_},
               totals);
    }
    float* result = call.result().as<float>() + first * length;
    for (int64_t at = 0; at < length; ++at) {
      for (int64_t row = 0; row < width; ++row) {
        result[row * length + at] = turned[at * kStripWidth + row];
      }
    }
  }

  void runInPieces(const Call& call, const Strips& strips) const {
    auto* totals = reinterpret_cast<StripTotals*>(call.scratch.data());
    for (const SoftmaxPhase phase : kSoftmaxPhases) {
      for (int64_t start = 0; start < strips.length; start += strips.pieceLength()) {
        inParallel(call.threads, strips.count(), strips.cost(), [&](int64_t index, int64_t end) {
          for (; index < end; ++index) {
            advance_(phase, stripAt(call, strips, index, start), totals[index]);
          }
        });
      }
    }
  }

  [[nodiscard]] Strip stripAt(const Call& call, const Strips& strips, int64_t index,
                              int64_t start) const {
    const int64_t matrix = strips.inner > kStripWidth ? index / strips.perMatrix() : index;
    const int64_t column = (index - matrix * strips.perMatrix()) * kStripWidth;
    const int64_t offset = (matrix * strips.length + start) * strips.inner + column;
    return {.x = call.operand(0).as<float>() + offset,
            .result = call.result().as<float>() + offset,
            .length = std::min(strips.pieceLength(), strips.length - start),
            .width = std::min(kStripWidth, strips.inner - column),
            .stride = strips.inner,
            .isFirstPiece = start == 0,
            .isLogarithm = isLogarithm_};
  }

  int64_t axis_;
  int64_t axisCount_;
  bool isLogarithm_;
  decltype(&baseline::advanceSoftmax) advance_;
};

const Registration kSoftmax("softmax", makeStep<Softmax>);

}  // namespace
}  // namespace tensorport::cpu
