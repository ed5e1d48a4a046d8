#include "tensorport/kernels/attention.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "heads.h"
#include "tasks.h"
#include "tensorport/kernels/array.h"
#include "tensorport/kernels/routines.h"
#include "vector/attention_block.h"
#include "vector/matrix.h"

namespace tensorport::kernels {
namespace {

constexpr Four kInOrder = {0, 1, 2, 3};
constexpr int64_t kBlockQueries = AttentionBlock::kMaxQueries;

/// The values of the `zeroes` attribute: which queries get weights of zero, where a softmax gives
/// NaN.
enum Zeroes : uint8_t { kZeroesNone = 0, kZeroesEmpty = 1, kZeroesAll = 2 };

Four sizesOf(const char* name, const Array& array, Element element, Integers axes) {
  requireElement(name, array, element);
  require(array.rank() == kInOrder.size(), "an operand must have a rank of 4");
  const auto has = [&](int64_t axis) { return std::ranges::find(axes, axis) != axes.end(); };
  require(axes.size() == kInOrder.size() && std::ranges::all_of(kInOrder, has),
          "a list of axes must have each of 0 to 3");
  return {array.shape[axes[0]], array.shape[axes[1]], array.shape[axes[2]], array.shape[axes[3]]};
}

/// One that is absent is a zero that repeats.
Heads<float> laterBiasOf(const AttentionCall& call) {
  static constexpr float kZero = 0;
  return call.laterBias ? Heads<float>(*call.laterBias, kInOrder) : Heads<float>(&kZero);
}

/// The valid positions of one entry of the batch, which come first.
int64_t countValid(const std::optional<Array>& valid, int64_t batch, int64_t length) {
  if (!valid) {
    return length;
  }
  const bool* row = valid->as<bool>() + (batch * length);
  return std::find(row, row + length, false) - row;
}

/// What a block keeps of its softmax.
struct Softmaxes {
  std::array<float, kBlockQueries> greatest;
  std::array<float, kBlockQueries> totals;
};

/// Cuts a call into blocks of queries, and many keys into rounds so that tasks stay short. It
/// borrows the call. Threads share it, and only read it.
class AttentionPlan {
 public:
  explicit AttentionPlan(const AttentionCall& call)
      : call_(call),
        queries_(call.queries, call.queryAxes),
        keys_(call.keys, call.keyAxes),
        values_(call.values, call.valueAxes),
        bias_(call.bias, kInOrder),
        visible_(call.visible, kInOrder),
        laterBias_(laterBiasOf(call)),
        blocksPerHead_(divideRoundingUp(queries_.sizes[2], kBlockQueries)) {
    // Much of the time goes to the softmax, and narrower vectors take longer.
    constexpr double kSlowness = 2;
    keysPerRound_ = countWithin(kMostTaskWork / kSlowness, workPerKey(), keys_.sizes[2]);
    if (call.isSteady && keysPerRound_ < keys_.sizes[2]) {
      constexpr int64_t kUnit = AttentionBlock::kSteadyKeys;
      keysPerRound_ = std::max<int64_t>(keysPerRound_ / kUnit, 1) * kUnit;
    }
  }

  [[nodiscard]] int64_t blockCount() const {
    const int64_t headCount = queries_.sizes[1] / headsPerBlock_;
    return call_.result.count() > 0 ? queries_.sizes[0] * headCount * blocksPerHead_ : 0;
  }

  /// Has the lone queries of heads that share keys and values make one block, which fetches those
  /// once, as far as that leaves each thread a few blocks. It changes no bit.
  void joinHeads(int64_t threadCount) {
    constexpr int64_t kMostHeads = 8;
    const int64_t heads = queries_.sizes[1];
    const int64_t leastBlocks = threadCount > 1 && !call_.isSteady ? 2 * threadCount : threadCount;
    int64_t count = queries_.sizes[2] == 1 ? std::min(kMostHeads, blockCount() / leastBlocks) : 1;
    while (count > 1 && !(keys_.shares(count, heads) && values_.shares(count, heads) &&
                          bias_.spans(count, heads) && visible_.spans(count, heads) &&
                          laterBias_.spans(count, heads))) {
      --count;
    }
    headsPerBlock_ = std::max<int64_t>(count, 1);
  }

  /// Only the first block of a thread's share comes with no warning.
  void shareAmong(int64_t threadCount) {
    blocksPerThread_ = divideRoundingUp(blockCount(), threadCount);
  }

  [[nodiscard]] int64_t roundCount() const {
    return std::max<int64_t>(divideRoundingUp(keys_.sizes[2], keysPerRound_), 1);
  }

  /// In one round. A block of a few keys takes as long as one of many more.
  [[nodiscard]] double blockWork() const {
    constexpr int64_t kSpareKeys = 16;
    return workPerKey() * static_cast<double>((keysPerRound_ + kSpareKeys) * headsPerBlock_);
  }

  [[nodiscard]] double slotBytes() const {
    const int64_t rows = queries_.sizes[3] + values_.sizes[3] + AttentionBlock::kSpareRows;
    return static_cast<double>(rows) * kBlockQueries * sizeof(float);
  }

  /// The bytes of `Softmaxes` that last from round to round.
  [[nodiscard]] int64_t keptBytes() const {
    return roundCount() > 1 ? blockCount() * int64_t{sizeof(Softmaxes)} : 0;
  }

  /// `kept` has the softmaxes of all blocks, or is null if there is one round. The block `after`
  /// is likely to be this thread's next.
  void computeBlocks(InstructionSet set, Range blocks, int64_t after, int64_t round,
                     Softmaxes* kept, std::byte* scratch) const {
    Softmaxes own;
    const auto partOf = [&](int64_t index) {
      return partAt(index, round, kept != nullptr ? kept[index] : own, scratch);
    };
    for (int64_t index = blocks.begin; index < blocks.end; ++index) {
      const std::optional<Part> part = partOf(index);
      if (!part) {
        continue;
      }
      if (call_.isSteady) {
        TENSORPORT_FOR_SET(set, attendSteadily)(part->block);
      } else if (takesFew(set, part->block)) {
        TENSORPORT_FOR_SET(set, attendOneByOne)(part->block);
      } else {
        const int64_t following = index + 1 < blocks.end ? index + 1 : after;
        const bool isLast = following == blocks.begin || following >= blockCount();
        const std::optional<Part> next = isLast ? std::nullopt : partOf(following);
        attendMany(set, part->block, next ? &next->block : nullptr);
      }
      if (part->block.isLast && call_.zeroes == kZeroesAll) {
        clearUndefined(part->block, part->values, part->keyCount);
      }
    }
  }

 private:
  /// A block in one round, and the values of all rounds.
  struct Part {
    AttentionBlock block;
    Matrix<float> values;
    int64_t keyCount;
  };

  /// Nothing, if it has no valid query or no keys are left.
  std::optional<Part> partAt(int64_t index, int64_t round, Softmaxes& softmaxes,
                             std::byte* scratch) const {
    const auto [batchCount, headCount, positions, depth] = queries_.sizes;
    const int64_t first = index % blocksPerHead_ * kBlockQueries;
    const int64_t line = index / blocksPerHead_ * headsPerBlock_;
    const int64_t head = line % headCount;
    const int64_t batch = line / headCount;
    const int64_t queryCount = countValid(call_.validQueries, batch, positions) - first;
    const int64_t keyCount = countValid(call_.validKeys, batch, keys_.sizes[2]);
    const int64_t key = round * keysPerRound_;
    if (queryCount <= 0 || (round > 0 && key >= keyCount)) {
      return std::nullopt;
    }
    const int64_t valueDepth = values_.sizes[3];
    const int64_t row = (((batch * positions) + first) * headCount) + head;
    const Matrix<float> values = values_.at(batch, head, headCount);
    const bool isJoined = headsPerBlock_ > 1;
    const auto rowsOf = [&](const auto& operand) {
      const int64_t heads = queries_.sizes[1];
      return isJoined ? operand.acrossHeads(batch, head, heads) : operand.at(batch, head, heads);
    };
    const AttentionBlock block = {
        .queries = rowsOf(queries_).from(first),
        .keys = keys_.at(batch, head, headCount).from(key),
        .values = values.from(key),
        .bias = rowsOf(bias_).from(first, key),
        .visible = rowsOf(visible_).from(first, key),
        .laterBias = rowsOf(laterBias_).from(first, key),
        .result = call_.result.as<float>() + (row * valueDepth),
        .resultStride = (isJoined ? 1 : headCount) * valueDepth,
        .greatest = softmaxes.greatest.data(),
        .totals = softmaxes.totals.data(),
        .queryCount = isJoined ? headsPerBlock_ : std::min(kBlockQueries, queryCount),
        .keyCount = std::min(keysPerRound_, keyCount - key),
        .depth = depth,
        .valueDepth = valueDepth,
        .scale = call_.scale,
        .hiddenScore = call_.hiddenScore,
        .isFirst = round == 0,
        .isLast = key + keysPerRound_ >= keyCount,
        .keepsEmpty = keyCount == 0 || call_.zeroes != kZeroesNone,
        .scratch = reinterpret_cast<float*>(scratch),
        .isExpected = index % blocksPerThread_ != 0,
        .stopsAtLastSeen = call_.stopsAtLastSeen,
    };
    return Part{block, values, keyCount};
  }

  /// A block of a few queries takes as long as one that fills its vectors.
  [[nodiscard]] double workPerKey() const {
    constexpr int64_t kSpareQueries = 8;
    constexpr int64_t kWorkPerScore = 32;
    return static_cast<double>(std::min(queries_.sizes[2], kBlockQueries) + kSpareQueries) *
           static_cast<double>(queries_.sizes[3] + values_.sizes[3] + kWorkPerScore);
  }

  [[nodiscard]] bool takesFew(InstructionSet set, const AttentionBlock& block) const {
    return headsPerBlock_ > 1 || block.queryCount <= (set == InstructionSet::kAvx512 ? 5 : 3);
  }

  /// A class token, or the last of 49 patches, is not worth a wide vector of its own.
  static void attendMany(InstructionSet set, AttentionBlock block, const AttentionBlock* next) {
    constexpr int64_t kWideLanes = 16;
    const int64_t spare = set == InstructionSet::kAvx512 ? block.queryCount % kWideLanes : 0;
    if (spare == 0 || spare > 2) {
      TENSORPORT_FOR_SET(set, attendTogether)(block, next);
      return;
    }
    const AttentionBlock rest = block.splitAt(block.queryCount - spare);
    TENSORPORT_FOR_SET(set, attendTogether)(block, next);
    TENSORPORT_FOR_SET(set, attendOneByOne)(rest);
  }

  /// Gives weights of zero to the queries whose total is NaN. Their sums are then zero, unless a
  /// value is not finite.
  static void clearUndefined(const AttentionBlock& block, const Matrix<float>& values,
                             int64_t keyCount) {
    float* sums = block.scratch;
    bool hasSums = false;
    for (int64_t query = 0; query < block.queryCount; ++query) {
      if (block.totals[query] >= 0) {
        continue;
      }
      if (!hasSums) {
        std::fill_n(sums, block.valueDepth, 0.0F);
        for (int64_t key = 0; key < keyCount; ++key) {
          for (int64_t at = 0; at < block.valueDepth; ++at) {
            sums[at] += 0.0F * values.at(key, at);
          }
        }
        hasSums = true;
      }
      std::copy_n(sums, block.valueDepth, block.result + (query * block.resultStride));
    }
  }

  const AttentionCall& call_;
  Heads<float> queries_;
  Heads<float> keys_;
  Heads<float> values_;
  Heads<float> bias_;
  Heads<bool> visible_;
  Heads<float> laterBias_;
  int64_t blocksPerHead_;
  int64_t headsPerBlock_ = 1;
  int64_t blocksPerThread_ = 1;
  int64_t keysPerRound_;
};

}  // namespace

void check(const AttentionCall& call) {
  const auto [batchCount, headCount, queryCount, depth] =
      sizesOf("queries", call.queries, Element::kFloat32, call.queryAxes);
  const Four keys = sizesOf("keys", call.keys, Element::kFloat32, call.keyAxes);
  const Four values = sizesOf("values", call.values, Element::kFloat32, call.valueAxes);
  const Four bias = sizesOf("bias", call.bias, Element::kFloat32, kInOrder);
  const Four visible = sizesOf("visible", call.visible, Element::kBool, kInOrder);
  const Four later =
      call.laterBias ? sizesOf("laterBias", *call.laterBias, Element::kFloat32, kInOrder) : bias;
  const int64_t keyCount = keys[2];
  require(depth > 0 && keys[3] == depth, "the queries and the keys must have one depth, above 0");
  require(values[2] == keyCount, "there must be a value for each key");
  require(call.zeroes >= kZeroesNone && call.zeroes <= kZeroesAll, "zeroes must be 0, 1 or 2");
  for (const Four& sizes : {keys, values, bias, visible, later}) {
    require(sizes[1] > 0 && headCount % sizes[1] == 0,
            "an operand's heads must divide those of the queries");
  }
  require(keys[0] == batchCount && values[0] == batchCount,
          "the operands must have one batch size");
  for (const Four& sizes : {bias, visible, later}) {
    require(sizes[0] == batchCount || sizes[0] == 1, "the operands must have one batch size");
    require((sizes[2] == 1 || sizes[2] == queryCount) && (sizes[3] == 1 || sizes[3] == keyCount),
            "bias and visible must broadcast to the scores");
  }
  if (call.validQueries) {
    requireArray("validQueries", *call.validQueries, Element::kBool, {}, {batchCount, queryCount});
  }
  if (call.validKeys) {
    requireArray("validKeys", *call.validKeys, Element::kBool, {}, {batchCount, keyCount});
  }
  requireArray("result", call.result, Element::kFloat32, {},
               {batchCount, queryCount, headCount, values[3]});
}

int64_t scratchBytesFor(const AttentionCall& call, int64_t threadCount) {
  const AttentionPlan plan(call);
  return plan.keptBytes() +
         ScratchSlots::bytesFor(plan.slotBytes(), std::min(threadCount, plan.blockCount()));
}

void attention(InstructionSet set, const AttentionCall& call, Threads& threads,
               std::span<std::byte> scratch) {
  AttentionPlan plan(call);
  if (plan.blockCount() == 0) {
    return;
  }
  const double cost = floatRoutinesOf(set).matrices.cost;
  const double work = plan.blockWork() * cost * static_cast<double>(plan.blockCount());
  const int64_t threadCount = std::min(threads.countFor(work), plan.blockCount());
  plan.joinHeads(threadCount);
  plan.shareAmong(threadCount);
  const int64_t blockCount = plan.blockCount();
  const double blockWork = plan.blockWork() * cost;
  auto* kept = plan.keptBytes() > 0 ? reinterpret_cast<Softmaxes*>(scratch.data()) : nullptr;
  const ScratchSlots slots(scratch.subspan(plan.keptBytes()),
                           static_cast<int64_t>(plan.slotBytes()), threadCount);
  for (int64_t round = 0; round < plan.roundCount(); ++round) {
    forEachRange(threads, threadCount, blockCount, blockWork, [&](Range blocks, int64_t next) {
      slots.lend(
          [&](std::byte* slot) { plan.computeBlocks(set, blocks, next, round, kept, slot); });
    });
  }
}

}  // namespace tensorport::kernels
