#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "program/plan.h"
#include "steps/step.h"

namespace tensorport::cpu {

/// Makes one plan, by asking each step in turn. It lives on the stack of `makePlan`.
class Planner final : public Planning {
 public:
  Planner(const Function& function, const PlanRequest& request, Plan& plan);

  void planAll();

  void makeDense(size_t operand) override;
  void makeView(size_t result, size_t operand, const Dims& strides, int64_t offset) override;
  void mayOverwrite(size_t operand, size_t result) override;
  void mayExtend(size_t axis) override;
  void skipRun() override;
  void reserveScratch(int64_t byteLength) override;
  void stateWork(double multiplications) override;
  void stateMultiplications(double count) override;
  std::span<const View> planBody(const Function& body, std::span<const View> parameters) override;
  [[nodiscard]] int64_t threadCount() const override { return request_.threadCount; }

 private:
  struct Overwrite {
    size_t operand;
    size_t result;
  };

  void addParameters();
  void planStep();
  void placeResults();
  void addOutput(size_t value);

  [[nodiscard]] const Function::Node& node() const { return function_.nodes[step_]; }
  [[nodiscard]] size_t& valueOf(size_t operand) {
    return plan_.operands[node().firstOperand + operand];
  }
  [[nodiscard]] bool fillsRegion(size_t value) const;
  [[nodiscard]] bool canTake(const Overwrite& overwrite);
  [[nodiscard]] double usualWork() const;

  /// A region of the arena for the present step alone.
  size_t addRegion(int64_t byteLength);
  /// Keeps the region for as long as the value is needed.
  void locate(size_t value, Plan::Location location);
  size_t addCopy(size_t value);

  const Function& function_;
  const PlanRequest& request_;
  Plan& plan_;
  size_t step_ = 0;

  // These are the present step's.
  std::vector<View> operandViews_;
  std::vector<Overwrite> overwrites_;
  std::vector<View> bodyOutputs_;
  /// Negative until the step states it.
  double statedWork_ = -1;
};

}  // namespace tensorport::cpu
