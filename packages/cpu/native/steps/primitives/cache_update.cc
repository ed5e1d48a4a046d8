#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "elements/box.h"
#include "elements/copy.h"
#include "steps/primitives/positions.h"
#include "steps/step.h"

namespace tensorport::cpu {
namespace {

/// Takes a past and new rows as `[batch, heads, length, depth]`, and a start for each entry of the
/// batch. It gives each entry's past up to its start, then its new rows, then zeros.
class CacheUpdate final : public Step {
 public:
  explicit CacheUpdate(const Definition& definition) {
    definition.requireCounts(3, 1);
    const DType dtype = definition.results[0];
    require(definition.operands[0] == dtype && definition.operands[1] == dtype, "it mixes dtypes");
  }

  void plan(Planning& planning) const override {
    const View& result = planning.result();
    for (const View& part : planning.operands.first(2)) {
      if (!fitsIn(part, result)) refuse(describe(part) + " does not fit in " + describe(result));
    }
    require(planning.operand(2).count() == result.shape[0], "it needs a start for each entry");
    planIntegers(planning, 2);
    planning.mayExtend(kAxis);
    planning.mayOverwrite(0);
  }

  [[nodiscard]] bool startsWithOperand(const Call& call) const override {
    return readIntegers(call, 2).least >= call.operand(0).shape[kAxis];
  }

  void run(const Call& call) const override {
    const View& past = call.operand(0);
    const View& rows = call.operand(1);
    const View& result = call.result();
    const int64_t capacity = result.shape[kAxis];
    const int64_t added = rows.shape[kAxis];
    const std::span<const int64_t> starts = readPositions(call, 2, capacity - added + 1);
    alignas(kMaxWidth) Bytes<kMaxWidth> zero{};
    const View zeros{.data = reinterpret_cast<std::byte*>(&zero), .strides = {0, 0, 0, 0}};
    for (int64_t entry = 0; entry < result.shape[0]; ++entry) {
      const int64_t start = starts[entry];
      const int64_t kept = std::min(start, past.shape[kAxis]);
      if (past.data != result.data) write(call, entry, past, 0, kept);
      write(call, entry, zeros, kept, start);
      write(call, entry, rows, start, start + added);
      write(call, entry, zeros, start + added, capacity);
    }
  }

 private:
  static constexpr size_t kAxis = 2;

  static bool fitsIn(const View& part, const View& result) {
    if (part.rank() != 4 || result.rank() != 4) return false;
    Dims shape = part.shape;
    shape[kAxis] = std::max(shape[kAxis], result.shape[kAxis]);
    return shape == result.shape;
  }

  /// Copies the first rows of one entry of `source` to the result's from `first` to before `end`.
  static void write(const Call& call, int64_t entry, const View& source, int64_t first,
                    int64_t end) {
    if (first == end) return;
    const View& result = call.result();
    const int64_t width = widthOf(result.dtype);
    const int64_t offset = entry * result.strides[0] + first * result.strides[kAxis];
    copyStrided(call.threads, {1, result.shape[1], end - first, result.shape[3]}, width,
                source.data + entry * source.strides[0] * width, source.strides,
                result.data + offset * width, result.strides);
  }
};

const Registration kCacheUpdate("cacheUpdate", makeStep<CacheUpdate>);

}  // namespace
}  // namespace tensorport::cpu
