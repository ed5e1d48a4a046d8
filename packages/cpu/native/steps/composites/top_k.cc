#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>

#include "elements/blocks.h"
#include "elements/tasks.h"
#include "steps/composites/operands.h"
#include "steps/composites/rank.h"
#include "vector/threshold.h"

namespace tensorport::cpu {
namespace {

/// The most elements of a row that one task selects from, and the most that it merges.
constexpr int64_t kSelectedSpan = 1 << 15;

constexpr int64_t kLongestSortedList = 16;

/// Writes `count` elements of the merger of two sorted lists, from its element `first` on.
void mergePart(std::span<const Rank> a, std::span<const Rank> b, int64_t first, int64_t count,
               Rank* merged) {
  int64_t fromA = std::max<int64_t>(first - std::ssize(b), 0);
  for (int64_t most = std::min<int64_t>(first, std::ssize(a)); fromA < most;) {
    const int64_t middle = (fromA + most) / 2;
    if (a[middle] < b[first - middle - 1]) {
      fromA = middle + 1;
    } else {
      most = middle;
    }
  }
  for (int64_t at = first; at < first + count; ++at) {
    const int64_t fromB = at - fromA;
    const bool takesA = fromB == std::ssize(b) || (fromA < std::ssize(a) && a[fromA] < b[fromB]);
    merged[at] = takesA ? a[fromA++] : b[fromB];
  }
}

/// One run. Each span of a row gets a sorted list of its best, and lists merge in pairs until one
/// is left.
class Selection {
 public:
  Selection(const Values& values, int64_t axis, Carver& carver)
      : shape_(around(values.operand(0), axis)),
        k_(around(values.result(), axis).length),
        rows_(shape_.outer * shape_.inner),
        spans_(divideRoundingUp(shape_.length, kSelectedSpan)),
        room_(std::min({shape_.length, kSelectedSpan, 2 * k_ + 32})),
        lists_(carver.take<Rank>(rows_ * spans_ * room_)),
        spare_(carver.take<Rank>(spans_ > 1 ? rows_ * spans_ * room_ : 0)) {}

  [[nodiscard]] int64_t costPerElement() const {
    return (room_ * 8 > shape_.length ? 32 : 3) * kScalarCost;
  }

  void run(const Call& call, bool isDescending, kernels::InstructionSet set) {
    skip_ = TENSORPORT_FOR_SET(set, skipAtMost);
    const int64_t cost = std::min(shape_.length, kSelectedSpan) * costPerElement();
    inParallel(call.threads, rows_ * spans_, cost, [&](int64_t index, int64_t end) {
      for (; index < end; ++index) {
        select(call, index, isDescending);
      }
    });
    for (int64_t span = kSelectedSpan; span < shape_.length; span *= 2) {
      mergePairs(call, span);
    }
    inParallel(call.threads, rows_ * k_, 4 * kScalarCost,
               [&](int64_t first, int64_t end) { write(call, first, end); });
  }

 private:
  [[nodiscard]] int64_t startOf(int64_t row, int64_t length) const {
    return row / shape_.inner * length * shape_.inner + row % shape_.inner;
  }

  /// Once it has `k_` elements in hand, it takes only those that may beat the last of them.
  void select(const Call& call, int64_t index, bool isDescending) const {
    const float* x = call.operand(0).as<float>() + startOf(index / spans_, shape_.length);
    const int64_t first = index % spans_ * kSelectedSpan;
    const int64_t end = std::min(first + kSelectedSpan, shape_.length);
    const int64_t stride = shape_.inner;
    const float sign = isDescending ? 1 : -1;
    Rank* list = lists_ + index * room_;
    float bar = std::numeric_limits<float>::quiet_NaN();
    int64_t count = 0;
    for (int64_t at = first; at < end; ++at) {
      if (stride == 1 && x[at] * sign <= bar) {
        at = skip_(x, at, end, sign, bar);
      }
      if (x[at * stride] * sign <= bar) {
        continue;
      }
      count = offer(list, count, rankOf(x[at * stride], at, isDescending));
      if (count == k_ && (k_ <= kLongestSortedList || at >= first + k_)) {
        bar = x[positionIn(list[k_ - 1]) * stride] * sign;
      }
    }
    if (k_ > kLongestSortedList) {
      std::nth_element(list, list + std::min(count, k_) - 1, list + count);
      std::sort(list, list + std::min(count, k_));
    }
  }

  /// A short list stays in order. A long one fills its room, and then keeps the best `k_`, the
  /// worst of them last. Returns its new length.
  int64_t offer(Rank* list, int64_t count, Rank rank) const {
    if (k_ <= kLongestSortedList) {
      int64_t at = count;
      for (; at > 0 && rank < list[at - 1]; --at) {
        if (at < k_) {
          list[at] = list[at - 1];
        }
      }
      if (at < k_) {
        list[at] = rank;
      }
      return std::min(count + 1, k_);
    }
    list[count++] = rank;
    if (count < room_ || count <= k_) {
      return count;
    }
    std::nth_element(list, list + k_ - 1, list + count);
    return k_;
  }

  /// The list of the `span` elements from `start` on, which lies where that of its first part did.
  [[nodiscard]] std::span<Rank> listOf(Rank* all, int64_t row, int64_t start, int64_t span) const {
    if (start >= shape_.length) {
      return {};
    }
    const int64_t length = std::min({k_, span, shape_.length - start});
    return {all + (row * spans_ + start / kSelectedSpan) * room_, static_cast<size_t>(length)};
  }

  void mergePairs(const Call& call, int64_t span) {
    const int64_t pairs = divideRoundingUp(shape_.length, 2 * span);
    const int64_t parts = divideRoundingUp(std::min(k_, 2 * span), kSelectedSpan);
    const int64_t cost = std::min(k_, kSelectedSpan) * 8 * kScalarCost;
    inParallel(call.threads, rows_ * pairs * parts, cost, [&](int64_t index, int64_t end) {
      for (; index < end; ++index) {
        const int64_t row = index / parts / pairs;
        const int64_t start = index / parts % pairs * 2 * span;
        const int64_t first = index % parts * kSelectedSpan;
        const std::span<Rank> merged = listOf(spare_, row, start, 2 * span);
        if (first < std::ssize(merged)) {
          mergePart(listOf(lists_, row, start, span), listOf(lists_, row, start + span, span),
                    first, std::min<int64_t>(kSelectedSpan, std::ssize(merged) - first),
                    merged.data());
        }
      }
    });
    std::swap(lists_, spare_);
  }

  void write(const Call& call, int64_t first, int64_t end) const {
    for (int64_t row = first / k_; row * k_ < end; ++row) {
      const float* x = call.operand(0).as<float>() + startOf(row, shape_.length);
      const int64_t start = startOf(row, k_);
      const int64_t stop = std::min(end - row * k_, k_);
      for (int64_t at = std::max<int64_t>(first - row * k_, 0); at < stop; ++at) {
        const int64_t position = positionIn(lists_[row * spans_ * room_ + at]);
        call.result(0).as<float>()[start + at * shape_.inner] = x[position * shape_.inner];
        call.result(1).as<int64_t>()[start + at * shape_.inner] = position;
      }
    }
  }

  Around shape_;
  int64_t k_;
  int64_t rows_;
  int64_t spans_;
  int64_t room_;
  Rank* lists_;
  Rank* spare_;
  decltype(&baseline::skipAtMost) skip_ = nullptr;
};

class TopK final : public Step {
 public:
  explicit TopK(const Definition& definition)
      : axis_(definition.attributes["axis"].integer()),
        isDescending_(definition.attributes["largest"].boolean()),
        set_(definition.instructionSet) {
    definition.requireCounts(1, 2);
  }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    takeDense(planning, 0, DType::kFloat32, x.shape);
    const int64_t length = around(x, axis_).length;
    Dims shape = x.shape;
    shape[axis_] = around(planning.result(), axis_).length;
    require(shape[axis_] <= length, "it cannot pick more elements than there are");
    require(length <= kMostRanked, "its axis can have 2^32 elements at most");
    planning.requireResult(0, x.dtype, shape);
    planning.requireResult(1, DType::kInt64, shape);
    Carver carver;
    planning.stateWork(workOf(x.count(), Selection(planning, axis_, carver).costPerElement()));
    planning.reserveScratch(carver.byteLength());
  }

  void run(const Call& call) const override {
    Carver carver(call.scratch.data());
    Selection(call, axis_, carver).run(call, isDescending_, set_);
  }

 private:
  int64_t axis_;
  bool isDescending_;
  kernels::InstructionSet set_;
};

const Registration kTopK("topK", makeStep<TopK>);

}  // namespace
}  // namespace tensorport::cpu
