#include "elements/reduction.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "elements/blocks.h"
#include "elements/copy.h"
#include "elements/plain.h"
#include "elements/tasks.h"

namespace tensorport::cpu {
namespace {

/// A tile holds a block of terms for each of a block of results.
constexpr int64_t kTermTileBytes = 16 << 10;
constexpr int64_t kTotalsBytes = 2 << 10;

/// How many tiles are added in turn. More leave partial totals, which another pass combines.
constexpr int64_t kTilesPerChunk = 32;

/// The axes of `x` that are in `axes`. Terms are taken in the order of memory.
Space spaceOf(const View& x, uint64_t axes, bool sorts) {
  Space space;
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if ((axes >> axis & 1U) == 0 || x.shape[axis] == 1) continue;
    space.shape.push_back(x.shape[axis]);
    space.strides.push_back(x.strides[axis]);
    for (size_t at = space.shape.size() - 1; sorts && at > 0; --at) {
      if (std::abs(space.strides[at - 1]) >= std::abs(space.strides[at])) break;
      std::swap(space.shape[at - 1], space.shape[at]);
      std::swap(space.strides[at - 1], space.strides[at]);
    }
  }
  mergeAxes(space.shape, {&space.strides, 1});
  return space;
}

}  // namespace

/// How one pass cuts a value that is not empty.
class Reduction::Layout {
 public:
  Layout(const View& x, uint64_t axes, int64_t width)
      : kept(spaceOf(x, ~axes, false)),
        combined(spaceOf(x, axes, true)),
        isByRows(combined.strides.back() == 1 && combined.shape.back() >= kGroup),
        results(kept.shape, resultCapacity(width)),
        terms(combined.shape, kTermTileBytes / width / (isByRows ? 1 : results.largest())),
        resultCount(productOf(kept.shape)),
        chunks(divideRoundingUp(terms.count(), kTilesPerChunk)) {}

  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;
  ~Layout() = default;

  /// The partial totals, whose first axis the next pass combines.
  [[nodiscard]] View partials(DType dtype, std::byte* data) const {
    return {data, dtype, {chunks, resultCount}, {resultCount, 1}};
  }

  Space kept;
  Space combined;
  /// Whether vectors lie along the terms of one result, and not across results.
  bool isByRows;
  Blocks results;
  Blocks terms;
  int64_t resultCount;
  int64_t chunks;

 private:
  [[nodiscard]] int64_t resultCapacity(int64_t width) const {
    if (!isByRows) return kTotalsBytes / width;
    const int64_t rows = std::max<int64_t>(kTermTileBytes / productOf(combined.shape), 1);
    return std::min({rows, kept.shape.back(), kTotalsBytes / width});
  }
};

/// One pass of one run, which borrows everything. Tasks share it.
class Reduction::Pass {
 public:
  Pass(const Reduction& reduction, const Layout& layout, const View& x, bool isFirst)
      : reduction_(reduction),
        layout_(layout),
        x_(x),
        width_(widthOf(reduction.combine_.dtype)),
        converts_(isFirst && !reduction.widen_.legs().empty()),
        factor_(isFirst ? reduction.factor_ : 1) {}

  /// Writes the results if there is one chunk, and else the partial totals.
  void run(kernels::Threads& threads, std::byte* to) const {
    const int64_t tiles = std::min(layout_.terms.count(), kTilesPerChunk);
    const int64_t cost = reduction_.combine_.routine.cost + reduction_.widen_.cost();
    const int64_t count = layout_.results.count();
    inParallel(threads, layout_.chunks * count,
               tiles * layout_.terms.largest() * layout_.results.largest() * cost,
               [&](int64_t at, int64_t end) {
                 for (; at < end; ++at) runChunk(at / count, layout_.results[at % count], to);
               });
  }

 private:
  using Block = Blocks::Block;

  struct alignas(64) Tiles {
    std::array<std::byte, kTermTileBytes> given;
    std::array<std::byte, kTermTileBytes> wide;
    std::array<std::byte, kTotalsBytes> totals;
    std::array<std::byte, kTotalsBytes> next;
  };

  void combine(const std::byte* a, const std::byte* b, std::byte* to, int64_t count) const {
    reduction_.combine_.routine(a, b, nullptr, to, count);
  }

  void runChunk(int64_t chunk, const Block& results, std::byte* to) const {
    Tiles tiles;
    std::byte* totals = tiles.totals.data();
    const int64_t first = chunk * kTilesPerChunk;
    const int64_t end = std::min(first + kTilesPerChunk, layout_.terms.count());
    const int64_t offset = layout_.results.offsetOf(results, layout_.kept.strides);
    // A sum starts from 0, so that of negative zeros is positive.
    const bool isSum = reduction_.reducer_ == Operation::kAdd;
    if (isSum) std::memset(totals, 0, results.count * width_);
    for (int64_t at = first; at < end; ++at) {
      const Block terms = layout_.terms[at];
      const int64_t start = offset + layout_.terms.offsetOf(terms, layout_.combined.strides);
      std::byte* own = at == first && !isSum ? totals : tiles.next.data();
      foldTile(x_.data + start * widthOf(x_.dtype), terms, results, tiles, own);
      if (own != totals) combine(totals, own, totals, results.count);
    }
    if (layout_.chunks == 1) {
      reduction_.narrow_(totals, to + results.first * widthOf(reduction_.to_), results.count);
    } else {
      std::byte* partials = to + (chunk * layout_.resultCount + results.first) * width_;
      std::memcpy(partials, totals, results.count * width_);
    }
  }

  void foldTile(const std::byte* corner, const Block& terms, const Block& results, Tiles& tiles,
                std::byte* to) const {
    Box box;
    if (!layout_.isByRows) {
      layout_.terms.describe(terms, layout_.combined.strides, results.count, box);
      layout_.results.describe(results, layout_.kept.strides, 1, box);
      const std::byte* tile = load(box, corner, terms.count * results.count, tiles);
      halve(tile, terms.count, results.count, tiles, to);
      return;
    }
    layout_.terms.describe(terms, layout_.combined.strides, 1, box);
    const int64_t stride = layout_.kept.strides.back() * widthOf(x_.dtype);
    for (int64_t at = 0; at < results.count; ++at) {
      const std::byte* row = load(box, corner + at * stride, terms.count, tiles);
      if (reduction_.fold_ != nullptr && terms.count >= kGroup) {
        reduction_.fold_(row, nullptr, nullptr, to + at * width_, terms.count);
      } else {
        halve(row, terms.count, 1, tiles, to + at * width_);
      }
    }
  }

  /// Where the elements of `box` lie densely, in the dtype that is computed in.
  const std::byte* load(const Box& box, const std::byte* from, int64_t count, Tiles& tiles) const {
    if (!box.isRun()) {
      box.copy(widthOf(x_.dtype), from, tiles.given.data());
      from = tiles.given.data();
    }
    std::byte* wide = tiles.wide.data();
    if (converts_) {
      reduction_.widen_(from, wide, count);
      from = wide;
    }
    if (factor_ == 1) return from;
    for (int64_t at = 0; at < count; ++at)
      setElement(wide, at, elementAt<double>(from, at) * factor_);
    return wide;
  }

  /// Combines the last half of the rows with the first, until one is left.
  void halve(const std::byte* tile, int64_t rows, int64_t columns, Tiles& tiles,
             std::byte* to) const {
    const int64_t rowBytes = columns * width_;
    std::byte* wide = tiles.wide.data();
    while (rows > 1) {
      const int64_t pairs = rows / 2;
      rows -= pairs;
      combine(tile, tile + rows * rowBytes, wide, pairs * columns);
      const int64_t middle = pairs * rowBytes;
      if (rows > pairs && tile != wide) std::memcpy(wide + middle, tile + middle, rowBytes);
      tile = wide;
    }
    std::memcpy(to, tile, rowBytes);
  }

  const Reduction& reduction_;
  const Layout& layout_;
  const View& x_;
  int64_t width_;
  bool converts_;
  double factor_;
};

Reduction::Reduction(Operation reducer, DType from, DType least, DType to,
                     kernels::InstructionSet set)
    : reducer_(reducer),
      combine_(Routines::of(set).choose(reducer, least)),
      fold_(Routines::of(set).fold(reducer, combine_.dtype)),
      widen_(from, combine_.dtype, set),
      narrow_(combine_.dtype, to, set),
      to_(to) {}

int64_t Reduction::scratchFor(const View& x, uint64_t axes) const {
  if (x.count() <= kTilesPerChunk) return 0;
  const Layout layout(x, axes, widthOf(combine_.dtype));
  if (layout.chunks == 1) return 0;
  const View partials = layout.partials(combine_.dtype, nullptr);
  return partials.byteLength() + scratchFor(partials, 1);
}

void Reduction::run(kernels::Threads& threads, const View& x, uint64_t axes, std::byte* results,
                    std::byte* scratch) const {
  if (x.count() == 0) {
    fillWithIdentity(threads, results, productOf(spaceOf(x, ~axes, false).shape));
    return;
  }
  View rest = x;
  for (bool isFirst = true;; isFirst = false, axes = 1) {
    const Layout layout(rest, axes, widthOf(combine_.dtype));
    Pass(*this, layout, rest, isFirst).run(threads, layout.chunks == 1 ? results : scratch);
    if (layout.chunks == 1) return;
    rest = layout.partials(combine_.dtype, scratch);
    scratch += rest.byteLength();
  }
}

void Reduction::fillWithIdentity(kernels::Threads& threads, std::byte* results,
                                 int64_t count) const {
  using enum Operation;
  // An integer dtype stops at its own ends.
  constexpr double kEnd = std::numeric_limits<double>::infinity();
  double identity = reducer_ == kMultiply || reducer_ == kAnd ? 1 : 0;
  if (reducer_ == kMaximum || reducer_ == kMinimum) identity = reducer_ == kMaximum ? -kEnd : kEnd;
  alignas(kMaxWidth) Bytes<kMaxWidth> element;
  Conversion(DType::kFloat64, to_)(&identity, element.data(), 1);
  copyStrided(threads, {count}, widthOf(to_), element.data(), {0}, results, {1});
}

}  // namespace tensorport::cpu
