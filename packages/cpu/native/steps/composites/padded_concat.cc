#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "steps/composites/operands.h"
#include "steps/primitives/padding.h"

namespace tensorport::cpu {
namespace {

class PaddedConcat final : public Step {
 public:
  explicit PaddedConcat(const Definition& definition)
      : axis_(definition.attributes["axis"].integer()),
        before_(definition.attributes["before"].sizes()) {
    definition.requireCounts(std::max<size_t>(definition.operands.size(), 2), 1);
    for (const DType dtype : definition.operands) {
      require(dtype == definition.results[0], "it mixes dtypes");
    }
  }

  void plan(Planning& planning) const override {
    const std::span<const View> parts = planning.operands.subspan(1);
    View room = planning.result();
    require(planning.operand(0).count() == 1, "its fill must be one element");
    require(before_.size() == parts.size() * room.rank(), "each part needs an offset on each axis");
    int64_t rest = around(room, axis_).length;
    for (size_t at = 0; at < parts.size(); ++at) {
      room.shape[axis_] = around(parts[at], axis_).length;
      requireRoom(parts[at], offsetsOf(planning, at), room);
      rest = checkedAdd(rest, -room.shape[axis_]);
    }
    require(rest == 0, "its parts must add up to its result along their axis");
  }

  void run(const Call& call) const override {
    const std::span<const View> parts = call.operands.subspan(1);
    View room = call.result();
    for (size_t at = 0; at < parts.size(); ++at) {
      room.shape[axis_] = parts[at].shape[axis_];
      if (room.count() > 0) {
        padInto(call.threads, parts[at], call.operand(0), offsetsOf(call, at), room);
      }
      room.data += room.shape[axis_] * room.strides[axis_] * widthOf(room.dtype);
    }
  }

 private:
  [[nodiscard]] Dims offsetsOf(const Values& values, size_t part) const {
    const size_t rank = values.result().rank();
    return values.sizes[std::span(before_).subspan(part * rank, rank)];
  }

  int64_t axis_;
  std::vector<Size> before_;
};

const Registration kPaddedConcat("paddedConcat", makeStep<PaddedConcat>);

}  // namespace
}  // namespace tensorport::cpu
