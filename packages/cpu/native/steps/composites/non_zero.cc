#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

#include "elements/blocks.h"
#include "elements/tasks.h"
#include "steps/composites/operands.h"

namespace tensorport::cpu {
namespace {

constexpr int64_t kMarksPerChunk = 1 << 14;
constexpr int64_t kMarksPerWord = sizeof(uint64_t);

/// Up to eight bools, which are 0 or 1 each.
uint64_t wordOfMarks(const uint8_t* marks, int64_t first, int64_t end) {
  uint64_t word = 0;
  if (end - first >= kMarksPerWord) {
    std::memcpy(&word, marks + first, kMarksPerWord);
  } else {
    std::memcpy(&word, marks + first, end - first);
  }
  return word;
}

int64_t countMarks(const uint8_t* marks, int64_t first, int64_t end) {
  // The product's highest byte is the sum of all eight.
  constexpr uint64_t kOnes = 0x0101010101010101;
  uint64_t count = 0;
  for (; first < end; first += kMarksPerWord) {
    count += wordOfMarks(marks, first, end) * kOnes >> 56U;
  }
  return static_cast<int64_t>(count);
}

/// Writes the coordinates of the marks from `first` to `end`, into the columns from `column` on.
void listMarks(const View& x, int64_t first, int64_t end, const View& result, int64_t column) {
  const auto* marks = x.as<uint8_t>();
  const size_t last = x.rank() - 1;
  std::array<int64_t, kMaxRank> coordinates{};
  int64_t previous = 0;
  for (; first < end; first += kMarksPerWord) {
    const int64_t stop = wordOfMarks(marks, first, end) == 0 ? first : first + kMarksPerWord;
    for (int64_t at = first; at < std::min(stop, end); ++at) {
      if (marks[at] == 0 || column == result.shape[1]) {
        continue;
      }
      coordinates[last] += at - std::exchange(previous, at);
      for (size_t axis = last; axis > 0 && coordinates[axis] >= x.shape[axis]; --axis) {
        coordinates[axis - 1] += coordinates[axis] / x.shape[axis];
        coordinates[axis] %= x.shape[axis];
      }
      for (size_t axis = 0; axis <= last; ++axis) {
        result.as<int64_t>()[axis * result.shape[1] + column] = coordinates[axis];
      }
      ++column;
    }
  }
}

class NonZero final : public Step {
 public:
  explicit NonZero(const Definition& definition) { definition.requireCounts(1, 1); }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    require(x.rank() > 0, "it needs an axis");
    takeDense(planning, 0, DType::kBool, x.shape);
    const int64_t total = around(planning.result(), 1).length;
    planning.requireResult(0, DType::kInt64, {static_cast<int64_t>(x.rank()), total});
    planning.reserveScratch(divideRoundingUp(x.count(), kMarksPerChunk) * int64_t{sizeof(int64_t)});
  }

  void run(const Call& call) const override {
    const View& x = call.operand(0);
    const int64_t chunks = divideRoundingUp(x.count(), kMarksPerChunk);
    auto* columns = reinterpret_cast<int64_t*>(call.scratch.data());
    const auto forEachChunk = [&](int64_t cost, const auto& body) {
      inParallel(call.threads, chunks, kMarksPerChunk * cost, [&](int64_t chunk, int64_t end) {
        for (; chunk < end; ++chunk) {
          body(chunk, chunk * kMarksPerChunk, std::min((chunk + 1) * kMarksPerChunk, x.count()));
        }
      });
    };
    forEachChunk(2, [&](int64_t chunk, int64_t first, int64_t end) {
      columns[chunk] = countMarks(x.as<uint8_t>(), first, end);
    });
    int64_t total = 0;
    for (int64_t chunk = 0; chunk < chunks; ++chunk) {
      total += std::exchange(columns[chunk], total);
    }
    require(total == call.result().shape[1], "its result must have a column for each true element");
    forEachChunk(2 * kScalarCost, [&](int64_t chunk, int64_t first, int64_t end) {
      listMarks(x, first, end, call.result(), columns[chunk]);
    });
  }
};

const Registration kNonZero("nonZero", makeStep<NonZero>);

}  // namespace
}  // namespace tensorport::cpu
