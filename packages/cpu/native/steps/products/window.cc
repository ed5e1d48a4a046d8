#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "dtype.h"
#include "elements/operation.h"
#include "elements/routines.h"
#include "elements/tasks.h"
#include "steps/primitives/arguments.h"
#include "steps/products/movement.h"
#include "steps/products/operands.h"
#include "steps/products/widening.h"
#include "steps/step.h"
#include "tensorport/kernels/product.h"
#include "tensorport/kernels/routines.h"

namespace tensorport::cpu {
namespace {

/// Windows of any dtype, through the elementwise routine that combines two dense runs.
struct ElementwiseWindows : kernels::Routine {
  static constexpr int64_t kPanelWidth = 256;

  explicit ElementwiseWindows(const cpu::Routine& routine)
      : kernels::Routine{compute, kPanelWidth, workOf(1, routine.cost + kScalarCost)},
        combine(routine) {}

  static void compute(const kernels::Slice& slice) {
    const auto& combine = static_cast<const ElementwiseWindows*>(slice.routine)->combine;
    const int64_t width = combine.resultWidth;
    const int64_t count = slice.columnCount;
    alignas(kMaxWidth) std::array<std::byte, kPanelWidth * kMaxWidth> gathered;
    for (const kernels::Row* row = slice.rows; row != slice.rows + slice.rowCount; ++row) {
      std::byte* state = row->result + (slice.column * width);
      for (int64_t tap = 0; tap < slice.tapCount; ++tap) {
        const std::byte* x = row->x + slice.taps[tap] + (slice.column * slice.strides.xColumn);
        if (slice.strides.xColumn != width) {
          for (int64_t at = 0; at < count; ++at) {
            std::memcpy(&gathered[at * width], x + (at * slice.strides.xColumn), width);
          }
          x = gathered.data();
        }
        if (tap == 0 && slice.isFirst) {
          std::memcpy(state, x, count * width);
        } else {
          combine(state, x, nullptr, state, count);
        }
      }
    }
  }

  cpu::Routine combine;
};

const kernels::Routine& floatWindowsOf(kernels::InstructionSet set, Operation reducer) {
  const kernels::FloatRoutines& routines = kernels::floatRoutinesOf(set);
  if (reducer == Operation::kAdd || reducer == Operation::kMultiply) {
    return reducer == Operation::kAdd ? routines.add : routines.multiply;
  }
  return reducer == Operation::kMaximum ? routines.maximum : routines.minimum;
}

/// Combines the elements of each window. The innermost axis of the result fills the vectors.
class Window final : public WideningStep {
 public:
  explicit Window(const Definition& definition)
      : Window(definition, reducerOf(definition.attributes["reducer"], soleOperandOf(definition))) {
  }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    require(x.rank() == sizes_.size(), "it must have a size for each axis");
    planning.requireResult(0, x.dtype, movement_.placesIn(x, sizes_));
    makeRowsDense(planning, 0);
    planScratch(planning, 0);
    double work = static_cast<double>(planning.result().count()) * routine_.cost;
    for (const int64_t size : sizes_) {
      work *= static_cast<double>(size);
    }
    planning.stateWork(work);
  }

 private:
  Window(const Definition& definition, Operation reducer)
      : Window(definition, reducer,
               Routines::of(definition.instructionSet).choose(reducer, definition.operands[0])) {}

  Window(const Definition& definition, Operation reducer, const Routines::Choice& choice)
      : WideningStep(definition, 1, [&](DType /*own*/) { return choice.dtype; }),
        elementwise_(choice.routine),
        routine_(choice.dtype == DType::kFloat32
                     ? floatWindowsOf(definition.instructionSet, reducer)
                     : elementwise_),
        movement_(definition.attributes, 0),
        sizes_(positivesOf(definition.attributes["sizes"])) {
    require(sizes_.size() == movement_.rank(), "it must have a stride for each size");
  }

  void runWide(const Call& call) const override {
    const View& x = call.operand(0);
    const kernels::Sliding sliding = movement_.over(x, sizes_, call.result());
    kernels::Rows rows = {.x = x.data, .result = call.result().data, .places = sliding.windows()};
    kernels::Product product = {.rows = {&rows, 1},
                                .window = {.taps = sliding.taps(), .runLength = 1}};
    const kernels::Grid::Axis columns = rows.places.takeInner();
    product.strides.xColumn = columns.stride;
    product.columnCount = columns.size;
    product.resultStride = columns.size * widthOf(x.dtype);
    kernels::multiply(routine_, product, call.threads);
  }

  ElementwiseWindows elementwise_;
  const kernels::Routine& routine_;
  Movement movement_;
  Dims sizes_;
};

/// Windows over `[N, ...space, C]`, which may reach outside it, where they find nothing.
class Pooling final : public Step {
 public:
  explicit Pooling(const Definition& definition)
      : routine_(floatWindowsOf(definition.instructionSet,
                                reducerOf(definition.attributes["reducer"], DType::kFloat32))),
        movement_(definition.attributes, 1),
        sizes_(prefixed(1, 1, positivesOf(definition.attributes["sizes"]))),
        before_(definition.attributes["before"].sizes()) {
    definition.requireCounts(1, 1);
    require(definition.operands[0] == DType::kFloat32, "its operand must be float32");
    require(sizes_.size() == movement_.rank(), "it must have a stride for each size");
  }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    Dims shape = planning.result().shape;
    require(x.rank() == sizes_.size() + 1 && shape.size() == x.rank(),
            "it must have a size for each axis of space");
    shape[0] = x.shape[0];
    shape.back() = x.shape.back();
    planning.requireResult(0, DType::kFloat32, shape);
    makeRowsDense(planning, 0);
    const Dims before = prefixed(1, 0, planning.sizes[before_]);
    checkKernel(movement_.over(x, sizes_, planning.result(), before));
    planning.stateWork(static_cast<double>(productOf(shape)) * routine_.cost *
                       static_cast<double>(productOf(sizes_)));
  }

  void run(const Call& call) const override {
    const View& x = call.operand(0);
    const Dims before = prefixed(1, 0, call.sizes[before_]);
    const kernels::Sliding sliding = movement_.over(x, sizes_, call.result(), before);
    const kernels::Rows rows = {
        .x = x.data + sliding.origin(), .result = call.result().data, .places = sliding.windows()};
    kernels::multiply(routine_,
                      {.rows = {&rows, 1},
                       .window = {.taps = sliding.taps(), .runLength = 1},
                       .strides = {.xColumn = sliding.width},
                       .columnCount = x.shape.back(),
                       .resultStride = x.shape.back() * sliding.width,
                       .sliding = &sliding},
                      call.threads);
  }

 private:
  const kernels::Routine& routine_;
  Movement movement_;
  Dims sizes_;
  std::vector<Size> before_;
};

const Registration kWindow("window", makeStep<Window>);
const Registration kPooling("pooling", makeStep<Pooling>);

}  // namespace
}  // namespace tensorport::cpu
