#include <array>
#include <cstdint>

#include "elements/tasks.h"
#include "steps/composites/operands.h"
#include "steps/products/operands.h"
#include "tensorport/kernels/dense.h"
#include "tensorport/kernels/routines.h"
#include "vector/cells.h"

namespace tensorport::cpu {
namespace {

constexpr int64_t kUnitCost = 8 * kScalarCost;
constexpr std::array<int64_t, 1> kOneRow{1};

class Recurrence final : public Step {
 public:
  explicit Recurrence(const Definition& definition)
      : isLstm_(definition.attributes["cell"].text() == "lstm"),
        routine_(
            kernels::denseRoutineOf(definition.instructionSet, kernels::DenseFormat::kFloat32)),
        step_(isLstm_ ? TENSORPORT_FOR_SET(definition.instructionSet, stepLstm)
                      : TENSORPORT_FOR_SET(definition.instructionSet, stepGru)) {
    definition.requireCounts(4, 1);
    require(isLstm_ || definition.attributes["cell"].text() == "gru",
            "its cell must be lstm or gru");
  }

  void plan(Planning& planning) const override {
    const View& rows = planning.operand(0);
    require(rows.dtype == DType::kFloat32 && rows.rank() == 3 && rows.shape[2] % gateCount() == 0,
            "its rows must be float32 [steps, batch, gates × hidden]");
    const Product product(rows, gateCount(), partCount());
    const int64_t width = product.stateStrides[0];
    makeRowsDense(planning, 0);
    takeDense(planning, 1, rows.dtype, {rows.shape[1], width});
    planning.makeDense(2);
    planning.makeDense(3);
    planning.requireResult(0, rows.dtype, {rows.shape[0], rows.shape[1], width});
    checkKernel(routine_, product.callOf(planning, nullptr, nullptr));
    planning.reserveScratch(rows.shape[0] > 0 ? rows.shape[1] * rows.shape[2] * widthOf(rows.dtype)
                                              : 0);
    planning.stateMultiplications(static_cast<double>(rows.count()) *
                                  static_cast<double>(product.outputShape[1]));
    planning.stateWork(workOf(rows.count(), product.outputShape[1] + kUnitCost));
  }

  void run(const Call& call) const override {
    const View& rows = call.operand(0);
    const Product product(rows, gateCount(), partCount());
    const int64_t batch = product.outputShape[0];
    const int64_t hidden = product.outputShape[1];
    const int64_t width = product.stateStrides[0];
    auto* recalled = reinterpret_cast<float*>(call.scratch.data());
    auto* state = call.operand(1).as<float>();
    for (int64_t time = 0; time < rows.shape[0]; ++time) {
      const kernels::DenseCall recall = product.callOf(call, state, recalled);
      kernels::dense(routine_, {&recall, 1}, call.threads);
      float* next = call.result().as<float>() + time * batch * width;
      const float* row = rows.as<float>() + time * rows.strides[0];
      inParallel(call.threads, batch, hidden * kUnitCost, [&](int64_t at, int64_t end) {
        for (; at < end; ++at) {
          step_({row + at * rows.strides[1], recalled + at * rows.shape[2], state + at * width,
                 next + at * width, hidden});
        }
      });
      state = next;
    }
  }

 private:
  /// The shapes in one step's product of the outputs, which lead each state, with the weights.
  struct Product {
    std::array<int64_t, 2> outputShape;
    std::array<int64_t, 2> stateStrides;
    std::array<int64_t, 2> sumShape;
    std::array<int64_t, 2> sumStrides;

    Product(const View& rows, int64_t gates, int64_t parts)
        : outputShape{rows.shape[1], rows.shape[2] / gates},
          stateStrides{outputShape[1] * parts, 1},
          sumShape{rows.shape[1], rows.shape[2]},
          sumStrides{rows.shape[2], 1} {}

    kernels::DenseCall callOf(const Values& values, float* state, float* sums) const {
      return {.x = {state, kernels::Element::kFloat32, outputShape, stateStrides},
              .weights = arrayOf(values.operand(2)),
              .bias = arrayOf(values.operand(3)),
              .result = {sums, kernels::Element::kFloat32, sumShape, sumStrides},
              .sizes = kOneRow,
              .strides = kOneRow,
              .dilations = kOneRow};
    }
  };

  [[nodiscard]] int64_t gateCount() const { return isLstm_ ? 4 : 3; }
  [[nodiscard]] int64_t partCount() const { return isLstm_ ? 2 : 1; }

  bool isLstm_;
  const kernels::DenseRoutine& routine_;
  decltype(&baseline::stepLstm) step_;
};

const Registration kRecurrence("recurrence", makeStep<Recurrence>);

}  // namespace
}  // namespace tensorport::cpu
