#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "elements/blocks.h"
#include "elements/plain.h"
#include "elements/tasks.h"
#include "steps/step.h"

namespace tensorport::cpu {
namespace {

/// Below this length, comparing is quicker than counting digits.
constexpr int64_t kShortestCountedRow = 128;

/// How much of a row one task takes.
constexpr int64_t kSortedChunk = 1 << 15;

constexpr unsigned kDigitBits = 8;
constexpr uint64_t kDigitMask = (1U << kDigitBits) - 1;

constexpr int64_t kPassCost = 2 * kScalarCost;

/// Pairs are in order if their keys are, and then their positions.
struct Ranked {
  uint64_t key;
  int64_t position;

  bool operator<(const Ranked& other) const {
    return key < other.key || (key == other.key && position < other.position);
  }
};

using DigitCounts = std::array<int64_t, kDigitMask + 1>;

/// An unsigned number in the order of the int32 or int64 at `index`.
uint64_t keyAt(const View& keys, int64_t index) {
  if (keys.dtype == DType::kInt32) return elementAt<uint32_t>(keys.data, index) ^ (1U << 31U);
  return elementAt<uint64_t>(keys.data, index) ^ (uint64_t{1} << 63U);
}

void sortByComparing(const Call& call, int64_t length) {
  const int64_t cost = length * 16 * kScalarCost;
  inParallel(call.threads, call.result().count() / length, cost, [&](int64_t row, int64_t end) {
    std::array<Ranked, kShortestCountedRow> pairs;
    for (; row < end; ++row) {
      for (int64_t at = 0; at < length; ++at) {
        pairs[at] = {keyAt(call.operand(0), row * length + at), at};
      }
      std::sort(pairs.begin(), pairs.begin() + length);
      int64_t* order = call.result().as<int64_t>() + row * length;
      for (int64_t at = 0; at < length; ++at) order[at] = pairs[at].position;
    }
  });
}

/// One run's stable sort by one digit after another, from the lowest, in the call's scratch. Every
/// pass goes through chunks of rows, so that no task is long.
class RadixSort {
 public:
  static int64_t scratchFor(int64_t count, int64_t length) {
    const int64_t chunks = count / length * divideRoundingUp(length, kSortedChunk);
    return 2 * count * int64_t{sizeof(Ranked)} + chunks * int64_t{sizeof(DigitCounts)};
  }

  RadixSort(const Call& call, int64_t length)
      : call_(call),
        length_(length),
        rows_(call.result().count() / length),
        chunksPerRow_(divideRoundingUp(length, kSortedChunk)),
        pairs_(reinterpret_cast<Ranked*>(call.scratch.data())),
        spare_(pairs_ + rows_ * length),
        counts_(reinterpret_cast<DigitCounts*>(spare_ + rows_ * length)) {}

  void run() {
    const uint64_t varying = pairUp();
    for (unsigned shift = 0; shift < 64; shift += kDigitBits) {
      if ((varying >> shift & kDigitMask) != 0) sortByDigit(shift);
    }
    forEachChunk([&](int64_t, int64_t first, int64_t end) {
      for (int64_t at = first; at < end; ++at)
        call_.result().as<int64_t>()[at] = pairs_[at].position;
    });
  }

 private:
  /// Calls `body(chunk, first, end)` with the flat positions of each chunk.
  template <typename Body>
  void forEachChunk(const Body& body) const {
    const int64_t cost = std::min(length_, kSortedChunk) * kPassCost;
    inParallel(call_.threads, rows_ * chunksPerRow_, cost, [&](int64_t chunk, int64_t end) {
      for (; chunk < end; ++chunk) {
        const int64_t row = chunk / chunksPerRow_ * length_;
        const int64_t start = chunk % chunksPerRow_ * kSortedChunk;
        body(chunk, row + start, row + std::min(start + kSortedChunk, length_));
      }
    });
  }

  /// Returns the bits in which some keys differ.
  uint64_t pairUp() {
    const View& keys = call_.operand(0);
    const uint64_t sample = keyAt(keys, 0);
    std::atomic<uint64_t> varying = 0;
    forEachChunk([&](int64_t, int64_t first, int64_t end) {
      const int64_t row = first - first % length_;
      uint64_t own = 0;
      for (int64_t at = first; at < end; ++at) {
        pairs_[at] = {keyAt(keys, at), at - row};
        own |= pairs_[at].key ^ sample;
      }
      varying |= own;
    });
    return varying;
  }

  void sortByDigit(unsigned shift) {
    forEachChunk([&](int64_t chunk, int64_t first, int64_t end) {
      DigitCounts counts{};
      for (int64_t at = first; at < end; ++at) ++counts[pairs_[at].key >> shift & kDigitMask];
      counts_[chunk] = counts;
    });
    inParallel(call_.threads, rows_, chunksPerRow_ * int64_t{kDigitMask} * kScalarCost,
               [&](int64_t row, int64_t end) {
                 for (; row < end; ++row) turnCountsIntoPlaces(row);
               });
    forEachChunk([&](int64_t chunk, int64_t first, int64_t end) {
      DigitCounts places = counts_[chunk];
      for (int64_t at = first; at < end; ++at) {
        spare_[places[pairs_[at].key >> shift & kDigitMask]++] = pairs_[at];
      }
    });
    std::swap(pairs_, spare_);
  }

  void turnCountsIntoPlaces(int64_t row) const {
    int64_t place = row * length_;
    for (size_t digit = 0; digit <= kDigitMask; ++digit) {
      for (int64_t chunk = row * chunksPerRow_; chunk < (row + 1) * chunksPerRow_; ++chunk) {
        const int64_t count = std::exchange(counts_[chunk][digit], place);
        place += count;
      }
    }
  }

  const Call& call_;
  int64_t length_;
  int64_t rows_;
  int64_t chunksPerRow_;
  Ranked* pairs_;
  Ranked* spare_;
  DigitCounts* counts_;
};

class Argsort final : public Step {
 public:
  explicit Argsort(const Definition& definition) {
    definition.requireCounts(1, 1);
    const DType dtype = definition.operands[0];
    require(dtype == DType::kInt32 || dtype == DType::kInt64, "its keys must be int32 or int64");
  }

  void plan(Planning& planning) const override {
    const View& keys = planning.operand(0);
    require(keys.rank() > 0, "it needs an axis");
    planning.requireResult(0, DType::kInt64, keys.shape);
    planning.makeDense(0);
    if (keys.shape.back() >= kShortestCountedRow) {
      planning.reserveScratch(RadixSort::scratchFor(keys.count(), keys.shape.back()));
    }
    planning.stateWork(workOf(keys.count(), 2 * widthOf(keys.dtype) * kPassCost));
  }

  void run(const Call& call) const override {
    const int64_t length = call.result().shape.back();
    if (length < kShortestCountedRow) {
      sortByComparing(call, length);
    } else {
      RadixSort(call, length).run();
    }
  }
};

const Registration kArgsort("argsort", makeStep<Argsort>);

}  // namespace
}  // namespace tensorport::cpu
