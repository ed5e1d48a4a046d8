#include <algorithm>
#include <cstdint>
#include <limits>

#include "attention_block.h"
#include "attention_weight.h"
#include "hidden_keys.h"
#include "matrix.h"
#include "tensorport/kernels/simd.h"

// Each key has a lane of its own, and every sum runs in one order. So a query's bits depend on
// neither the other queries nor the hidden keys after its own.

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {
namespace steady {
namespace {

constexpr int64_t kChunk = AttentionBlock::kSteadyKeys;
constexpr int64_t kTileRows = 6;
constexpr int64_t kTileVectors = kLaneCount == 16 ? 4 : 2;
constexpr int64_t kTileWidth = kTileVectors * kLaneCount;
constexpr float kLowest = -std::numeric_limits<float>::infinity();

static_assert(kChunk <= AttentionBlock::kMaxQueries && kTileRows <= AttentionBlock::kSpareRows);

/// `[rowCount, depth]` times `[depth, columnCount]`, for at most `kTileRows`.
struct Product {
  Matrix<float> left;
  const float* right;
  int64_t rightStride;
  float* result;
  int64_t resultStride;
  int64_t rowCount;
  int64_t depth;
  int64_t columnCount;
  /// For each row, how much of the result stays, to be added to. Null for none.
  const float* fadings;
  /// As many bytes as `right` has are fetched from here, unless it is 0.
  uintptr_t ahead;
};

/// A whole tile's columns from `first` on, or else one vector's.
template <int64_t kRows, bool kIsWhole>
HWY_NOINLINE void multiplyTile(const Product product, int64_t first) {
  constexpr int64_t kVectors = kIsWhole ? kTileVectors : 1;
  constexpr int64_t kBytes = kVectors * kLaneCount * int64_t{sizeof(float)};
  const int64_t width = kIsWhole ? kLaneCount : product.columnCount - first;
  Floats sums[kRows * kVectors];
  TENSORPORT_UNROLL(24)
  for (Floats& sum : sums) {
    sum = zeros();
  }
  const uintptr_t ahead = product.ahead + (first * product.depth * sizeof(float));
  for (int64_t at = 0; at < product.depth; ++at) {
    if (product.ahead != 0) {
      prefetch<Cache::kL2, kBytes>(ahead + (at * kBytes));
    }
    Floats right[kVectors];
    TENSORPORT_UNROLL(4)
    for (int64_t vector = 0; vector < kVectors; ++vector) {
      const float* source = product.right + (at * product.rightStride) + first;
      right[vector] = loadSome(source + (vector * kLaneCount), width);
    }
    TENSORPORT_UNROLL(6)
    for (int64_t row = 0; row < kRows; ++row) {
      const Floats factor = splat(product.left.at(row, at));
      TENSORPORT_UNROLL(4)
      for (int64_t vector = 0; vector < kVectors; ++vector) {
        Floats& sum = sums[(row * kVectors) + vector];
        sum = hn::MulAdd(factor, right[vector], sum);
      }
    }
  }
  TENSORPORT_UNROLL(24)
  for (int64_t at = 0; at < kRows * kVectors; ++at) {
    const int64_t row = at / kVectors;
    float* target = product.result + (row * product.resultStride) + first;
    target += at % kVectors * kLaneCount;
    Floats sum = sums[at];
    if (product.fadings != nullptr) {
      sum = hn::MulAdd(loadSome(target, width), splat(product.fadings[row]), sum);
    }
    storeSome(target, sum, width);
  }
}

template <int64_t kRows = kTileRows>
void multiply(const Product& product) {
  if constexpr (kRows > 1) {
    if (product.rowCount < kRows) {
      multiply<kRows - 1>(product);
      return;
    }
  }
  int64_t first = 0;
  for (; first + kTileWidth <= product.columnCount; first += kTileWidth) {
    multiplyTile<kRows, true>(product, first);
  }
  for (; first < product.columnCount; first += kLaneCount) {
    multiplyTile<kRows, false>(product, first);
  }
}

/// Scales a query's products with `count` keys, and applies its masks.
void score(const AttentionBlock& block, int64_t query, int64_t key, int64_t count, float* scores) {
  HWY_ALIGN float spare[kChunk];
  const auto addBias = [&](const Matrix<float>& bias, float scale) {
    const bool repeats = bias.columnStride == 0;
    const float* own = bias.data;
    if (!repeats && bias.columnStride != 1) {
      copyMatrix(bias, 1, count, &spare[0], 0);
      own = &spare[0];
    }
    for (int64_t at = 0; at < count; at += kLaneCount) {
      const Floats term = repeats ? splat(*own) : loadSome(own + at, count - at);
      store(scores + at, hn::MulAdd(load(scores + at), splat(scale), term));
    }
  };
  addBias(block.bias.from(query, key), block.scale);
  const Matrix<bool> visible = block.visible.from(query, key);
  const auto* marks = reinterpret_cast<const uint8_t*>(visible.data);
  const int64_t hidable = visible.columnStride == 0 && *marks != 0 ? 0 : count;
  int64_t at = 0;
  for (; visible.columnStride == 1 && at + kLaneCount <= hidable; at += kLaneCount) {
    const Ints own =
        hn::PromoteTo(kInts, hn::LoadU(hn::Rebind<uint8_t, decltype(kInts)>(), marks + at));
    const auto isHidden = hn::RebindMask(kFloats, own == hn::Zero(kInts));
    store(scores + at, hn::IfThenElse(isHidden, splat(block.hiddenScore), load(scores + at)));
  }
  for (; at < hidable; ++at) {
    scores[at] = marks[at * visible.columnStride] != 0 ? scores[at] : block.hiddenScore;
  }
  const Matrix<float> later = block.laterBias.from(query, key);
  if (later.columnStride != 0 || later.at(0, 0) != 0) {
    addBias(later, 1);
  }
  std::fill(scores + count, scores + kChunk, kLowest);
}

void absorb(const AttentionBlock& block, int64_t key, int64_t count) {
  float* turned = block.scratch;
  float* scores = turned + (block.depth * kChunk);
  copyMatrix(block.keys.from(key).transposed(), block.depth, count, turned, kChunk);
  Matrix<float> values = block.values.from(key);
  if (values.columnStride != 1) {
    float* dense = scores + (kTileRows * kChunk);
    copyMatrix(values, count, block.valueDepth, dense, block.valueDepth);
    values = {dense, block.valueDepth, 1};
  }
  const auto nextKeys = reinterpret_cast<uintptr_t>(block.keys.from(key).data) +
                        (count * block.keys.rowStride * sizeof(float));
  for (int64_t first = 0; first < block.queryCount; first += kTileRows) {
    const int64_t rowCount = std::min(kTileRows, block.queryCount - first);
    multiply({block.queries.from(first), turned, kChunk, scores, kChunk, rowCount, block.depth,
              count, nullptr, first == 0 ? reinterpret_cast<uintptr_t>(values.data) : 0});
    float fadings[kTileRows];
    for (int64_t row = 0, query = first; row < rowCount; ++row, ++query) {
      float* own = scores + (row * kChunk);
      score(block, query, key, count, own);
      fadings[row] = weighScores(own, kChunk, block.greatest[query], block.totals[query]);
    }
    float* sums = block.result + (first * block.resultStride);
    multiply({{scores, kChunk, 1},
              values.data,
              values.rowStride,
              sums,
              block.resultStride,
              rowCount,
              count,
              block.valueDepth,
              &fadings[0],
              first == 0 ? nextKeys : 0});
  }
}

/// Leaves out the negligible chunks, unless a query sees no key at all, and so weighs those.
void absorbAll(const AttentionBlock& block) {
  HiddenKeys hidden(block);
  const int64_t keyCount = block.stopsAtLastSeen ? hidden.countToLastSeen() : block.keyCount;
  const auto absorbThose = [&](bool areNegligible) {
    for (int64_t key = 0; key < keyCount; key += kChunk) {
      const int64_t count = std::min(kChunk, keyCount - key);
      if (hidden.areNegligible(key, count) == areNegligible) {
        absorb(block, key, count);
      }
    }
  };
  absorbThose(false);
  const auto shows = [](float score) { return score > kLeastShowingScore; };
  if (!std::all_of(block.greatest, block.greatest + block.queryCount, shows)) {
    absorbThose(true);
  }
}

}  // namespace
}  // namespace steady

void attendSteadily(const AttentionBlock& block) {
  for (int64_t query = 0; block.isFirst && query < block.queryCount; ++query) {
    std::fill_n(block.result + (query * block.resultStride), block.valueDepth, 0.0F);
    block.greatest[query] = steady::kLowest;
    block.totals[query] = 0;
  }
  steady::absorbAll(block);
  for (int64_t query = 0; block.isLast && query < block.queryCount; ++query) {
    const float total = block.totals[query];
    const Floats share = splat(block.keepsEmpty && total == 0 ? 1 : 1 / total);
    float* sums = block.result + (query * block.resultStride);
    for (int64_t at = 0, rest = block.valueDepth; rest > 0; at += kLaneCount, rest -= kLaneCount) {
      storeSome(sums + at, loadSome(sums + at, rest) * share, rest);
    }
  }
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
