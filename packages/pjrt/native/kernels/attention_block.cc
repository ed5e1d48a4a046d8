#include <cstddef>
#include <cstdint>

#include "activations.h"
#include "formats.h"
#include "routines.h"
#include "simd.h"
#include "tile.h"

// Each query has a lane of its own. So keys and values are read one number at a time, where they
// lie and in any layout, and the softmax never adds across lanes. It takes the keys a chunk at a
// time, and rescales what it has whenever the greatest score grows.
//
// This file may call nothing from `std`: see simd.h.

namespace tensorport::kernels::TENSORPORT_INSTRUCTION_SET {
namespace {

constexpr int64_t kChunkKeys = 96;
constexpr int64_t kMaxVectors = 2;
constexpr float kInfinity = __builtin_inff();

template <typename T>
Matrix<T> fromRow(const Matrix<T>& matrix, int64_t row) {
  return {matrix.data + (row * matrix.rowStride), matrix.rowStride, matrix.columnStride};
}

/// For rows that lie too far apart for the CPU to see them coming.
void prefetchRows(const Matrix<float>& matrix, int64_t rowCount, int64_t columnCount) {
  if (matrix.columnStride != 1 || matrix.rowStride == columnCount) {
    return;
  }
  for (int64_t row = 0; row < rowCount; ++row) {
    const auto start = reinterpret_cast<uintptr_t>(fromRow(matrix, row).data);
    for (int64_t at = 0; at < columnCount * int64_t{sizeof(float)}; at += kCacheLineBytes) {
      prefetch<Cache::kL2>(start + at);
    }
  }
}

void fill(float& target, float number) { target = number; }

void fill(Floats& target, float number) { target = splat(number); }

template <int64_t kRows, int64_t kVectors, bool kAdds>
[[gnu::noinline]] void multiplyRows(const Matrix<float>& left, int64_t depth, const Floats* right,
                                    Floats* result) {
  using RowTile = Tile<Float32, kRows, kVectors>;
  RowTile tile = kAdds ? RowTile(result) : RowTile();
  const std::byte* rows[kRows];
#pragma GCC unroll 8
  for (int64_t row = 0; row < kRows; ++row) {
    rows[row] = reinterpret_cast<const std::byte*>(fromRow(left, row).data);
  }
  const int64_t stepBytes = left.columnStride * int64_t{sizeof(float)};
  // Where the loop might not run at all, GCC passes the sums through the stack.
  if (depth <= 0) {
    __builtin_unreachable();
  }
#pragma GCC unroll 2
  for (int64_t k = 0; k < depth; ++k) {
    tile.addProducts(rows, k * stepBytes,
                     reinterpret_cast<const std::byte*>(right + (k * kVectors)));
  }
  tile.storeTo(result);
}

/// `[rowCount, depth]` times `[depth, kVectors]` vectors, for a depth of 1 or more.
template <int64_t kVectors, bool kAdds>
void multiply(const Matrix<float>& left, int64_t rowCount, int64_t depth, const Floats* right,
              Floats* result) {
  constexpr int64_t kMostRows = kVectors == 1 ? 8 : 6;
  forEachTile<kMostRows>(rowCount,
                         [&](int64_t /*index*/, int64_t /*tiles*/, int64_t begin, int64_t count) {
                           withRowCount<kMostRows>(count, [&]<int64_t kRows> {
                             multiplyRows<kRows, kVectors, kAdds>(
                                 fromRow(left, begin), depth, right, result + (begin * kVectors));
                           });
                         });
}

float dotProduct(const float* a, const float* b, int64_t length) {
  Floats sums = {};
  for (int64_t at = 0; at < length; at += kLaneCount) {
    sums += load(a + at) * load(b + at);
  }
  return sumOfLanes(sums);
}

/// Whether a row is whole vectors, side by side.
bool hasVectorRows(const Matrix<float>& matrix, int64_t columnCount) {
  return matrix.columnStride == 1 && columnCount % kLaneCount == 0;
}

/// The queries that fill one or two vectors, and what they have gathered so far.
class Panel {
 public:
  void begin(const AttentionBlock& block, int64_t first) {
    block_ = &block;
    first_ = first;
    count_ = least(block.queryCount - first, kMaxVectors * kLaneCount);
    vectors_ = (count_ + kLaneCount - 1) / kLaneCount;
    queries_ =
        reinterpret_cast<Floats*>(block.scratch + (first * (block.depth + block.valueDepth)));
    sums_ = queries_ + (block.depth * vectors_);
    __builtin_memset(queries_, 0, (block.depth + block.valueDepth) * vectors_ * sizeof(Floats));
    for (int64_t query = 0; query < count_; ++query) {
      const Matrix<float> row = fromRow(block.queries, first + query);
      for (int64_t k = 0; k < block.depth; ++k) {
        lane(queries_, k, query) = row.data[k * row.columnStride] * block.scale;
      }
    }
    for (int64_t vector = 0; vector < kMaxVectors; ++vector) {
      greatest_[vector] = splat(-kInfinity);
      totals_[vector] = Floats{};
    }
  }

  void absorb(int64_t firstKey, int64_t keyCount) {
    if (vectors_ == 1) {
      absorb<1>(firstKey, keyCount);
    } else {
      absorb<kMaxVectors>(firstKey, keyCount);
    }
  }

  void end() const {
    const AttentionBlock& block = *block_;
    for (int64_t query = 0; query < count_; ++query) {
      const float total = totals_[query / kLaneCount][query % kLaneCount];
      const bool isZeroed = block.keyCount == 0 || (block.zeroes == Zeroes::kEmpty && total == 0) ||
                            (block.zeroes == Zeroes::kAll && !(total > 0));
      const float factor = 1 / total;
      float* target = block.result + ((first_ + query) * block.resultStride);
      for (int64_t k = 0; k < block.valueDepth; ++k) {
        target[k] = isZeroed ? sumWithNoWeight(k) : lane(sums_, k, query) * factor;
      }
    }
  }

 private:
  float& lane(Floats* matrix, int64_t row, int64_t query) const {
    return reinterpret_cast<float*>(matrix + (row * vectors_))[query];
  }

  template <int64_t kVectors>
  void absorb(int64_t firstKey, int64_t keyCount) {
    const AttentionBlock& block = *block_;
    Floats scores[kChunkKeys * kVectors];
    compare<kVectors>(fromRow(block.keys, firstKey), keyCount, &scores[0]);
    adjust<kVectors>(&scores[0], block.bias, firstKey, keyCount,
                     [](auto& score, float bias) { score += bias; });
    adjust<kVectors>(&scores[0], block.visible, firstKey, keyCount,
                     [&](auto& score, bool isVisible) {
                       if (!isVisible) {
                         fill(score, block.hiddenScore);
                       }
                     });
    weigh<kVectors>(&scores[0], keyCount);
    gather<kVectors>(fromRow(block.values, firstKey), keyCount, &scores[0]);
  }

  /// A decoder's lone query would leave all lanes but one idle, so it puts features in the lanes.
  template <int64_t kVectors>
  void compare(const Matrix<float>& keys, int64_t keyCount, Floats* scores) const {
    const AttentionBlock& block = *block_;
    if (count_ > 1 || !hasVectorRows(keys, block.depth) ||
        !hasVectorRows(block.queries, block.depth)) {
      multiply<kVectors, false>(keys, keyCount, block.depth, queries_, scores);
      return;
    }
    const float* query = fromRow(block.queries, first_).data;
    for (int64_t key = 0; key < keyCount; ++key) {
      scores[key] = splat(dotProduct(query, fromRow(keys, key).data, block.depth) * block.scale);
    }
  }

  /// Adds the values, by their weights, to the sums.
  template <int64_t kVectors>
  void gather(const Matrix<float>& values, int64_t keyCount, const Floats* weights) {
    const int64_t depth = block_->valueDepth;
    if (count_ > 1 || !hasVectorRows(values, depth)) {
      const Matrix<float> transposed = {values.data, values.columnStride, values.rowStride};
      multiply<kVectors, true>(transposed, depth, keyCount, weights, sums_);
      return;
    }
    for (int64_t at = 0; at < depth; at += kLaneCount) {
      Floats sum = {};
      for (int64_t key = 0; key < keyCount; ++key) {
        sum += weights[key][0] * load(fromRow(values, key).data + at);
      }
      for (int64_t k = 0; k < kLaneCount; ++k) {
        lane(sums_, at + k, 0) += sum[k];
      }
    }
  }

  /// Calls `change(score, element)` on whole vectors if all queries share a row, or else on each
  /// lane.
  template <int64_t kVectors, typename T, typename Change>
  void adjust(Floats* scores, const Matrix<T>& matrix, int64_t firstKey, int64_t keyCount,
              const Change& change) const {
    const T* start = fromRow(matrix, first_).data + (firstKey * matrix.columnStride);
    if (matrix.rowStride == 0) {
      for (int64_t at = 0; at < keyCount * kVectors; ++at) {
        change(scores[at], start[at / kVectors * matrix.columnStride]);
      }
      return;
    }
    for (int64_t query = 0; query < count_; ++query) {
      for (int64_t key = 0; key < keyCount; ++key) {
        change(lane(scores, key, query),
               start[(query * matrix.rowStride) + (key * matrix.columnStride)]);
      }
    }
  }

  /// Turns scores into weights. A NaN is never the greatest, but it reaches the total.
  template <int64_t kVectors>
  void weigh(Floats* scores, int64_t keyCount) {
    for (int64_t vector = 0; vector < kVectors; ++vector) {
      Floats greatest = greatest_[vector];
      for (int64_t key = 0; key < keyCount; ++key) {
        const Floats score = scores[(key * kVectors) + vector];
        greatest = score > greatest ? score : greatest;
      }
      const Floats shift = greatest == -kInfinity ? Floats{} : greatest;
      const Floats fading = decay(greatest_[vector] - shift);
      Floats total = {};
      for (int64_t key = 0; key < keyCount; ++key) {
        Floats& weight = scores[(key * kVectors) + vector];
        weight = decay(weight - shift);
        total += weight;
      }
      for (int64_t k = 0; k < block_->valueDepth; ++k) {
        sums_[(k * kVectors) + vector] *= fading;
      }
      greatest_[vector] = greatest;
      totals_[vector] = (totals_[vector] * fading) + total;
    }
  }

  /// Zero, unless a value is not finite.
  [[nodiscard]] float sumWithNoWeight(int64_t k) const {
    float sum = 0;
    for (int64_t key = 0; key < block_->keyCount; ++key) {
      sum += 0.0F * fromRow(block_->values, key).data[k * block_->values.columnStride];
    }
    return sum;
  }

  Floats greatest_[kMaxVectors];
  Floats totals_[kMaxVectors];
  const AttentionBlock* block_;
  Floats* queries_;  ///< [depth, vectors_].
  Floats* sums_;     ///< [valueDepth, vectors_].
  int64_t first_;
  int64_t count_;
  int64_t vectors_;
};

}  // namespace

/// Keys are the outer loop, so that a chunk of them stays in the cache for all the panels.
void attend(const AttentionBlock& block) {
  constexpr int64_t kPanelQueries = kMaxVectors * kLaneCount;
  Panel panels[AttentionBlock::kMaxQueries / kPanelQueries];
  const int64_t panelCount = (block.queryCount + kPanelQueries - 1) / kPanelQueries;
  prefetchRows(block.queries, block.queryCount, block.depth);
  prefetchRows({block.result, block.resultStride, 1}, block.queryCount, block.valueDepth);
  for (int64_t panel = 0; panel < panelCount; ++panel) {
    panels[panel].begin(block, panel * kPanelQueries);
  }
  for (int64_t key = 0; key < block.keyCount; key += kChunkKeys) {
    const int64_t count = least(kChunkKeys, block.keyCount - key);
    prefetchRows(fromRow(block.keys, key), count, block.depth);
    prefetchRows(fromRow(block.values, key), count, block.valueDepth);
    for (int64_t panel = 0; panel < panelCount; ++panel) {
      panels[panel].absorb(key, count);
    }
  }
  for (int64_t panel = 0; panel < panelCount; ++panel) {
    panels[panel].end();
  }
}

}  // namespace tensorport::kernels::TENSORPORT_INSTRUCTION_SET
