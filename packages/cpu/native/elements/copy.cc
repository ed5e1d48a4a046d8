#include "elements/copy.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "elements/blocks.h"
#include "elements/box.h"
#include "elements/tasks.h"

namespace tensorport::cpu {
namespace {

/// Both sides of a tile fit the second cache.
constexpr int64_t kCopiedTileBytes = 64 << 10;

/// So that tiles of floats meet where cache lines do.
constexpr int64_t kTileStep = 16;

/// Halves the axis that spans the most memory on its denser side, until a tile fits. So a plain
/// copy keeps whole rows, and a transposition gets squares.
Dims tileOf(const Box& box, int64_t capacity) {
  Dims tile(box.rank());
  for (size_t axis = 0; axis < box.rank(); ++axis) tile[axis] = box[axis].size;
  const auto spanOf = [&](size_t axis) {
    const int64_t to = std::abs(box[axis].to);
    const int64_t from = box[axis].from == 0 ? to : std::abs(box[axis].from);
    return (tile[axis] - 1) * std::max<int64_t>(std::min(from, to), 1);
  };
  while (productOf(tile) > capacity) {
    size_t widest = 0;
    for (size_t axis = 1; axis < box.rank(); ++axis) {
      if (spanOf(axis) > spanOf(widest)) widest = axis;
    }
    const int64_t half = divideRoundingUp(tile[widest], 2);
    tile[widest] = half > kTileStep ? divideRoundingUp(half, kTileStep) * kTileStep : half;
  }
  return tile;
}

void copyTile(const Box& whole, const Dims& tile, int64_t index, int64_t width,
              const std::byte* from, std::byte* to) {
  std::array<int64_t, kMaxRank> starts;
  for (size_t axis = whole.rank(); axis-- > 0;) {
    const int64_t pieces = divideRoundingUp(whole[axis].size, tile[axis]);
    starts[axis] = index % pieces * tile[axis];
    index /= pieces;
  }
  Box box;
  for (size_t axis = 0; axis < whole.rank(); ++axis) {
    const Box::Axis& own = whole[axis];
    box.append({std::min(tile[axis], own.size - starts[axis]), own.from, own.to});
    from += starts[axis] * own.from * width;
    to += starts[axis] * own.to * width;
  }
  box.copy(width, from, to);
}

}  // namespace

void copyStrided(kernels::Threads& threads, const Dims& shape, int64_t width, const std::byte* from,
                 const Dims& fromStrides, std::byte* to, const Dims& toStrides) {
  const int64_t count = productOf(shape);
  if (count == 0) return;
  Box whole;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    whole.append({shape[axis], fromStrides[axis], toStrides[axis]});
  }
  if (count * width <= kCopiedTileBytes) {
    inOrder(threads, 1, [&](int64_t) { whole.copy(width, from, to); });
    return;
  }
  const Dims tile = tileOf(whole, kCopiedTileBytes / width);
  int64_t tileCount = 1;
  for (size_t axis = 0; axis < whole.rank(); ++axis) {
    tileCount *= divideRoundingUp(whole[axis].size, tile[axis]);
  }
  inParallel(threads, tileCount, costOfMoving(productOf(tile) * width),
             [&](int64_t first, int64_t end) {
               for (int64_t at = first; at < end; ++at) copyTile(whole, tile, at, width, from, to);
             });
}

}  // namespace tensorport::cpu
