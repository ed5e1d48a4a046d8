#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "elements/blocks.h"
#include "elements/copy.h"
#include "elements/tasks.h"
#include "steps/primitives/arguments.h"
#include "steps/primitives/positions.h"
#include "steps/step.h"

namespace tensorport::cpu {
namespace {

/// A longer row is copied by tasks of its own.
constexpr int64_t kLongestGatheredRow = 256 << 10;

Space mergedAxes(const View& x, size_t first, size_t end) {
  Space space{Dims({x.shape.data() + first, end - first}),
              Dims({x.strides.data() + first, end - first})};
  mergeAxes(space.shape, {&space.strides, 1});
  return space;
}

/// Copies the rows at `positions` of one table. Its strides are in bytes.
struct RowPicker {
  Box row;
  int64_t width;
  int64_t rowBytes;
  int64_t rowStride;

  void pick(const std::byte* table, std::span<const int64_t> positions, std::byte* to) const {
    // A short row moves as one element.
    if (row.isRun() && rowBytes <= kMaxWidth && std::has_single_bit<uint64_t>(rowBytes)) {
      withWidth(rowBytes, [&, stride = rowStride](auto element) {
        for (const int64_t position : positions) {
          std::memcpy(to, table + position * stride, sizeof element);
          to += sizeof element;
        }
      });
      return;
    }
    for (const int64_t position : positions) {
      row.copy(width, table + position * rowStride, to);
      to += rowBytes;
    }
  }
};

class Gather final : public Step {
 public:
  explicit Gather(const Definition& definition) : axis_(definition.attributes["axis"].integer()) {
    definition.requireCounts(2, 1);
  }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    const size_t axis = axisWithin(axis_, x.rank());
    Dims shape({x.shape.data(), axis});
    for (const int64_t size : planning.operand(1).shape) shape.push_back(size);
    for (size_t own = axis + 1; own < x.rank(); ++own) shape.push_back(x.shape[own]);
    planning.requireResult(0, x.dtype, shape);
    planIntegers(planning, 1);
    if (!x.isDense() && mergedAxes(x, 0, axis).shape.size() > 1) planning.makeDense(0);
    planning.stateWork(workOf(planning.result().count(), costOfMoving(widthOf(x.dtype))));
  }

  void run(const Call& call) const override {
    const View& x = call.operand(0);
    const auto axis = static_cast<size_t>(axis_);
    const std::span<const int64_t> positions = readPositions(call, 1, x.shape[axis]);
    const Space tables = mergedAxes(x, 0, axis);
    const Space row = mergedAxes(x, axis + 1, x.rank());
    const Dims rowStrides = denseStrides(row.shape);
    const int64_t width = widthOf(x.dtype);
    RowPicker picker{{}, width, productOf(row.shape) * width, x.strides[axis] * width};
    for (size_t own = 0; own < row.shape.size(); ++own) {
      picker.row.append({row.shape[own], row.strides[own], rowStrides[own]});
    }

    const int64_t count = std::ssize(positions);
    const int64_t rowCount = tables.shape[0] * count;
    const auto tableAt = [&](int64_t table) { return x.data + table * tables.strides[0] * width; };
    const auto resultAt = [&](int64_t at) { return call.result().data + at * picker.rowBytes; };
    if (picker.rowBytes > kLongestGatheredRow) {
      for (int64_t at = 0; at < rowCount; ++at) {
        const std::byte* from = tableAt(at / count) + positions[at % count] * picker.rowStride;
        copyStrided(call.threads, row.shape, width, from, row.strides, resultAt(at), rowStrides);
      }
      return;
    }
    const int64_t rowCost = kScalarCost + costOfMoving(picker.rowBytes);
    inParallel(call.threads, rowCount, rowCost, [&](int64_t at, int64_t end) {
      for (int64_t table = at / count, first = at % count; at < end; ++table, first = 0) {
        const int64_t length = std::min(count - first, end - at);
        picker.pick(tableAt(table), positions.subspan(first, length), resultAt(at));
        at += length;
      }
    });
  }

 private:
  int64_t axis_;
};

const Registration kGather("gather", makeStep<Gather>);

}  // namespace
}  // namespace tensorport::cpu
