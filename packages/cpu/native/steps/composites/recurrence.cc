#include <algorithm>
#include <atomic>
#include <cstdint>
#include <string_view>

#include "elements/tasks.h"
#include "schedule/crew.h"
#include "steps/composites/operands.h"
#include "steps/composites/recall.h"
#include "steps/products/operands.h"
#include "vector/cells.h"

namespace tensorport::cpu {
namespace {

class Recurrence final : public Step {
 public:
  explicit Recurrence(const Definition& definition)
      : isLstm_(definition.attributes["cell"].text() == "lstm"),
        isMasked_(flagOf(definition, "masked")),
        recall_(definition.instructionSet, flagOf(definition, "quantized")),
        step_(isLstm_ ? TENSORPORT_FOR_SET(definition.instructionSet, stepLstm)
                      : TENSORPORT_FOR_SET(definition.instructionSet, stepGru)) {
    const size_t directions = definition.results.size() > 1 ? 2 : 1;
    definition.requireCounts(directions * operandsPerDirection(), directions);
    require(isLstm_ || definition.attributes["cell"].text() == "gru",
            "its cell must be lstm or gru");
  }

  void plan(Planning& planning) const override {
    const View& rows = planning.operand(0);
    require(rows.dtype == DType::kFloat32 && rows.rank() == 3 &&
                rows.shape[2] % gateCount() == (isMasked_ ? 1 : 0),
            "its rows must be float32 [steps, batch, gates × hidden], and a mark if masked");
    const Extents extents = extentsOf(planning);
    const auto [steps, batch, hidden, width, directions] = extents;
    for (size_t direction = 0; direction < planning.results.size(); ++direction) {
      const size_t first = direction * operandsPerDirection();
      const View& own = planning.operand(first);
      require(own.dtype == rows.dtype && own.shape == rows.shape,
              "both directions must have rows of one type");
      makeRowsDense(planning, first);
      takeDense(planning, first + 1, rows.dtype, {batch, width});
      recall_.plan(planning, first + 2, hidden, hidden * gateCount());
      planning.requireResult(direction, rows.dtype, {steps, batch, width});
    }
    Carver carver;
    if (rows.count() > 0) carve(carver, extents);
    planning.reserveScratch(carver.byteLength());
    planning.stateMultiplications(static_cast<double>(rows.count() * directions) *
                                  static_cast<double>(hidden));
    planning.stateWork(static_cast<double>(steps * directions) * stepWork(batch, hidden));
  }

  /// Where a step is short, threads take whole sequences and need not meet after each step.
  void run(const Call& call) const override {
    const Extents extents = extentsOf(call);
    const auto [steps, batch, hidden, width, directions] = extents;
    Carver carver(call.scratch.data());
    const Recall::Rows memory = carve(carver, extents);
    const int64_t threadCount =
        call.threads.countFor(static_cast<double>(steps * directions) * stepWork(batch, hidden));
    // Quantized sequences share a scale, and so stay together.
    const int64_t share = divideRoundingUp(batch * directions, threadCount);
    const int64_t size =
        recall_.isQuantized() ? batch : std::min(batch, std::max(share, kLeastGroup));
    const int64_t groups = divideRoundingUp(batch, size);
    const double work = stepWork(size, hidden);
    const bool isWorthSplitting = groups * directions < threadCount && work > kMostUnsplitWork;
    if (isWorthSplitting || work > kTaskWork || call.operand(2).byteLength() > kMostWeightBytes) {
      for (int64_t direction = 0; direction < directions; ++direction) {
        advance(call, memory, {direction, 0, batch, 0, steps}, call.threads);
      }
      return;
    }
    const auto length = static_cast<int64_t>(kTaskWork / work);
    for (int64_t time = 0; time < steps; time += length) {
      call.threads.parallelFor(threadCount, groups * directions, [&](int64_t task, int64_t) {
        const std::atomic<bool> isAborted = false;
        Crew alone(isAborted);
        const int64_t first = task % groups * size;
        const int64_t count = std::min(size, batch - first);
        const int64_t end = std::min(time + length, steps);
        advance(call, memory, {task / groups, first, count, time, end}, alone);
      });
    }
  }

 private:
  static constexpr int64_t kUnitCost = 4 * kScalarCost;
  /// Fewer sequences spend most of their time on fetching the weights.
  static constexpr int64_t kLeastGroup = 4;
  /// More do not stay in one core's cache.
  static constexpr int64_t kMostWeightBytes = 2 << 20;
  /// Some tens of microseconds, and about one millisecond.
  static constexpr double kMostUnsplitWork = 1 << 22;
  static constexpr double kTaskWork = 1 << 26;

  struct Extents {
    int64_t steps;
    int64_t batch;
    int64_t hidden;
    /// Of a state.
    int64_t width;
    int64_t directions;
  };

  /// Some steps of some sequences of one direction.
  struct Stretch {
    int64_t direction;
    int64_t first;
    int64_t count;
    int64_t begin;
    int64_t end;
  };

  static bool flagOf(const Definition& definition, std::string_view name) {
    return definition.attributes.has(name) && definition.attributes[name].boolean();
  }

  [[nodiscard]] int64_t gateCount() const { return isLstm_ ? 4 : 3; }
  [[nodiscard]] size_t operandsPerDirection() const { return 2 + recall_.operandCount(); }

  [[nodiscard]] Extents extentsOf(const Values& values) const {
    const Dims& shape = values.operand(0).shape;
    const int64_t hidden = shape[2] / gateCount();
    return {shape[0], shape[1], hidden, hidden * (isLstm_ ? 2 : 1), std::ssize(values.results)};
  }

  [[nodiscard]] double stepWork(int64_t batch, int64_t hidden) const {
    return recall_.workFor(batch, hidden, hidden * gateCount()) + workOf(batch * hidden, kUnitCost);
  }

  /// The scratch of all sequences of all directions.
  Recall::Rows carve(Carver& carver, const Extents& extents) const {
    const int64_t count = extents.batch * extents.directions;
    const int64_t codeRows = recall_.isQuantized() ? count : 0;
    const int64_t codeCount = codeRows * codeRoom(extents.hidden);
    return {.layer = nullptr,
            .count = count,
            .isSingle = extents.batch == 1,
            .depth = extents.hidden,
            .stateStride = extents.width,
            .sums = carver.take<float>(count * recall_.paddedWidth(extents.hidden * gateCount())),
            .codes = carver.take<uint8_t>(codeCount),
            .wideCodes = carver.take<int16_t>(codeCount),
            .totals = carver.take<uint32_t>(codeCount)};
  }

  /// It is whole cache lines, so that two directions write to none together.
  [[nodiscard]] static int64_t codeRoom(int64_t hidden) {
    constexpr int64_t kLine = 64;
    return divideRoundingUp(hidden, kLine) * kLine;
  }

  void advance(const Call& call, Recall::Rows own, const Stretch& stretch,
               kernels::Threads& threads) const {
    const Extents extents = extentsOf(call);
    const auto direction = static_cast<size_t>(stretch.direction);
    const View* operands = &call.operand(direction * operandsPerDirection());
    const View& rows = operands[0];
    const int64_t gates = extents.hidden * gateCount();
    const int64_t columns = recall_.paddedWidth(gates);
    const int64_t place = (stretch.direction * extents.batch) + stretch.first;
    const int64_t codePlace = recall_.isQuantized() ? place * codeRoom(extents.hidden) : 0;
    own.layer = operands + 2;
    own.count = stretch.count;
    own.sums += place * columns;
    own.codes += codePlace;
    own.wideCodes += codePlace;
    own.totals += codePlace;
    const auto stateAfter = [&](int64_t time) {
      return time < 0 ? operands[1].as<float>() + (stretch.first * extents.width)
                      : call.result(direction).as<float>() +
                            (((time * extents.batch) + stretch.first) * extents.width);
    };
    for (int64_t time = stretch.begin; time < stretch.end; ++time) {
      const float* state = stateAfter(time - 1);
      float* next = stateAfter(time);
      const float* row =
          rows.as<float>() + (time * rows.strides[0]) + (stretch.first * rows.strides[1]);
      recall_.multiply(own, state, time, threads);
      inParallel(threads, own.count, extents.hidden * kUnitCost, [&](int64_t at, int64_t end) {
        for (; at < end; ++at) {
          const bool isActive = !isMasked_ || row[(at * rows.strides[1]) + gates] > 0;
          if (!isActive) {
            std::copy_n(state + (at * extents.width), extents.width, next + (at * extents.width));
            continue;
          }
          step_({row + (at * rows.strides[1]), own.sums + (at * columns), operands[3].as<float>(),
                 state + (at * extents.width), next + (at * extents.width), extents.hidden});
        }
      });
    }
  }

  bool isLstm_;
  /// Whether each row ends in a mark, without which its sequence keeps its state.
  bool isMasked_;
  Recall recall_;
  decltype(&baseline::stepLstm) step_;
};

const Registration kRecurrence("recurrence", makeStep<Recurrence>);

}  // namespace
}  // namespace tensorport::cpu
