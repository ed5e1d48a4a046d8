#include <string>
#include <string_view>

#include "steps/primitives/positions.h"
#include "steps/step.h"

namespace tensorport::cpu {
namespace {

void fillIn(std::string& text, std::string_view mark, int64_t number) {
  for (size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at)) {
    text.replace(at, mark.size(), std::to_string(number));
  }
}

class Check final : public Step {
 public:
  explicit Check(const Definition& definition)
      : low_(definition.attributes["low"].size()),
        high_(definition.attributes["high"].size()),
        problem_(definition.attributes["problem"].text()) {
    definition.requireCounts(2, 1);
  }

  void plan(Planning& planning) const override {
    planIntegers(planning, 1);
    const View& x = planning.operand(0);
    planning.requireResult(0, x.dtype, x.shape);
    planning.makeView(0, 0, x.strides, 0);
  }

  void run(const Call& call) const override {
    const auto [least, greatest] = readIntegers(call, 1);
    const int64_t low = call.sizes[low_];
    const int64_t high = call.sizes[high_];
    if (least >= low && greatest <= high) return;
    std::string text = problem_;
    fillIn(text, "{found}", least < low ? least : greatest);
    fillIn(text, "{low}", low);
    fillIn(text, "{high}", high);
    refuse(text);
  }

 private:
  Size low_;
  Size high_;
  std::string problem_;
};

const Registration kCheck("check", makeStep<Check>);

}  // namespace
}  // namespace tensorport::cpu
