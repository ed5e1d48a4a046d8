#include "attention_block.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "attention_lanes.h"
#include "attention_weight.h"
#include "formats.h"
#include "hidden_keys.h"
#include "matrix.h"
#include "row_fetcher.h"
#include "tensorport/kernels/simd.h"
#include "tile.h"

// Each query has a lane of its own. So keys and values are read one number at a time, where they
// lie and in any layout, and the softmax never adds across lanes.

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {
namespace {

constexpr int64_t kChunkKeys = 64;
/// A last chunk takes this many more, which are not worth a chunk of their own.
constexpr int64_t kMostChunkKeys = kChunkKeys + 32;
constexpr int64_t kMaxVectors = kLaneCount == 16 ? 4 : 2;
constexpr int64_t kPanelQueries = kMaxVectors * kLaneCount;
constexpr int64_t kMostTileRows = AttentionBlock::kSpareRows;
constexpr float kLowest = -std::numeric_limits<float>::infinity();

/// `[rowCount, depth]` numbers times `[depth, vectors]` vectors, for a depth of 1 or more.
struct LaneProduct {
  Matrix<float> left;
  int64_t rowCount;
  int64_t depth;
  const Floats* right;
  Floats* result;  ///< It has `kSpareRows` more rows.
  /// For each vector, how much of the result stays, to be added to. Null for none.
  const Floats* fadings = nullptr;
};

/// The rows from `first` on. Where there are fewer than `kRows`, the first repeats.
template <int64_t kRows, int64_t kVectors>
HWY_NOINLINE void multiplyTile(const LaneProduct& product, int64_t first) {
  Tile<Float32, kRows, kVectors> tile;
  const std::byte* rows[kRows];
  TENSORPORT_UNROLL(8)
  for (int64_t row = 0; row < kRows; ++row) {
    const int64_t own = first + row < product.rowCount ? first + row : first;
    rows[row] = reinterpret_cast<const std::byte*>(product.left.from(own).data);
  }
  const int64_t stepBytes = product.left.columnStride * int64_t{sizeof(float)};
  const Floats* right = product.right;
  const Floats* end = right + (product.depth * kVectors);
  int64_t offset = 0;
  TENSORPORT_UNROLL(2)
  do {
    tile.addProducts(rows, offset, reinterpret_cast<const std::byte*>(right));
    offset += stepBytes;
    right += kVectors;
  } while (right != end);
  Floats* result = product.result + (first * kVectors);
  const Floats* fadings = product.fadings;
  if (fadings == nullptr) {
    tile.storeTo(result);
    return;
  }
  Floats sums[kRows * kVectors];
  tile.storeTo(&sums[0]);
  TENSORPORT_UNROLL(4)
  for (int64_t vector = 0; vector < kVectors; ++vector) {
    const Floats fading = fadings[vector];
    TENSORPORT_UNROLL(8)
    for (int64_t at = vector; at < kRows * kVectors; at += kVectors) {
      result[at] = hn::MulAdd(result[at], fading, sums[at]);
    }
  }
}

template <int64_t kVectors = kMaxVectors>
void multiplyByLanes(const LaneProduct& product, int64_t vectorCount, RowFetcher& fetcher) {
  if constexpr (kVectors > 1) {
    if (vectorCount < kVectors) {
      multiplyByLanes<kVectors - 1>(product, vectorCount, fetcher);
      return;
    }
  }
  constexpr int64_t kMany = kVectors < kMaxVectors ? kMostTileRows : 6;
  constexpr int64_t kFew = 4;
  for (int64_t row = 0; row < product.rowCount;) {
    fetcher.takeTurn();
    const int64_t rest = product.rowCount - row;
    if (rest <= kFew || (rest > kMany && rest <= 2 * kFew)) {
      multiplyTile<kFew, kVectors>(product, row);
      row += kFew;
    } else {
      multiplyTile<kMany, kVectors>(product, row);
      row += kMany;
    }
  }
}

/// The queries that fill a few vectors, and what they have gathered so far.
class Panel {
 public:
  void begin(const AttentionBlock& block, int64_t first) {
    block_ = &block;
    first_ = first;
    count_ = std::min(block.queryCount - first, kPanelQueries);
    vectors_ = (count_ + kLaneCount - 1) / kLaneCount;
    const int64_t rowCount = block.depth + block.valueDepth + AttentionBlock::kSpareRows;
    queries_ = reinterpret_cast<Floats*>(block.scratch + (first * rowCount));
    sums_ = queries_ + (block.depth * vectors_);
    hasSums_ = !block.isFirst || block.keyCount == 0;
    spread(block.queries, block.depth, queries_, block.scale);
    if (hasSums_) {
      std::fill_n(sums_, (rowCount - block.depth) * vectors_, zeros());
    }
    if (!block.isFirst) {
      spread({block.result, block.resultStride, 1}, block.valueDepth, sums_, 1);
    }
    for (int64_t vector = 0, at = first; vector < vectors_; ++vector, at += kLaneCount) {
      greatest_[vector] = block.isFirst ? splat(kLowest) : load(block.greatest + at);
      totals_[vector] = block.isFirst ? zeros() : load(block.totals + at);
    }
  }

  void absorb(int64_t firstKey, int64_t keyCount, RowFetcher& fetcher) {
    const AttentionBlock& block = *block_;
    Floats scores[(kMostChunkKeys + AttentionBlock::kSpareRows) * kMaxVectors];
    multiplyByLanes({block.keys.from(firstKey), keyCount, block.depth, queries_, &scores[0]},
                    vectors_, fetcher);
    addBias(block.bias.from(0, firstKey), keyCount, &scores[0]);
    hide(block.visible.from(0, firstKey), keyCount, &scores[0]);
    addBias(block.laterBias.from(0, firstKey), keyCount, &scores[0]);
    Floats fadings[kMaxVectors];
    for (int64_t vector = 0; vector < vectors_; ++vector) {
      fadings[vector] = weigh(&scores[vector], keyCount, vector);
    }
    multiplyByLanes({block.values.from(firstKey).transposed(), block.valueDepth, keyCount,
                     &scores[0], sums_, hasSums_ ? &fadings[0] : nullptr},
                    vectors_, fetcher);
    hasSums_ = true;
  }

  /// Whether each query has met a score beside which negligible keys weigh nothing.
  [[nodiscard]] bool hasShowingScores() const {
    for (int64_t vector = 0; vector < vectors_; ++vector) {
      if (!hn::AllTrue(kFloats, greatest_[vector] > splat(kLeastShowingScore))) {
        return false;
      }
    }
    return true;
  }

  void end() {
    const AttentionBlock& block = *block_;
    for (int64_t vector = 0, at = first_; vector < vectors_; ++vector, at += kLaneCount) {
      const Floats total = totals_[vector];
      store(block.greatest + at, greatest_[vector]);
      store(block.totals + at, total);
      const Floats share = splat(1) / total;
      const Floats factor = block.keepsEmpty ? hn::IfThenZeroElse(total == zeros(), share) : share;
      writeLanes(columnOf(sums_, block.valueDepth, vector), block.isLast ? factor : splat(1),
                 block.result + (at * block.resultStride), block.resultStride);
    }
  }

 private:
  [[nodiscard]] LaneColumn columnOf(Floats* lanes, int64_t length, int64_t vector) const {
    return {lanes + vector, vectors_, length, std::min(kLaneCount, count_ - (vector * kLaneCount))};
  }

  /// Changes `[length, vectors_]` by each query's own row, where `rows` has all of the block's.
  template <typename T, typename Change>
  HWY_INLINE void adjust(const Matrix<T>& rows, int64_t length, Floats* lanes,
                         const Change& change) const {
    for (int64_t vector = 0; vector < vectors_; ++vector) {
      changeLanes(rows.from(first_ + (vector * kLaneCount)), columnOf(lanes, length, vector),
                  change);
    }
  }

  void spread(const Matrix<float>& rows, int64_t length, Floats* lanes, float factor) const {
    adjust(rows, length, lanes,
           [factor](const Floats& /*old*/, Floats own) { return own * splat(factor); });
  }

  void addBias(const Matrix<float> bias, int64_t keyCount, Floats* scores) const {
    if (bias.rowStride != 0) {
      adjust(bias, keyCount, scores, [](Floats score, Floats own) { return score + own; });
      return;
    }
    if (bias.columnStride == 0 && bias.at(0, 0) == 0) {
      return;
    }
    const int64_t vectorCount = vectors_;
    for (int64_t key = 0; key < keyCount; ++key) {
      const float shared = bias.at(0, key);
      for (int64_t vector = 0; shared != 0 && vector < vectorCount; ++vector) {
        scores[(key * vectorCount) + vector] += splat(shared);
      }
    }
  }

  void hide(const Matrix<bool> visible, int64_t keyCount, Floats* scores) const {
    const float hidden = block_->hiddenScore;
    if (visible.rowStride != 0) {
      const Matrix<uint8_t> marks = {reinterpret_cast<const uint8_t*>(visible.data),
                                     visible.rowStride, visible.columnStride};
      adjust(marks, keyCount, scores, [hidden](Floats score, Floats own) {
        return hn::IfThenElse(own == zeros(), splat(hidden), score);
      });
      return;
    }
    if (visible.columnStride == 0 && visible.at(0, 0)) {
      return;
    }
    for (int64_t key = 0; key < keyCount; ++key) {
      for (int64_t vector = 0; !visible.at(0, key) && vector < vectors_; ++vector) {
        scores[(key * vectors_) + vector] = splat(hidden);
      }
    }
  }

  /// Turns the scores of one vector of queries into weights, and gives how much of the earlier
  /// weights stays.
  Floats weigh(Floats* scores, int64_t keyCount, int64_t vector) {
    const int64_t stride = vectors_;
    Floats* const end = scores + (keyCount * stride);
    Floats peaks[] = {greatest_[vector], scores[0], scores[0], scores[0]};
    const Floats* score = scores;
    for (; end - score >= 4 * stride; score += 4 * stride) {
      TENSORPORT_UNROLL(4)
      for (int64_t at = 0; at < 4; ++at) {
        peaks[at] = hn::Max(score[at * stride], peaks[at]);
      }
    }
    for (; score != end; score += stride) {
      peaks[0] = hn::Max(*score, peaks[0]);
    }
    const Floats greatest = hn::Max(hn::Max(peaks[1], peaks[0]), hn::Max(peaks[2], peaks[3]));
    const Floats shift = hn::IfThenZeroElse(greatest == splat(kLowest), greatest);
    Floats total = zeros();
    TENSORPORT_UNROLL(4)
    for (Floats* weight = scores; weight != end; weight += stride) {
      *weight = weightOfScore(*weight - shift);
      total += *weight;
    }
    const Floats fading = weightOfScore(greatest_[vector] - shift);
    greatest_[vector] = greatest;
    totals_[vector] = hn::MulAdd(totals_[vector], fading, total);
    return fading;
  }

  Floats greatest_[kMaxVectors];
  Floats totals_[kMaxVectors];
  const AttentionBlock* block_;
  Floats* queries_;  ///< [depth, vectors_].
  Floats* sums_;     ///< [valueDepth + kSpareRows, vectors_].
  int64_t first_;
  int64_t count_;
  int64_t vectors_;
  bool hasSums_;
};

int64_t chunkLength(const AttentionBlock& block, int64_t firstKey) {
  return block.keyCount - firstKey > kMostChunkKeys ? kChunkKeys : block.keyCount - firstKey;
}

void addChunk(const AttentionBlock& block, int64_t firstKey, RowFetcher& fetcher) {
  const int64_t count = chunkLength(block, firstKey);
  fetcher.add(block.values.from(firstKey), count, block.valueDepth);
  fetcher.add(block.keys.from(firstKey), count, block.depth);
}

/// What a block needs before its second chunk.
void addStart(const AttentionBlock& block, RowFetcher& fetcher) {
  fetcher.add({block.result, block.resultStride, 1}, block.queryCount, block.valueDepth);
  addChunk(block, 0, fetcher);
  fetcher.add(block.queries, block.queryCount, block.depth);
}

void absorbNegligible(const AttentionBlock& block, HiddenKeys& hidden, Panel& panel) {
  RowFetcher none;
  for (int64_t key = 0, count = 0; key < block.keyCount; key += count) {
    count = chunkLength(block, key);
    if (hidden.areNegligible(key, count)) {
      panel.absorb(key, count, none);
    }
  }
}

}  // namespace

/// Keys are the outer loop, so that a chunk of them stays in the cache for all the panels.
void attendTogether(const AttentionBlock& block, const AttentionBlock* next) {
  Panel panels[AttentionBlock::kMaxQueries / kPanelQueries];
  const int64_t panelCount = (block.queryCount + kPanelQueries - 1) / kPanelQueries;
  if (!block.isExpected) {
    RowFetcher fetcher;
    addStart(block, fetcher);
    fetcher.takeTurn();
  }
  for (int64_t panel = 0; panel < panelCount; ++panel) {
    panels[panel].begin(block, panel * kPanelQueries);
  }
  HiddenKeys hidden(block);
  bool hasSkipped = false;
  for (int64_t key = 0, count = 0; key < block.keyCount; key += count) {
    count = chunkLength(block, key);
    if (count < block.keyCount && hidden.areNegligible(key, count)) {
      hasSkipped = true;
      continue;
    }
    RowFetcher fetcher;
    if (key + count < block.keyCount) {
      addChunk(block, key + count, fetcher);
    } else if (next != nullptr) {
      addStart(*next, fetcher);
    }
    fetcher.spreadOver(panelCount *
                       std::max<int64_t>((count + block.valueDepth) / kMostTileRows, 1));
    for (int64_t panel = 0; panel < panelCount; ++panel) {
      panels[panel].absorb(key, count, fetcher);
    }
  }
  for (int64_t panel = 0; panel < panelCount; ++panel) {
    // A query that sees no key at all weighs the hidden ones.
    if (hasSkipped && !panels[panel].hasShowingScores()) {
      absorbNegligible(block, hidden, panels[panel]);
    }
    panels[panel].end();
  }
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
