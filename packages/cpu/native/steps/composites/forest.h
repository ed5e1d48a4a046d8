#pragma once

// Rows walk down trees with no branch that depends on their features. Several walks take their
// steps side by side, which hides the wait for each node, and those that have ended drop out.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "elements/tasks.h"
#include "steps/step.h"

namespace tensorport::cpu::trees {

enum Operand : uint8_t { kRows, kColumns, kRoots, kNodes, kTargets, kLeaves, kOperandCount };
enum class Combination : uint8_t { kAdd, kMinimum, kMaximum };

/// The walks that are under way at once. Their state stays in the first cache.
inline constexpr int64_t kMostWalks = 512;
inline constexpr int64_t kMostRowsInTask = 256;
/// With no more, threads share out the trees instead, in so many shares at a time.
inline constexpr int64_t kFewRows = 16;
inline constexpr int64_t kMostShares = 8;
inline constexpr int64_t kEndsBytes = kMostShares * kMostWalks * sizeof(uint32_t);
/// The walks that are in registers together, and their steps between two checks for a leaf.
inline constexpr int kAbreast = 8;
inline constexpr int kStepsInPass = 3;
/// At most some milliseconds, and less as walks end above the deepest leaf.
inline constexpr int64_t kMostStepsInTask = 1 << 22;
/// For each level of the deepest tree, of which a walk usually takes under half.
inline constexpr int64_t kLevelCost = 2;
/// Positions in a table take 32 bits.
inline constexpr int64_t kMostEntries = std::numeric_limits<int32_t>::max();

/// A row of a task on its way down one tree.
struct Walk {
  uint32_t node;
  uint16_t row;
  /// Its place among the walks that began with it.
  uint16_t place;
};

/// From `first` up to `end`.
struct Span {
  int64_t first;
  int64_t end;
};

/// A column's position is masked rather than checked, so this many keys follow each row's first.
inline int64_t reachOf(int64_t columnCount) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(columnCount)));
}

/// One run, which borrows its call. No table is trusted: each function that reads a position from
/// one returns false if that is out of range.
template <typename Real>
class Forest {
 public:
  Forest(const Call& call, Combination combination, int64_t depth)
      : call_(call),
        combination_(combination),
        depth_(depth),
        ends_(reinterpret_cast<uint32_t*>(call.scratch.data())),
        keys_(reinterpret_cast<Key*>(call.scratch.data() + kEndsBytes)),
        nodes_(call.operand(kNodes).as<const Node>()),
        rowCount_(call.result().shape[0]),
        targetCount_(call.result().shape[1]),
        columnCount_(call.operand(kColumns).count()),
        width_(call.operand(kLeaves).shape[1]) {}

  /// Each row's leaves are combined in the order of the trees, so no bit depends on the threads.
  [[nodiscard]] bool run() {
    std::fill_n(keys_ + rowCount_ * columnCount_, reachOf(columnCount_), 0);
    inParallel(call_.threads, rowCount_, (columnCount_ + targetCount_) * kScalarCost,
               [this](int64_t first, int64_t end) { note(begin({first, end})); });
    if (!isSound_) return false;
    const int64_t treeCount = call_.operand(kRoots).count();
    const int64_t threads =
        call_.threads.countFor(workOf(rowCount_, treeCount * (depth_ + width_) * kLevelCost));
    if (threads > 1 && rowCount_ <= kFewRows) {
      shareTrees(threads, treeCount);
    } else {
      shareRows(threads, treeCount);
    }
    return isSound_;
  }

 private:
  using Key = std::conditional_t<sizeof(Real) == 4, int32_t, int64_t>;
  using Position = std::make_unsigned_t<Key>;

  /// A key above `bound` goes on to `child + 1`, and any other to `child`. A leaf is its own child,
  /// and its `column` is its row among the leaves.
  struct Node {
    Key bound;
    Position column;
    Position child;
  };

  /// Integers in the order of the numbers, with one for both zeros.
  static Key keyOf(Real x, bool isMissingLeast) {
    using Limits = std::numeric_limits<Key>;
    const Key bits = std::bit_cast<Key>(x);
    const Key sign = bits >> Limits::digits;
    const Key key = ((bits & Limits::max()) ^ sign) - sign;
    const Key missing = isMissingLeast ? Limits::min() : Limits::max();
    return x == x ? key : missing;
  }

  void note(bool holds) {
    if (!holds) isSound_.store(false, std::memory_order_relaxed);
  }

  [[nodiscard]] int64_t walksInTask() const {
    return std::max<int64_t>(kMostStepsInTask / (depth_ + width_), 1);
  }

  void shareRows(int64_t threads, int64_t treeCount) {
    const int64_t rows =
        std::min({(rowCount_ + threads - 1) / threads, kMostRowsInTask, walksInTask()});
    const int64_t stride = walksInTask() / rows;
    for (int64_t tree = 0; tree < treeCount && isSound_; tree += stride) {
      const Span some{tree, std::min(tree + stride, treeCount)};
      call_.threads.parallelFor(threads, (rowCount_ + rows - 1) / rows, [&](int64_t task, int64_t) {
        note(score({task * rows, std::min((task + 1) * rows, rowCount_)}, some));
      });
    }
  }

  /// Threads find the leaves, and the calling one combines them.
  void shareTrees(int64_t threads, int64_t treeCount) {
    const Span rows{0, rowCount_};
    const int64_t stride = std::max<int64_t>(std::min(kMostWalks, walksInTask()) / rowCount_, 1);
    for (int64_t first = 0; first < treeCount && isSound_; first += kMostShares * stride) {
      const int64_t count = std::min((treeCount - first + stride - 1) / stride, kMostShares);
      const auto treesOf = [&](int64_t share) {
        return Span{first + share * stride, std::min(first + (share + 1) * stride, treeCount)};
      };
      call_.threads.parallelFor(threads, count, [&](int64_t share, int64_t) {
        note(descend(rows, treesOf(share), ends_ + share * kMostWalks));
      });
      inOrder(call_.threads, isSound_ ? count : 0, [&](int64_t share) {
        note(collect(rows, treesOf(share), ends_ + share * kMostWalks));
      });
    }
  }

  /// Writes the keys of some rows, and their scores before any tree.
  [[nodiscard]] bool begin(Span rows) const {
    const View& x = call_.operand(kRows);
    const auto* columns = call_.operand(kColumns).as<const uint32_t>();
    const int64_t featureCount = x.shape[1];
    const int64_t columnCount = columnCount_;
    for (int64_t row = rows.first; row < rows.end; ++row) {
      const Real* features = x.as<const Real>() + row * featureCount;
      Key* keys = keys_ + row * columnCount;
      for (int64_t at = 0; at < columnCount; ++at) {
        if (columns[at] / 2 >= featureCount) return false;
        keys[at] = keyOf(features[columns[at] / 2], columns[at] % 2 != 0);
      }
    }
    constexpr Real kEndless = std::numeric_limits<Real>::infinity();
    constexpr std::array<Real, 3> kIdentities{0, kEndless, -kEndless};
    std::fill(scoresOf(rows.first), scoresOf(rows.end),
              kIdentities[static_cast<size_t>(combination_)]);
    return true;
  }

  [[nodiscard]] bool score(Span rows, Span trees) const {
    const int64_t stride = kMostWalks / (rows.end - rows.first);
    std::array<uint32_t, kMostWalks> ends;
    for (int64_t tree = trees.first; tree < trees.end; tree += stride) {
      const Span some{tree, std::min(tree + stride, trees.end)};
      if (!descend(rows, some, ends.data()) || !collect(rows, some, ends.data())) return false;
    }
    return true;
  }

  /// Finds the node at which each row ends in each tree, as `[rows, trees]`.
  [[nodiscard]] bool descend(Span rows, Span trees, uint32_t* ends) const {
    const auto* roots = call_.operand(kRoots).as<const uint32_t>();
    const int64_t nodeCount = call_.operand(kNodes).shape[0];
    std::array<Walk, kMostWalks + kAbreast> walks;
    int64_t count = 0;
    for (int64_t row = 0; row < rows.end - rows.first; ++row) {
      for (int64_t tree = trees.first; tree < trees.end; ++tree, ++count) {
        if (roots[tree] >= nodeCount) return false;
        walks[count] = {roots[tree], static_cast<uint16_t>(row), static_cast<uint16_t>(count)};
      }
    }
    for (int64_t level = 0; level < depth_ && count > 0; level += kStepsInPass) {
      count = advance(keys_ + rows.first * columnCount_, walks.data(), count, ends);
    }
    return count == 0;
  }

  /// Takes each walk some steps down, and keeps those that go on. Gives their number, or else -1.
  int64_t advance(const Key* keys, Walk* walks, int64_t count, uint32_t* ends) const {
    const Node* nodes = nodes_;
    const auto nodeCount = static_cast<uint64_t>(call_.operand(kNodes).shape[0]);
    const auto mask = static_cast<Position>(reachOf(columnCount_) - 1);
    const int64_t columnCount = columnCount_;
    std::fill_n(walks + count, kAbreast - 1, walks[count - 1]);
    int64_t kept = 0;
    for (int64_t first = 0; first < count; first += kAbreast) {
      std::array<uint64_t, kAbreast> at;
      std::array<const Key*, kAbreast> own;
#pragma GCC unroll 8
      for (int lane = 0; lane < kAbreast; ++lane) {
        at[lane] = walks[first + lane].node;
        own[lane] = keys + walks[first + lane].row * columnCount;
      }
#pragma GCC unroll 8
      for (int step = 0; step < kStepsInPass; ++step) {
#pragma GCC unroll 8
        for (int lane = 0; lane < kAbreast; ++lane) {
          const Node& node = nodes[at[lane]];
          at[lane] = node.child + Position{own[lane][node.column & mask] > node.bound};
          if (at[lane] >= nodeCount) return -1;
        }
      }
#pragma GCC unroll 8
      for (int lane = 0; lane < kAbreast; ++lane) {
        if (first + lane == count) break;
        Walk walk = walks[first + lane];
        ends[walk.place] = walk.node = static_cast<uint32_t>(at[lane]);
        walks[kept] = walk;
        kept += int64_t{nodes[at[lane]].child != at[lane]};
      }
    }
    return kept;
  }

  [[nodiscard]] bool collect(Span rows, Span trees, const uint32_t* ends) const {
    const int64_t count = trees.end - trees.first;
    if (combination_ == Combination::kAdd) {
      return collectBy(rows, count, ends, [](Real a, Real b) { return a + b; });
    }
    if (combination_ == Combination::kMinimum) {
      return collectBy(rows, count, ends, [](Real a, Real b) { return a <= b || a != a ? a : b; });
    }
    return collectBy(rows, count, ends, [](Real a, Real b) { return a >= b || a != a ? a : b; });
  }

  /// Combines the leaves at `ends` into the scores of their rows.
  template <typename Combine>
  bool collectBy(Span rows, int64_t treeCount, const uint32_t* ends, Combine combine) const {
    const auto* targets = call_.operand(kTargets).as<const uint32_t>();
    const auto* leaves = call_.operand(kLeaves).as<const Real>();
    const auto leafCount = static_cast<uint64_t>(call_.operand(kLeaves).shape[0]);
    const int64_t width = width_;
    const int64_t lastTarget = targetCount_ - width;
    for (int64_t row = rows.first; row < rows.end; ++row, ends += treeCount) {
      Real* scores = scoresOf(row);
      if (targetCount_ == 1) {
        // In a register, each sum waits a third as long for the one before.
        Real total = *scores;
        for (int64_t tree = 0; tree < treeCount; ++tree) {
          const uint64_t leaf = nodes_[ends[tree]].column;
          if (leaf >= leafCount) return false;
          total = combine(total, leaves[leaf]);
        }
        *scores = total;
        continue;
      }
      for (int64_t tree = 0; tree < treeCount; ++tree) {
        const uint64_t leaf = nodes_[ends[tree]].column;
        if (leaf >= leafCount) return false;
        const int64_t target = lastTarget == 0 ? 0 : targets[leaf];
        if (target > lastTarget) return false;
        for (int64_t at = 0; at < width; ++at) {
          scores[target + at] = combine(scores[target + at], leaves[leaf * width + at]);
        }
      }
    }
    return true;
  }

  [[nodiscard]] Real* scoresOf(int64_t row) const {
    return call_.result().as<Real>() + row * targetCount_;
  }

  const Call& call_;
  Combination combination_;
  int64_t depth_;
  /// `kMostWalks` for each share.
  uint32_t* ends_;
  /// `[rows, columns]`, and then `reachOf` more.
  Key* keys_;
  const Node* nodes_;
  int64_t rowCount_;
  int64_t targetCount_;
  int64_t columnCount_;
  int64_t width_;
  std::atomic<bool> isSound_ = true;
};

}  // namespace tensorport::cpu::trees
