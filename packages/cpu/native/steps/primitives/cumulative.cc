#include <algorithm>
#include <array>
#include <cstring>

#include "elements/blocks.h"
#include "elements/conversion.h"
#include "elements/plain.h"
#include "elements/tasks.h"
#include "steps/primitives/arguments.h"
#include "steps/step.h"

namespace tensorport::cpu {
namespace {

/// The elements of a tile, and the most columns that it has.
constexpr int64_t kRunningTile = 1024;
constexpr int64_t kRunningColumns = 256;

/// The elements that a task takes of one strip before other work gets a turn.
constexpr int64_t kRunningStretch = 128 << 10;

/// A dense value as `[tables, length, rowLength]`, cut into strips of columns.
struct Strips {
  Strips(const View& x, size_t axis)
      : length(x.shape[axis]),
        rowLength(productOf({x.shape.data() + axis + 1, x.shape.end()})),
        columns(std::min(rowLength, kRunningColumns)),
        perTable(divideRoundingUp(rowLength, columns)),
        count(productOf({x.shape.data(), axis}) * perTable),
        stretch(kRunningStretch / columns) {}

  int64_t length;
  int64_t rowLength;
  int64_t columns;
  int64_t perTable;
  int64_t count;
  /// In rows.
  int64_t stretch;
};

/// The totals are of the widest dtype, so a long sum of float32 loses nothing.
class Cumulative final : public Step {
 public:
  explicit Cumulative(const Definition& definition)
      : dtype_(soleOperandOf(definition)),
        wide_(widestOf(dtype_)),
        axis_(definition.attributes["axis"].integer()),
        combine_(plainLoop(reducerOf(definition.attributes["reducer"], dtype_), wide_)),
        widen_(dtype_, wide_, definition.instructionSet),
        narrow_(wide_, dtype_, definition.instructionSet) {}

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    const size_t axis = axisWithin(axis_, x.rank());
    planning.requireResult(0, x.dtype, x.shape);
    if (x.count() == 0) return;
    planning.makeDense(0);
    planning.mayOverwrite(0);
    const Strips strips(x, axis);
    if (strips.length > strips.stretch) planning.reserveScratch(strips.count * carryBytes(strips));
    planning.stateWork(workOf(x.count(), cost()));
  }

  void run(const Call& call) const override {
    const Strips strips(call.operand(0), axis_);
    const int64_t area = strips.length * strips.rowLength;
    if (area <= kRunningColumns) {
      inParallel(call.threads, strips.count, area * cost(),
                 [&](int64_t table, int64_t end) { runTables(call, strips, table, end); });
      return;
    }
    for (int64_t row = 0; row < strips.length; row += strips.stretch) {
      const int64_t end = std::min(row + strips.stretch, strips.length);
      inParallel(call.threads, strips.count, (end - row) * strips.columns * cost(),
                 [&](int64_t strip, int64_t last) {
                   for (; strip < last; ++strip) runStretch(call, strips, strip, row, end);
                 });
    }
  }

 private:
  [[nodiscard]] int64_t cost() const { return 2 * kScalarCost + widen_.cost() + narrow_.cost(); }

  [[nodiscard]] int64_t carryBytes(const Strips& strips) const {
    return strips.columns * widthOf(wide_);
  }

  /// Small tables share a tile.
  void runTables(const Call& call, const Strips& strips, int64_t table, int64_t end) const {
    alignas(64) std::array<std::byte, kRunningTile * kMaxWidth> tile;
    const int64_t area = strips.length * strips.rowLength;
    const int64_t width = widthOf(wide_);
    for (; table < end; table += kRunningTile / area) {
      const int64_t count = std::min(kRunningTile / area, end - table) * area;
      const int64_t offset = table * area * widthOf(dtype_);
      widen_(call.operand(0).data + offset, tile.data(), count);
      for (int64_t at = 0; at < count; at += area) {
        std::byte* second = tile.data() + (at + strips.rowLength) * width;
        combine_(tile.data() + at * width, second, nullptr, second, area - strips.rowLength);
      }
      narrow_(tile.data(), call.result().data + offset, count);
    }
  }

  /// A tile lies after the totals of the row before it, which the scratch keeps between stretches.
  void runStretch(const Call& call, const Strips& strips, int64_t strip, int64_t row,
                  int64_t end) const {
    alignas(64) std::array<std::byte, (kRunningColumns + kRunningTile) * kMaxWidth> totals;
    const int64_t column = strip % strips.perTable * strips.columns;
    const int64_t columns = std::min(strips.columns, strips.rowLength - column);
    const int64_t rowBytes = columns * widthOf(wide_);
    const int64_t corner = strip / strips.perTable * strips.length * strips.rowLength + column;
    const int64_t height = columns == strips.rowLength ? kRunningTile / columns : 1;
    const auto carry = [&] { return call.scratch.data() + strip * carryBytes(strips); };
    std::byte* tile = totals.data() + rowBytes;
    if (row > 0) std::memcpy(totals.data(), carry(), rowBytes);
    for (; row < end; row += height) {
      const int64_t rows = std::min(height, end - row);
      const int64_t offset = (corner + row * strips.rowLength) * widthOf(dtype_);
      widen_(call.operand(0).data + offset, tile, rows * columns);
      std::byte* first = row == 0 ? tile + rowBytes : tile;
      combine_(first - rowBytes, first, nullptr, first, (row == 0 ? rows - 1 : rows) * columns);
      narrow_(tile, call.result().data + offset, rows * columns);
      std::memcpy(totals.data(), tile + (rows - 1) * rowBytes, rowBytes);
    }
    if (end < strips.length) std::memcpy(carry(), totals.data(), rowBytes);
  }

  DType dtype_;
  DType wide_;
  int64_t axis_;
  Loop combine_;
  Conversion widen_;
  Conversion narrow_;
};

const Registration kCumulative("cumulative", makeStep<Cumulative>);

}  // namespace
}  // namespace tensorport::cpu
