// Codes whose scale is found in each run, and the sums of their rows.

#include <algorithm>
#include <cstdint>
#include <span>

#include "elements/blocks.h"
#include "elements/tasks.h"
#include "steps/composites/operands.h"
#include "vector/dynamic_codes.h"

namespace tensorport::cpu {
namespace {

class DynamicQuantization final : public Step {
 public:
  explicit DynamicQuantization(const Definition& definition)
      : findExtremes_(TENSORPORT_FOR_SET(definition.instructionSet, findExtremes)),
        writeCodes_(TENSORPORT_FOR_SET(definition.instructionSet, writeCodes)) {
    definition.requireCounts(1, 3);
  }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    takeDense(planning, 0, DType::kFloat32, x.shape);
    planning.requireResult(0, DType::kUint8, x.shape);
    planning.requireResult(1, DType::kFloat32, {});
    planning.requireResult(2, DType::kInt32, {});
    planning.reserveScratch(divideRoundingUp(x.count(), kPiece) * int64_t{sizeof(CodeRange)});
    planning.stateWork(workOf(x.count(), kCost));
  }

  void run(const Call& call) const override {
    const float* x = call.operand(0).as<float>();
    const int64_t count = call.operand(0).count();
    const std::span pieces(reinterpret_cast<CodeRange*>(call.scratch.data()),
                           divideRoundingUp(count, kPiece));
    // Both passes share the pieces out alike, so that a thread finds its own in its cache.
    const auto forEachPiece = [&](const auto& body) {
      call.threads.parallelFor(call.threads.countFor(workOf(count, kCost)), std::ssize(pieces),
                               [&](int64_t piece, int64_t /*next*/) {
                                 const int64_t first = piece * kPiece;
                                 body(pieces[piece], first, std::min(kPiece, count - first));
                               });
    };
    forEachPiece([&](CodeRange& own, int64_t first, int64_t length) {
      own = findExtremes_(x + first, length);
    });
    CodeRange all;
    for (const CodeRange& own : pieces) all.include(own);
    const float scale = all.scale();
    const uint8_t zero = all.zero();
    *call.result(1).as<float>() = scale;
    *call.result(2).as<int32_t>() = zero;
    forEachPiece([&](CodeRange& /*own*/, int64_t first, int64_t length) {
      writeCodes_(x + first, length, scale, zero, call.result().as<uint8_t>() + first);
    });
  }

 private:
  static constexpr int64_t kPiece = 1 << 14;
  static constexpr int64_t kCost = 3;

  decltype(&baseline::findExtremes) findExtremes_;
  decltype(&baseline::writeCodes) writeCodes_;
};

class CodeTotals final : public Step {
 public:
  explicit CodeTotals(const Definition& definition)
      : totalCodes_(TENSORPORT_FOR_SET(definition.instructionSet, totalCodes)) {
    definition.requireCounts(2, 1);
  }

  void plan(Planning& planning) const override {
    const View& codes = planning.operand(0);
    require(codes.rank() > 0, "the codes must have an axis");
    takeDense(planning, 0, DType::kUint8, codes.shape);
    takeDense(planning, 1, DType::kInt32, {});
    planning.requireResult(0, DType::kInt32, Dims({codes.shape.data(), codes.rank() - 1}));
    planning.stateWork(workOf(planning.result().count(), costOf(codes.shape.back())));
  }

  void run(const Call& call) const override {
    const uint8_t* codes = call.operand(0).as<uint8_t>();
    const int64_t length = call.operand(0).shape.back();
    const uint32_t start = 0U - (*call.operand(1).as<uint32_t>() * static_cast<uint32_t>(length));
    const int64_t rowCount = call.result().count();
    auto* totals = call.result().as<uint32_t>();
    if (length <= kLongestRow) {
      inParallel(call.threads, rowCount, costOf(length), [&](int64_t row, int64_t end) {
        totalCodes_(codes + (row * length), end - row, length, start, totals + row);
      });
      return;
    }
    // Each round adds a part of every row to the totals so far, so that tasks stay short.
    for (int64_t first = 0; first < length; first += kLongestRow) {
      call.threads.parallelFor(call.threads.count(), rowCount, [&](int64_t row, int64_t /*next*/) {
        totalCodes_(codes + (row * length) + first, 1, std::min(kLongestRow, length - first),
                    first == 0 ? start : totals[row], totals + row);
      });
    }
  }

 private:
  static constexpr int64_t kLongestRow = 1 << 20;

  static int64_t costOf(int64_t length) { return (2 * kScalarCost) + costOfMoving(length); }

  decltype(&baseline::totalCodes) totalCodes_;
};

const Registration kDynamicQuantization("dynamicQuantization", makeStep<DynamicQuantization>);
const Registration kCodeTotals("codeTotals", makeStep<CodeTotals>);

}  // namespace
}  // namespace tensorport::cpu
