#include <algorithm>
#include <cstdint>
#include <limits>

#include "attention_block.h"
#include "attention_weight.h"
#include "matrix.h"
#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {
namespace {

/// One query of a block, such as a decoder's. Its sums gather in its row of the result.
class Query {
 public:
  static constexpr int64_t kChunk = 128;

  Query(const AttentionBlock& block, int64_t index)
      : block_(block),
        index_(index),
        scaled_(block.scratch + (index * block.depth)),
        sums_(block.result + (index * block.resultStride)),
        greatest_(block.greatest[index]),
        total_(block.totals[index]) {}

  void begin() const {
    copyMatrix(block_.queries.from(index_), 1, block_.depth, scaled_, 0);
    rescale(scaled_, block_.depth, block_.scale);
    if (block_.isFirst) {
      std::fill_n(sums_, block_.valueDepth, 0.0F);
      greatest_ = kLeast;
      total_ = 0;
    }
  }

  void absorb(int64_t firstKey, int64_t keyCount) const {
    HWY_ALIGN float scores[kChunk];
    copyMatrix(block_.bias.from(index_, firstKey), 1, keyCount, &scores[0], 0);
    addVectorProduct(scaled_, block_.keys.from(firstKey).transposed(), block_.depth, keyCount,
                     &scores[0]);
    const Matrix<bool> visible = block_.visible.from(index_, firstKey);
    if (visible.columnStride != 0 || !visible.at(0, 0)) {
      for (int64_t key = 0; key < keyCount; ++key) {
        scores[key] = visible.at(0, key) ? scores[key] : block_.hiddenScore;
      }
    }
    const Matrix<float> later = block_.laterBias.from(index_, firstKey);
    if (later.columnStride != 0 || later.at(0, 0) != 0) {
      for (int64_t key = 0; key < keyCount; ++key) {
        scores[key] += later.at(0, key);
      }
    }
    for (int64_t spare = keyCount; spare % kLaneCount != 0; ++spare) {
      scores[spare] = kLeast;
    }
    rescale(sums_, block_.valueDepth, weighScores(&scores[0], keyCount, greatest_, total_));
    addVectorProduct(&scores[0], block_.values.from(firstKey), keyCount, block_.valueDepth, sums_);
  }

  void end() const {
    if (block_.isLast && !(block_.keepsEmpty && total_ == 0)) {
      rescale(sums_, block_.valueDepth, 1 / total_);
    }
  }

 private:
  static constexpr float kLeast = -std::numeric_limits<float>::infinity();

  HWY_NOINLINE static void rescale(float* row, int64_t length, float factor) {
    for (int64_t at = 0; at < length; at += kLaneCount) {
      storeSome(row + at, loadSome(row + at, length - at) * splat(factor), length - at);
    }
  }

  const AttentionBlock& block_;
  int64_t index_;
  float* scaled_;
  float* sums_;
  float& greatest_;
  float& total_;
};

}  // namespace

/// Keys are the outer loop, so that a chunk of them stays in the cache for all the queries.
void attendOneByOne(const AttentionBlock& block) {
  for (int64_t query = 0; query < block.queryCount; ++query) {
    Query(block, query).begin();
  }
  for (int64_t key = 0; key < block.keyCount; key += Query::kChunk) {
    for (int64_t query = 0; query < block.queryCount; ++query) {
      Query(block, query).absorb(key, std::min(Query::kChunk, block.keyCount - key));
    }
  }
  for (int64_t query = 0; query < block.queryCount; ++query) {
    Query(block, query).end();
  }
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
