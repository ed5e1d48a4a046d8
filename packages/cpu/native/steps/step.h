#pragma once

// What a step is to the planner and the scheduler. A step is made once, when its program loads.
// Every run then plans it, with shapes and strides but no memory, and later runs it.
//
//   class Negate final : public Step {
//    public:
//     explicit Negate(const Definition& definition) { definition.requireCounts(1, 1); }
//
//     void plan(Planning& planning) const override {
//       const View& x = planning.operand(0);
//       planning.requireResult(0, x.dtype, x.shape);
//       planning.makeDense(0);
//       planning.mayOverwrite(0);
//     }
//
//     void run(const Call& call) const override;
//   };
//
//   const Registration kNegate("negate", makeStep<Negate>);

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "steps/attribute.h"
#include "steps/view.h"
#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/threads.h"

namespace tensorport::cpu {

/// Throws `INVALID_ARGUMENT`. The error gets the step's kind and label in front, and a full stop.
/// While a program loads, its code becomes `COMPILE_FAILED`.
[[noreturn]] void refuse(std::string_view problem);

/// Calls `refuse` unless `holds`. For a text that takes work to build, use an `if`.
inline void require(bool holds, std::string_view problem) {
  if (!holds) {
    refuse(problem);
  }
}

/// What is known of a step when its program loads. It lasts until the step is made.
struct Definition {
  /// The step's JSON object. For a `kernel` step it is that object's `attributes`.
  Attribute attributes;
  /// These dtypes hold in every run.
  std::span<const DType> operands;
  std::span<const DType> results;
  /// The client's.
  kernels::InstructionSet instructionSet;

  /// Every constructor checks the counts, since nothing else keeps an index within them.
  void requireCounts(size_t operandCount, size_t resultCount) const;
};

/// One run's sizes, borrowed from it.
class Sizes {
 public:
  Sizes() = default;
  explicit Sizes(const int64_t* values) : values_(values) {}

  /// It may be any int64, so arithmetic on it must be checked.
  int64_t operator[](Size size) const {
    return size.isPosition ? values_[size.number] : size.number;
  }

  Dims operator[](std::span<const Size> sizes) const {
    Dims dims(sizes.size());
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      dims[axis] = (*this)[sizes[axis]];
    }
    return dims;
  }

 private:
  const int64_t* values_ = nullptr;
};

/// The values of one step in one run. A result has the type that the program states, and is dense
/// unless the step makes it a view.
struct Values {
  std::span<const View> operands;
  std::span<const View> results;
  Sizes sizes;

  [[nodiscard]] const View& operand(size_t index) const { return operands[index]; }
  [[nodiscard]] const View& result(size_t index = 0) const { return results[index]; }
};

/// As many multiplications of a dense product as take the time of one plain step on one element.
inline constexpr double kWorkPerElement = 16;

/// A run of no more may run on the event loop, if its like has been brief. Nothing can abort it
/// there, so a step whose time depends on its operands' elements states more.
inline constexpr double kMostInlineWork = 1 << 27;

/// What a step can ask of the planner, during its `plan`. References to its views stay valid, and
/// show each change.
class Planning : public Values {
 public:
  /// Refuses a result of another type.
  void requireResult(size_t index, DType dtype, const Dims& shape) const;

  /// Has an operand copied before the step, unless it is dense.
  virtual void makeDense(size_t operand) = 0;

  /// Makes a result a view of an operand whose dtype is as wide, from `offset` elements after the
  /// operand's `data`. The planner refuses a view that leaves the operand's memory.
  virtual void makeView(size_t result, size_t operand, const Dims& strides, int64_t offset) = 0;

  /// Lets a result take an operand's memory, which it does if the operand is dense, has as many
  /// elements of the same width, is used by nothing later and shares memory with no other operand.
  /// The first offer that fits is taken. In `run`, the two then have the same `data`.
  virtual void mayOverwrite(size_t operand, size_t result = 0) = 0;

  /// For a step whose one result starts with its first operand along `axis`, and is like it on all
  /// other axes. Call it once that is checked. From an input to an output, the result may then lie
  /// in a cache, with gaps. In `run`, the two have the same `data` if those rows are there already,
  /// and then the step must not write to them.
  virtual void mayExtend(size_t axis) = 0;

  /// For a step whose results are all views, and that has no `run`.
  virtual void skipRun() = 0;

  /// Sets the length of `Call::scratch`, which counts towards the memory limit.
  virtual void reserveScratch(int64_t byteLength) = 0;

  /// Tells the scheduler about how long the step takes, in multiplications of a dense product.
  /// Otherwise it counts `kWorkPerElement` for each element of its values, and a body once for each
  /// row of its first operand.
  virtual void stateWork(double multiplications) = 0;

  /// Tells a profile how many multiplications the step's products are, as the model writes them.
  virtual void stateMultiplications(double count) = 0;

  /// Plans a function for `Call::runBody`, with the shapes and strides of `parameters`. Returns its
  /// outputs' types, which are dense. A step has one body at most.
  virtual std::span<const View> planBody(const Function& body,
                                         std::span<const View> parameters) = 0;

  /// `Call::threads` counts no more than this.
  [[nodiscard]] virtual int64_t threadCount() const = 0;

 protected:
  ~Planning() = default;
};

class Frame;

/// One run of one step. It lasts until the step returns.
struct Call : Values {
  kernels::Threads& threads;
  /// Aligned to 64 bytes. Like a result's memory, it starts with any contents.
  std::span<std::byte> scratch;
  Frame* body = nullptr;

  /// Runs the planned body once, on the `data` of each parameter and output. No output may overlap
  /// a parameter. It is not for a task of `parallelFor`, and throws if the run is aborted.
  void runBody(std::span<std::byte* const> parameters, std::span<std::byte* const> outputs) const;
};

/// One operation of a program, which owns it. It never changes, since runs share it on any threads.
class Step {
 public:
  Step() = default;
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  virtual ~Step() = default;

  /// Refuses any operands, results and sizes with which `run` would leave its values, and states
  /// what it needs. Every run calls it, so it takes about 100 ns and allocates nothing.
  virtual void plan(Planning& planning) const = 0;

  /// Fills the results that are not views. It is skipped if there are some, and all are empty. It
  /// may throw, though not from a task. Work of more than a few milliseconds goes through
  /// `parallelFor`, even on one thread, so that it can be aborted and overtaken. Between two tasks
  /// the calling thread may do another run, so what is `thread_local` lasts for one task only.
  virtual void run(const Call& /*call*/) const {}

  /// After `mayExtend`: whether the result does start with the operand, given the operands' data.
  [[nodiscard]] virtual bool startsWithOperand(const Call& /*call*/) const { return true; }

  /// Whether runs that wait at this step gain from `runTogether`.
  [[nodiscard]] virtual bool joinsRuns() const { return false; }

  /// Gives the bits that `run` gives for each call. The calls have the same `threads`, but their
  /// shapes and any of their operands may differ. What it throws fails them all.
  virtual void runTogether(std::span<const Call> calls) const {
    for (const Call& call : calls) {
      run(call);
    }
  }
};

using StepFactory = std::unique_ptr<Step> (*)(const Definition&);

template <typename Kind>
std::unique_ptr<Step> makeStep(const Definition& definition) {
  return std::make_unique<Kind>(definition);
}

/// A constant of this type, at namespace scope, makes a kind of step known. The kind of a `kernel`
/// step is its `target`.
class Registration {
 public:
  Registration(std::string_view kind, StepFactory factory) noexcept;

  /// Null for a kind that nothing registered.
  static const Registration* find(std::string_view kind);

  const std::string_view kind;
  const StepFactory factory;

 private:
  const Registration* next_;
};

}  // namespace tensorport::cpu
