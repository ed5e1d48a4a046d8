#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <new>
#include <vector>

#include "call.h"
#include "calls.h"
#include "parallel.h"
#include "routines.h"
#include "xla/ffi/api/ffi.h"

namespace tensorport::kernels {
namespace {

using Four = std::array<int64_t, 4>;

constexpr Four kInOrder = {0, 1, 2, 3};

/// An operand by batch, head, position and feature, whatever order its axes are stored in. An axis
/// of one element repeats.
template <typename T>
struct Heads {
  const T* data;
  Four sizes;
  Four strides;

  template <typename Buffer, typename Axes>
  Heads(const Buffer& buffer, const Axes& axes) : data(buffer.typed_data()), sizes(), strides() {
    require(buffer.dimensions().size() == sizes.size(), "an operand must have a rank of 4");
    require(std::ranges::is_permutation(axes, kInOrder), "a list of axes must have each of 0 to 3");
    Four pitches = {};
    int64_t pitch = 1;
    for (size_t axis = pitches.size(); axis-- > 0; pitch *= buffer.dimensions()[axis]) {
      pitches[axis] = buffer.dimensions()[axis] == 1 ? 0 : pitch;
    }
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      sizes[axis] = buffer.dimensions()[axes[axis]];
      strides[axis] = pitches[axes[axis]];
    }
  }

  /// With fewer heads than the queries have, each serves a group of them.
  [[nodiscard]] Matrix<T> at(int64_t batch, int64_t head, int64_t headCount,
                             int64_t position) const {
    const int64_t own = head / (headCount / sizes[1]);
    return {data + (batch * strides[0]) + (own * strides[1]) + (position * strides[2]), strides[2],
            strides[3]};
  }
};

/// The valid positions of one entry of the batch, which come first.
int64_t countValid(const BoolBuffer& valid, int64_t batch) {
  const int64_t length = valid.dimensions()[1];
  const bool* row = valid.typed_data() + (batch * length);
  return std::find(row, row + length, false) - row;
}

/// This thread's scratch, which lasts until its next call.
float* scratchFor(int64_t floatCount) {
  struct alignas(64) Line {
    std::array<float, 16> floats;
  };
  thread_local std::vector<Line> lines;
  lines.resize(std::max<size_t>(lines.size(), divideRoundingUp(floatCount, 16)));
  return lines.front().floats.data();
}

class AttentionPlan {
 public:
  explicit AttentionPlan(AttentionCall& call)
      : call_(call),
        queries_(call.queries, call.queryAxes),
        keys_(call.keys, call.keyAxes),
        values_(call.values, call.valueAxes),
        bias_(call.bias, kInOrder),
        visible_(call.visible, kInOrder) {
    check();
  }

  [[nodiscard]] std::vector<AttentionBlock> blocks() const {
    const auto [batchCount, headCount, positions, depth] = queries_.sizes;
    const int64_t valueDepth = values_.sizes[3];
    std::vector<AttentionBlock> blocks;
    for (int64_t batch = 0; batch < batchCount; ++batch) {
      const int64_t queryCount = countValid(call_.validQueries, batch);
      const int64_t keyCount = countValid(call_.validKeys, batch);
      for (int64_t head = 0; head < headCount; ++head) {
        for (int64_t first = 0; first < queryCount; first += AttentionBlock::kMaxQueries) {
          const int64_t row = (((batch * positions) + first) * headCount) + head;
          blocks.push_back({
              .queries = queries_.at(batch, head, headCount, first),
              .keys = keys_.at(batch, head, headCount, 0),
              .values = values_.at(batch, head, headCount, 0),
              .bias = bias_.at(batch, head, headCount, first),
              .visible = visible_.at(batch, head, headCount, first),
              .result = call_.result->typed_data() + (row * valueDepth),
              .resultStride = headCount * valueDepth,
              .queryCount = std::min(AttentionBlock::kMaxQueries, queryCount - first),
              .keyCount = keyCount,
              .depth = depth,
              .valueDepth = valueDepth,
              .scale = call_.scale,
              .hiddenScore = call_.hiddenScore,
              .zeroes = static_cast<Zeroes>(call_.zeroes),
              .scratch = nullptr,
          });
        }
      }
    }
    return blocks;
  }

 private:
  void check() const {
    const auto [batchCount, headCount, queryCount, depth] = queries_.sizes;
    const int64_t keyCount = keys_.sizes[2];
    require(depth > 0 && keys_.sizes[3] == depth,
            "the queries and the keys must have one depth, above 0");
    require(values_.sizes[2] == keyCount, "there must be a value for each key");
    require(call_.zeroes >= 0 && call_.zeroes <= 2, "zeroes must be 0, 1 or 2");
    for (const Four& sizes : {keys_.sizes, values_.sizes, bias_.sizes, visible_.sizes}) {
      require(sizes[0] == batchCount, "the operands must have one batch size");
      require(sizes[1] > 0 && headCount % sizes[1] == 0,
              "an operand's heads must divide those of the queries");
    }
    for (const Four& sizes : {bias_.sizes, visible_.sizes}) {
      require((sizes[2] == 1 || sizes[2] == queryCount) && (sizes[3] == 1 || sizes[3] == keyCount),
              "bias and visible must broadcast to the scores");
    }
    requireShape("validQueries", call_.validQueries, {batchCount, queryCount});
    requireShape("validKeys", call_.validKeys, {batchCount, keyCount});
    requireShape("result", *call_.result, {batchCount, queryCount, headCount, values_.sizes[3]});
  }

  AttentionCall& call_;
  Heads<float> queries_;
  Heads<float> keys_;
  Heads<float> values_;
  Heads<float> bias_;
  Heads<bool> visible_;
};

}  // namespace

void callAttention(void (*attend)(const AttentionBlock&), AttentionCall call,
                   xla::ffi::ThreadPool& pool) {
  // A block of a few queries takes as long as one that fills its vectors.
  constexpr int64_t kSpareQueries = 16;
  const std::vector<AttentionBlock> blocks = AttentionPlan(call).blocks();
  double work = 0;
  for (const AttentionBlock& block : blocks) {
    work +=
        static_cast<double>((block.queryCount + kSpareQueries) * (block.keyCount + kSpareQueries)) *
        static_cast<double>(block.depth + block.valueDepth);
  }
  std::atomic<bool> lacksMemory = false;
  parallelFor(pool, usefulThreadCount(pool, work), std::ssize(blocks),
              [&](int64_t task, int64_t /*next*/) {
                try {
                  AttentionBlock block = blocks[task];
                  block.scratch =
                      scratchFor(AttentionBlock::kMaxQueries * (block.depth + block.valueDepth));
                  attend(block);
                } catch (const std::bad_alloc&) {
                  lacksMemory = true;
                }
              });
  if (lacksMemory) {
    throw std::bad_alloc();
  }
}

}  // namespace tensorport::kernels
