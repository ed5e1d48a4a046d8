#pragma once

#include <cstdint>

#include "matrix.h"
#include "tensorport/kernels/instruction_set.h"

namespace tensorport::kernels {

/// Some queries of one head, against some of its keys. A matrix has a row for each position. Every
/// array is borrowed, and no other thread touches the block's part of the result.
///
/// The softmax takes the keys a chunk at a time, and rescales what it has whenever the greatest
/// score grows. A NaN need not be the greatest, but it reaches the total.
struct AttentionBlock {
  static constexpr int64_t kMaxQueries = 64;
  /// The rows that `scratch` needs beyond `depth + valueDepth`.
  static constexpr int64_t kSpareRows = 8;
  /// `attendSteadily` takes so many keys at a time, so a block must start at a multiple of it.
  static constexpr int64_t kSteadyKeys = 64;

  Matrix<float> queries;
  Matrix<float> keys;
  Matrix<float> values;
  Matrix<float> bias;       ///< [queryCount, keyCount].
  Matrix<bool> visible;     ///< The same. Where it is false, the score is `hiddenScore`.
  Matrix<float> laterBias;  ///< The same, and added after that.
  float* result;
  int64_t resultStride;
  /// For each of `kMaxQueries`, its greatest score and the sum of its weights. They are written,
  /// and read unless the block is the first.
  float* greatest;
  float* totals;
  int64_t queryCount;
  int64_t keyCount;
  int64_t depth;  ///< At least 1.
  int64_t valueDepth;
  float scale;
  float hiddenScore;
  /// False to go on from earlier keys, whose weighted sums are in the result.
  bool isFirst;
  /// True to divide the result by the totals.
  bool isLast;
  /// True to leave out that division where a total is 0.
  bool keepsEmpty;
  float* scratch;  ///< `kMaxQueries` floats for each of its rows, aligned to 64 bytes.
  /// True if an earlier block is likely to have asked for its first rows.
  bool isExpected = false;
  /// True for `attendSteadily` to leave out the keys after the last that is visible to any query.
  bool stopsAtLastSeen = false;

  /// Leaves the first `count` queries here, and gives a block of the others.
  AttentionBlock splitAt(int64_t count) {
    AttentionBlock rest = *this;
    rest.queries = queries.from(count);
    rest.bias = bias.from(count);
    rest.visible = visible.from(count);
    rest.laterBias = laterBias.from(count);
    rest.result += count * resultStride;
    rest.greatest += count;
    rest.totals += count;
    rest.queryCount -= count;
    queryCount = count;
    return rest;
  }
};

/// With a lane for each query. `next` is only prefetched, and may be null.
TENSORPORT_DECLARE_FOR_EACH_SET(void attendTogether(const AttentionBlock& block,
                                                    const AttentionBlock* next);)

/// With keys or features in the lanes, for queries that are too few to fill a vector.
TENSORPORT_DECLARE_FOR_EACH_SET(void attendOneByOne(const AttentionBlock& block);)

/// With a lane for each key, and the same bits for a query in any block.
TENSORPORT_DECLARE_FOR_EACH_SET(void attendSteadily(const AttentionBlock& block);)

}  // namespace tensorport::kernels
