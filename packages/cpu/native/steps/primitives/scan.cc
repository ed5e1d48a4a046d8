#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "steps/step.h"

namespace tensorport::cpu {
namespace {

Dims withoutFirst(const Dims& dims) { return Dims({dims.begin() + 1, dims.end()}); }

/// Its operands are the rows, the first state and any others. Its body takes a state first.
class Scan final : public Step {
 public:
  explicit Scan(const Definition& definition) : body_(definition.attributes["body"].function()) {
    definition.requireCounts(std::max<size_t>(definition.operands.size(), 2), 1);
  }

  void plan(Planning& planning) const override {
    const View& rows = planning.operand(0);
    const View& state = planning.operand(1);
    require(rows.rank() > 0, "its rows need an axis");
    Dims shape{rows.shape[0]};
    for (const int64_t size : state.shape) shape.push_back(size);
    planning.requireResult(0, state.dtype, shape);
    if (planning.result().count() == 0) return;

    planning.makeDense(1);
    std::vector<View> parameters(planning.operands.begin(), planning.operands.end());
    parameters[0] = state;
    parameters[1] = {nullptr, rows.dtype, withoutFirst(rows.shape), withoutFirst(rows.strides)};
    const std::span<const View> outputs = planning.planBody(*body_, parameters);
    if (outputs.size() != 1 || outputs[0].dtype != state.dtype || outputs[0].shape != state.shape) {
      refuse("its body must give one " + describe(state));
    }
  }

  void run(const Call& call) const override {
    const View& rows = call.operand(0);
    std::vector<std::byte*> parameters;
    parameters.reserve(call.operands.size());
    for (const View& operand : call.operands) parameters.push_back(operand.data);
    parameters[0] = call.operand(1).data;
    const int64_t rowStride = rows.count() == 0 ? 0 : rows.strides[0] * widthOf(rows.dtype);
    for (int64_t at = 0; at < rows.shape[0]; ++at) {
      std::byte* next = call.result().data + at * call.operand(1).byteLength();
      parameters[1] = rows.data + at * rowStride;
      call.runBody(parameters, {&next, 1});
      parameters[0] = next;
    }
  }

 private:
  std::shared_ptr<const Function> body_;
};

const Registration kScan("scan", makeStep<Scan>);

}  // namespace
}  // namespace tensorport::cpu
