#include "attention_block.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "formats.h"
#include "matrix.h"
#include "tensorport/kernels/activations.h"
#include "tensorport/kernels/simd.h"
#include "tile.h"

// Each query has a lane of its own. So keys and values are read one number at a time, where they
// lie and in any layout, and the softmax never adds across lanes.

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {
namespace {

constexpr int64_t kChunkKeys = 96;
constexpr int64_t kMaxVectors = 2;
constexpr int64_t kPanelQueries = kMaxVectors * kLaneCount;
constexpr float kLowest = -std::numeric_limits<float>::infinity();

/// For rows that lie too far apart for the CPU to see them coming.
HWY_NOINLINE void prefetchRows(const Matrix<float>& matrix, int64_t rowCount, int64_t columnCount) {
  if (matrix.columnStride != 1 || matrix.rowStride == columnCount) {
    return;
  }
  for (int64_t row = 0; row < rowCount; ++row) {
    const auto start = reinterpret_cast<uintptr_t>(matrix.from(row).data);
    for (int64_t at = 0; at < columnCount * int64_t{sizeof(float)}; at += kCacheLineBytes) {
      prefetch<Cache::kL2>(start + at);
    }
  }
}

/// Where there are fewer than `kRows`, the first repeats.
template <int64_t kRows, int64_t kVectors>
HWY_NOINLINE void multiplyTile(const Matrix<float>& left, int64_t rowCount, int64_t depth,
                               const Floats* right, Floats* result, bool adds) {
  Tile<Float32, kRows, kVectors> tile;
  const std::byte* rows[kRows];
  TENSORPORT_UNROLL(8)
  for (int64_t row = 0; row < kRows; ++row) {
    rows[row] = reinterpret_cast<const std::byte*>(left.from(row < rowCount ? row : 0).data);
  }
  const int64_t stepBytes = left.columnStride * int64_t{sizeof(float)};
  const Floats* end = right + (depth * kVectors);
  int64_t offset = 0;
  TENSORPORT_UNROLL(2)
  do {
    tile.addProducts(rows, offset, reinterpret_cast<const std::byte*>(right));
    offset += stepBytes;
    right += kVectors;
  } while (right != end);
  if (adds) {
    tile.addTo(result);
  } else {
    tile.storeTo(result);
  }
}

/// `[rowCount, depth]` times `[depth, kVectors]` vectors, for a depth of 1 or more. The result has
/// `kSpareRows` more rows.
template <int64_t kVectors>
void multiplyByLanes(const Matrix<float>& left, int64_t rowCount, int64_t depth,
                     const Floats* right, Floats* result, bool adds) {
  constexpr int64_t kMany = kVectors == 1 || kLaneCount == 16 ? 8 : 6;
  constexpr int64_t kFew = 4;
  for (int64_t row = 0; row < rowCount;) {
    const int64_t rest = rowCount - row;
    const bool takesFew = rest <= kFew || (rest > kMany && rest <= 2 * kFew);
    const auto multiply = takesFew ? multiplyTile<kFew, kVectors> : multiplyTile<kMany, kVectors>;
    multiply(left.from(row), rest, depth, right, result + (row * kVectors), adds);
    row += takesFew ? kFew : kMany;
  }
}

/// The queries that fill one or two vectors, and what they have gathered so far.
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
    for (int64_t at = 0; at < rowCount * vectors_; ++at) {
      queries_[at] = zeros();
    }
    spread(block.queries.from(first), block.depth, queries_);
    for (int64_t at = 0; at < block.depth * vectors_; ++at) {
      queries_[at] *= splat(block.scale);
    }
    if (!block.isFirst) {
      spread({result(), block.resultStride, 1}, block.valueDepth, sums_);
    }
    for (int64_t vector = 0, at = first; vector < vectors_; ++vector, at += kLaneCount) {
      greatest_[vector] = block.isFirst ? splat(kLowest) : load(block.greatest + at);
      totals_[vector] = block.isFirst ? zeros() : load(block.totals + at);
    }
  }

  void absorb(int64_t firstKey, int64_t keyCount) {
    const AttentionBlock& block = *block_;
    const auto multiply = vectors_ == 1 ? multiplyByLanes<1> : multiplyByLanes<kMaxVectors>;
    Floats scores[(kChunkKeys + AttentionBlock::kSpareRows) * kMaxVectors];
    multiply(block.keys.from(firstKey), keyCount, block.depth, queries_, &scores[0], false);
    addBias(block.bias.from(first_, firstKey), keyCount, &scores[0]);
    hide(block.visible.from(first_, firstKey), keyCount, &scores[0]);
    for (int64_t vector = 0; vector < vectors_; ++vector) {
      weigh(&scores[vector], keyCount, vector);
    }
    multiply(block.values.from(firstKey).transposed(), block.valueDepth, keyCount, &scores[0],
             sums_, true);
  }

  void end() {
    const AttentionBlock& block = *block_;
    for (int64_t vector = 0, at = first_; vector < vectors_; ++vector, at += kLaneCount) {
      const Floats total = totals_[vector];
      store(block.greatest + at, greatest_[vector]);
      store(block.totals + at, total);
      if (block.isLast) {
        const Floats factor = splat(1) / total;
        rescale(vector, block.keepsEmpty ? hn::IfThenZeroElse(total == zeros(), factor) : factor);
      }
    }
    copyMatrix({reinterpret_cast<float*>(sums_), 1, vectors_ * kLaneCount}, count_,
               block.valueDepth, result(), block.resultStride);
  }

 private:
  [[nodiscard]] float* result() const { return block_->result + (first_ * block_->resultStride); }

  /// Puts each query's row in that query's lane of `[length, vectors_]`.
  void spread(const Matrix<float>& rows, int64_t length, Floats* lanes) const {
    copyMatrix(rows.transposed(), length, count_, reinterpret_cast<float*>(lanes),
               vectors_ * kLaneCount);
  }

  /// Calls `change(score, lanes)` with each query's own element of `[count_, keyCount]`.
  template <typename Change>
  HWY_INLINE void adjust(const Matrix<float>& rows, int64_t keyCount, Floats* scores,
                         const Change& change) const {
    Floats lanes[kChunkKeys * kMaxVectors];
    const int64_t vectorCount = keyCount * vectors_;
    for (int64_t at = vectors_ - 1; at < vectorCount; at += vectors_) {
      lanes[at] = zeros();
    }
    spread(rows, keyCount, &lanes[0]);
    for (int64_t at = 0; at < vectorCount; ++at) {
      scores[at] = change(scores[at], lanes[at]);
    }
  }

  void addBias(const Matrix<float> bias, int64_t keyCount, Floats* scores) const {
    if (bias.rowStride != 0) {
      adjust(bias, keyCount, scores, [](Floats score, Floats own) { return score + own; });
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
    const Floats hidden = splat(block_->hiddenScore);
    if (visible.rowStride == 0) {
      for (int64_t key = 0; key < keyCount; ++key) {
        for (int64_t vector = 0; !visible.at(0, key) && vector < vectors_; ++vector) {
          scores[(key * vectors_) + vector] = hidden;
        }
      }
      return;
    }
    float marks[kPanelQueries * kChunkKeys];
    for (int64_t query = 0; query < count_; ++query) {
      widen(visible.from(query), keyCount, &marks[query * kChunkKeys]);
    }
    adjust({&marks[0], kChunkKeys, 1}, keyCount, scores,
           [&](Floats score, Floats own) { return hn::IfThenElse(own == zeros(), hidden, score); });
  }

  static void widen(const Matrix<bool>& row, int64_t count, float* marks) {
    const hn::Rebind<uint8_t, hn::DFromV<Ints>> bytes;
    int64_t at = 0;
    for (; row.columnStride == 1 && at + kLaneCount <= count; at += kLaneCount) {
      const auto narrow = hn::LoadU(bytes, reinterpret_cast<const uint8_t*>(row.data + at));
      store(marks + at, hn::ConvertTo(kFloats, hn::PromoteTo(kInts, narrow)));
    }
    for (; at < count; ++at) {
      marks[at] = row.at(0, at) ? 1 : 0;
    }
  }

  /// Turns the scores of one vector of queries into weights.
  void weigh(Floats* scores, int64_t keyCount, int64_t vector) {
    const int64_t stride = vectors_;
    Floats greatest = greatest_[vector];
    Floats other = scores[(keyCount - 1) * stride];
    for (int64_t key = 0; key + 1 < keyCount; key += 2) {
      greatest = hn::Max(scores[key * stride], greatest);
      other = hn::Max(scores[(key + 1) * stride], other);
    }
    greatest = hn::Max(other, greatest);
    const Floats shift = hn::IfThenZeroElse(greatest == splat(kLowest), greatest);
    Floats total = zeros();
    for (int64_t key = 0; key < keyCount; ++key) {
      const Floats weight = decay(scores[key * stride] - shift);
      scores[key * stride] = weight;
      total += weight;
    }
    const Floats fading = decay(greatest_[vector] - shift);
    rescale(vector, fading);
    greatest_[vector] = greatest;
    totals_[vector] = hn::MulAdd(totals_[vector], fading, total);
  }

  HWY_INLINE void rescale(int64_t vector, Floats factor) {
    const int64_t stride = vectors_;
    Floats* end = sums_ + vector + (block_->valueDepth * stride);
    for (Floats* sum = sums_ + vector; sum != end; sum += stride) {
      *sum *= factor;
    }
  }

  Floats greatest_[kMaxVectors];
  Floats totals_[kMaxVectors];
  const AttentionBlock* block_;
  Floats* queries_;  ///< [depth, vectors_].
  Floats* sums_;     ///< [valueDepth + kSpareRows, vectors_].
  int64_t first_;
  int64_t count_;
  int64_t vectors_;
};

}  // namespace

/// Keys are the outer loop, so that a chunk of them stays in the cache for all the panels.
void attendTogether(const AttentionBlock& block) {
  Panel panels[AttentionBlock::kMaxQueries / kPanelQueries];
  const int64_t panelCount = (block.queryCount + kPanelQueries - 1) / kPanelQueries;
  prefetchRows(block.queries, block.queryCount, block.depth);
  prefetchRows({block.result, block.resultStride, 1}, block.queryCount, block.valueDepth);
  for (int64_t panel = 0; panel < panelCount; ++panel) {
    panels[panel].begin(block, panel * kPanelQueries);
  }
  for (int64_t key = 0; key < block.keyCount; key += kChunkKeys) {
    const int64_t count = std::min(kChunkKeys, block.keyCount - key);
    prefetchRows(block.keys.from(key), count, block.depth);
    prefetchRows(block.values.from(key), count, block.valueDepth);
    for (int64_t panel = 0; panel < panelCount; ++panel) {
      panels[panel].absorb(key, count);
    }
  }
  for (int64_t panel = 0; panel < panelCount; ++panel) {
    panels[panel].end();
  }
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
