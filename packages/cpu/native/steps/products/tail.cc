#include "steps/products/tail.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tensorport::cpu {
namespace {

using kernels::Stage;

struct StageName {
  std::string_view name;
  size_t operandCount;
};

/// In the order of `Stage::Kind`.
constexpr std::array<StageName, 11> kStageNames = {{{"add", 1},
                                                    {"multiply", 1},
                                                    {"divide", 1},
                                                    {"maximum", 1},
                                                    {"minimum", 1},
                                                    {"leakyRelu", 1},
                                                    {"logistic", 0},
                                                    {"gelu", 0},
                                                    {"tanhGelu", 0},
                                                    {"silu", 1},
                                                    {"hardSwish", 3}}};

}  // namespace

LayerTail::LayerTail(const Definition& definition)
    : routine_(kernels::tailRoutineOf(definition.instructionSet)) {
  if (!definition.attributes.has("tail")) {
    return;
  }
  const Attribute attribute = definition.attributes["tail"];
  for (std::string_view rest = attribute.text(); !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    const auto at = static_cast<size_t>(std::ranges::find(kStageNames, name, &StageName::name) -
                                        kStageNames.begin());
    if (at == kStageNames.size() || entries_.size() == kernels::Tail::kMostStages) {
      attribute.refuse("the names of at most 12 stages");
    }
    entries_.push_back({static_cast<Stage::Kind>(at), kStageNames[at].operandCount});
    operandCount_ += kStageNames[at].operandCount;
  }
}

double LayerTail::plan(Planning& planning) const {
  const View& result = planning.result();
  require(entries_.empty() || (result.dtype == DType::kFloat32 && result.rank() >= 2),
          "a result that has a tail must be float32, with a rank of 2 or more");
  size_t at = planning.operands.size() - operandCount_;
  for (const Entry& entry : entries_) {
    for (const size_t end = at + entry.operandCount; at < end; ++at) {
      const View& operand = planning.operand(at);
      const bool isArray = operand.shape == result.shape ||
                           (operand.rank() == 1 && operand.shape[0] == result.shape.back());
      require(operand.dtype == DType::kFloat32 &&
                  (operand.rank() == 0 || (isArray && entry.kind <= Stage::Kind::kLeakyRelu)),
              "an operand of its tail must be a float32 scalar, a row, or like the result");
      planning.makeDense(at);
    }
  }
  constexpr double kWorkPerStage = 6;
  return static_cast<double>(result.count()) * static_cast<double>(entries_.size()) * kWorkPerStage;
}

const kernels::Tail* LayerTail::describe(const Values& values, kernels::Tail& tail) const {
  if (entries_.empty()) {
    return nullptr;
  }
  tail.routine = routine_;
  tail.result = values.result().as<float>();
  tail.rowLength = values.result().shape.back();
  tail.stageCount = 0;
  const View* operand = values.operands.last(operandCount_).data();
  for (const Entry& entry : entries_) {
    Stage& stage = tail.stages[tail.stageCount++] = {.kind = entry.kind};
    for (size_t at = 0; at < entry.operandCount; ++at, ++operand) {
      if (operand->rank() == 0) {
        stage.numbers[at] = *operand->as<float>();
      } else {
        stage.extent = operand->rank() == 1 ? Stage::Extent::kRow : Stage::Extent::kWhole;
        stage.operand = operand->as<float>();
      }
    }
  }
  return &tail;
}

}  // namespace tensorport::cpu
