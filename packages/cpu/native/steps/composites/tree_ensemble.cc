#include <algorithm>
#include <cstdint>
#include <string_view>

#include "elements/tasks.h"
#include "steps/composites/forest.h"
#include "steps/composites/operands.h"

namespace tensorport::cpu::trees {
namespace {

Combination combinationOf(std::string_view reducer) {
  if (reducer == "add") return Combination::kAdd;
  if (reducer == "minimum") return Combination::kMinimum;
  require(reducer == "maximum", "its reducer must be add, minimum or maximum");
  return Combination::kMaximum;
}

class TreeEnsemble final : public Step {
 public:
  explicit TreeEnsemble(const Definition& definition)
      : combination_(combinationOf(definition.attributes["reducer"].text())),
        depth_(definition.attributes["depth"].integer()) {
    definition.requireCounts(kOperandCount, 1);
  }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(kRows);
    const View& nodes = planning.operand(kNodes);
    const View& leaves = planning.operand(kLeaves);
    const View& scores = planning.result();
    const bool isWide = x.dtype == DType::kFloat64;
    require(isWide || x.dtype == DType::kFloat32, "its rows must be float32 or float64");
    require(x.rank() == 2 && nodes.rank() == 2 && leaves.rank() == 2 && scores.rank() == 2,
            "its rows, nodes, leaves and result must be matrices");
    const int64_t columnCount = planning.operand(kColumns).count();
    const int64_t treeCount = planning.operand(kRoots).count();
    const int64_t width = leaves.shape[1];
    require(std::max({columnCount, treeCount, nodes.shape[0], width}) <= kMostEntries / 4,
            "a table is too long");
    require(depth_ > 0 && depth_ <= nodes.shape[0], "its depth must be from 1 to its node count");
    require(width > 0 && width <= scores.shape[1], "a leaf must have from one to all targets");
    planning.makeDense(kRows);
    takeDense(planning, kColumns, DType::kInt32, {columnCount});
    takeDense(planning, kRoots, DType::kInt32, {treeCount});
    takeDense(planning, kNodes, isWide ? DType::kInt64 : DType::kInt32, {nodes.shape[0], 3});
    takeDense(planning, kTargets, DType::kInt32, {leaves.shape[0]});
    takeDense(planning, kLeaves, x.dtype, leaves.shape);
    planning.requireResult(0, x.dtype, {x.shape[0], scores.shape[1]});
    const int64_t keys = checkedAdd(checkedMultiply(x.shape[0], columnCount), reachOf(columnCount));
    planning.reserveScratch(checkedAdd(kEndsBytes, checkedMultiply(keys, widthOf(x.dtype))));
    planning.stateWork(workOf(x.shape[0], treeCount * (depth_ + width) * kLevelCost) +
                       workOf(x.shape[0], (columnCount + scores.shape[1]) * kScalarCost));
  }

  void run(const Call& call) const override {
    const bool isSound = call.result().dtype == DType::kFloat64
                             ? Forest<double>(call, combination_, depth_).run()
                             : Forest<float>(call, combination_, depth_).run();
    require(isSound, "a position in its tables is out of range, or a tree is too deep");
  }

 private:
  Combination combination_;
  int64_t depth_;
};

const Registration kTreeEnsemble("treeEnsemble", makeStep<TreeEnsemble>);

}  // namespace
}  // namespace tensorport::cpu::trees
