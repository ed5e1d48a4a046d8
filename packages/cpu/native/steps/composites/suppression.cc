#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>

#include "elements/tasks.h"
#include "steps/composites/operands.h"
#include "steps/composites/rank.h"
#include "vector/overlaps.h"

namespace tensorport::cpu {
namespace {

/// About a millisecond. A class that needs more goes on in the next round.
constexpr int64_t kRoundCost = int64_t{1} << 24;
constexpr int64_t kScoresAtOnce = 1 << 12;
constexpr int64_t kHeapCost = 64 * kScalarCost;
constexpr int64_t kComparisonCost = 8;

enum SuppressionOperand : uint8_t { kBoxes, kScores, kLimit, kOverlap, kFloor };

/// A NaN among the numbers reaches the area.
Edges<float> edgesOf(const float* box, bool isCentered) {
  const auto spanOf = [&](float a, float b) {
    if (isCentered) {
      return std::pair{a - b / 2, a + b / 2};
    }
    return a < b ? std::pair{a, b} : std::pair{b, a};
  };
  const auto [top, bottom] = spanOf(box[0], box[2]);
  const auto [left, right] = spanOf(box[1], box[3]);
  return {top, bottom, left, right, std::max(bottom - top, 0.0F) * std::max(right - left, 0.0F)};
}

/// How far one class of one image has come. Only one task at a time touches it.
struct Progress {
  int64_t scanned;
  /// Its ranks start with a heap of those that wait, and end with those that are kept, the best
  /// last.
  int64_t waiting;
  int64_t kept;
  int64_t firstRow;
};

/// One run.
class Suppression {
 public:
  Suppression(const Values& values, Carver& carver)
      : shape_(around(values.operand(kScores), 1)),
        lists_(shape_.outer * shape_.length),
        room_(lists_ > 0 ? std::min(values.result().shape[0] / lists_, shape_.inner) : 0),
        progress_(carver.take<Progress>(room_ > 0 ? lists_ : 0)),
        ranks_(carver.take<Rank>(lists_ * shape_.inner)),
        edges_(carver.take<float>(lists_ * room_ * 5)) {}

  void run(const Call& call, bool isCentered, decltype(&baseline::overlapsAny) overlaps) {
    limit_ = std::min(*call.operand(kLimit).as<int64_t>(), room_);
    int64_t total = 0;
    if (limit_ > 0) {
      std::fill_n(progress_, lists_, Progress{});
      while (runRound(call, isCentered, overlaps)) {
      }
      for (int64_t list = 0; list < lists_; ++list) {
        progress_[list].firstRow = std::exchange(total, total + progress_[list].kept);
      }
      inParallel(call.threads, lists_, (total / lists_ + 1) * 4 * kScalarCost,
                 [&](int64_t first, int64_t end) { writeRows(call.result(), first, end); });
    }
    int64_t* spare = call.result().as<int64_t>() + 3 * total;
    inParallel(call.threads, call.result().count() - 3 * total, costOfMoving(sizeof(int64_t)),
               [&](int64_t first, int64_t end) { std::fill(spare + first, spare + end, 0); });
    *call.result(1).as<int64_t>() = total;
  }

 private:
  /// Returns whether any class has work left.
  bool runRound(const Call& call, bool isCentered,
                decltype(&baseline::overlapsAny) overlaps) const {
    std::atomic<bool> goesOn = false;
    const int64_t cost = std::min(shape_.inner * 16 * kScalarCost, kRoundCost);
    inParallel(call.threads, lists_, cost, [&](int64_t list, int64_t end) {
      for (int64_t budget = kRoundCost; list < end; ++list) {
        const Progress& progress = progress_[list];
        while (budget > 0 && progress.scanned < shape_.inner) {
          budget -= scan(call, list);
        }
        while (budget > 0 && progress.waiting > 0 && progress.kept < limit_) {
          budget -= judgeBest(call, list, isCentered, overlaps);
        }
        if (budget <= 0) {
          goesOn = true;
        }
      }
    });
    return goesOn;
  }

  /// Has some more boxes wait, if they score enough. Returns its cost.
  [[nodiscard]] int64_t scan(const Call& call, int64_t list) const {
    Progress& progress = progress_[list];
    const float* scores = call.operand(kScores).as<float>() + list * shape_.inner;
    const bool takesAll = call.operands.size() <= kFloor;
    const float floor = takesAll ? 0 : *call.operand(kFloor).as<float>();
    Rank* heap = ranks_ + list * shape_.inner;
    const int64_t end = std::min(progress.scanned + kScoresAtOnce, shape_.inner);
    const int64_t first = std::exchange(progress.scanned, end);
    int64_t waiting = progress.waiting;
    for (int64_t at = first; at < end; ++at) {
      if (takesAll || floor < scores[at]) {
        heap[waiting++] = rankOf(scores[at], at, true);
        std::push_heap(heap, heap + waiting, std::greater());
      }
    }
    const int64_t added = waiting - std::exchange(progress.waiting, waiting);
    return (end - first) * kScalarCost + added * kHeapCost / 4;
  }

  /// Keeps or drops the best box that waits. Returns its cost.
  int64_t judgeBest(const Call& call, int64_t list, bool isCentered,
                    decltype(&baseline::overlapsAny) overlaps) const {
    Progress& progress = progress_[list];
    Rank* ranks = ranks_ + list * shape_.inner;
    std::pop_heap(ranks, ranks + progress.waiting, std::greater());
    const Rank best = ranks[--progress.waiting];
    const int64_t index = list / shape_.length * shape_.inner + positionIn(best);
    const Edges<float> box = edgesOf(call.operand(kBoxes).as<float>() + 4 * index, isCentered);
    float* own = edges_ + list * room_ * 5;
    const Edges<float*> kept{own, own + room_, own + 2 * room_, own + 3 * room_, own + 4 * room_};
    if (!overlaps(box, kept, progress.kept, *call.operand(kOverlap).as<float>())) {
      const int64_t at = progress.kept++;
      kept.top[at] = box.top;
      kept.bottom[at] = box.bottom;
      kept.left[at] = box.left;
      kept.right[at] = box.right;
      kept.area[at] = box.area;
      ranks[shape_.inner - 1 - at] = best;
    }
    return kHeapCost + progress.kept * kComparisonCost;
  }

  void writeRows(const View& rows, int64_t list, int64_t end) const {
    for (; list < end; ++list) {
      int64_t* row = rows.as<int64_t>() + 3 * progress_[list].firstRow;
      for (int64_t at = 0; at < progress_[list].kept; ++at, row += 3) {
        row[0] = list / shape_.length;
        row[1] = list % shape_.length;
        row[2] = positionIn(ranks_[(list + 1) * shape_.inner - 1 - at]);
      }
    }
  }

  /// Images, classes and boxes.
  Around shape_;
  int64_t lists_;
  /// The most rows that one list can have.
  int64_t room_;
  int64_t limit_ = 0;
  Progress* progress_;
  Rank* ranks_;
  float* edges_;
};

class NonMaxSuppression final : public Step {
 public:
  explicit NonMaxSuppression(const Definition& definition)
      : isCentered_(definition.attributes["centered"].boolean()),
        overlaps_(TENSORPORT_FOR_SET(definition.instructionSet, overlapsAny)) {
    definition.requireCounts(definition.operands.size() > kFloor ? kFloor + 1 : kFloor, 2);
  }

  void plan(Planning& planning) const override {
    const Dims& shape = planning.operand(kScores).shape;
    require(shape.size() == 3, "its scores must be [batch, class, box]");
    require(shape[2] <= kMostRanked, "it takes 2^32 boxes at most");
    takeDense(planning, kBoxes, DType::kFloat32, {shape[0], shape[2], 4});
    takeDense(planning, kScores, DType::kFloat32, shape);
    for (size_t at = kLimit; at < planning.operands.size(); ++at) {
      takeDense(planning, at, at == kLimit ? DType::kInt64 : DType::kFloat32, {});
    }
    planning.requireResult(0, DType::kInt64, {around(planning.result(), 0).length, 3});
    planning.requireResult(1, DType::kInt64, {});
    Carver carver;
    const Suppression layout(planning, carver);
    planning.reserveScratch(carver.byteLength());
    // At worst each box meets every other, and only what may hold the event loop must allow for
    // that.
    const double worst = std::min(workOf(productOf(shape), shape[2]), kMostInlineWork);
    planning.stateWork(workOf(productOf(shape), 16 * kScalarCost) + worst);
  }

  void run(const Call& call) const override {
    Carver carver(call.scratch.data());
    Suppression(call, carver).run(call, isCentered_, overlaps_);
  }

 private:
  bool isCentered_;
  decltype(&baseline::overlapsAny) overlaps_;
};

const Registration kNonMaxSuppression("nonMaxSuppression", makeStep<NonMaxSuppression>);

}  // namespace
}  // namespace tensorport::cpu
