#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "memory/block.h"
#include "memory/guard.h"
#include "program/plan.h"

namespace tensorport::cpu {
namespace {

/// The free parts of an arena that grows at its end.
class Holes {
 public:
  /// Takes the smallest that fits.
  int64_t take(int64_t length) {
    auto best = holes_.end();
    for (auto hole = holes_.begin(); hole != holes_.end(); ++hole) {
      if (hole->length >= length && (best == holes_.end() || hole->length < best->length)) {
        best = hole;
      }
    }
    if (best == holes_.end()) {
      return grow(length);
    }
    const int64_t start = best->start;
    *best = {.start = start + length, .length = best->length - length};
    if (best->length == 0) {
      holes_.erase(best);
    }
    return start;
  }

  void add(int64_t start, int64_t length) {
    auto next = std::partition_point(holes_.begin(), holes_.end(),
                                     [start](const Hole& hole) { return hole.start < start; });
    if (next != holes_.end() && next->start == start + length) {
      length += next->length;
      next = holes_.erase(next);
    }
    if (next != holes_.begin() && next[-1].end() == start) {
      next[-1].length += length;
      return;
    }
    holes_.insert(next, {.start = start, .length = length});
    if (holes_.size() > kMostHoles) {
      const auto isShorter = [](const Hole& a, const Hole& b) { return a.length < b.length; };
      holes_.erase(std::min_element(holes_.begin(), holes_.end(), isShorter));
    }
  }

  [[nodiscard]] int64_t end() const { return end_; }

 private:
  /// Giving up the smallest of more keeps the time in step with the program's length.
  static constexpr size_t kMostHoles = 64;

  struct Hole {
    int64_t start;
    int64_t length;

    [[nodiscard]] int64_t end() const { return start + length; }
  };

  int64_t grow(int64_t length) {
    int64_t start = end_;
    if (!holes_.empty() && holes_.back().end() == end_) {
      start = holes_.back().start;
      holes_.pop_back();
    }
    end_ = checkedAdd(start, length);
    return start;
  }

  /// In the order of their addresses.
  std::vector<Hole> holes_;
  int64_t end_ = 0;
};

int64_t roomFor(const Plan::Region& region) {
  constexpr auto kLine = static_cast<int64_t>(Block::kAlignment);
  return checkedAdd(region.byteLength, (kIsGuarded ? 2 * kLine : kLine) - 1) / kLine * kLine;
}

}  // namespace

int64_t placeInArena(std::span<Plan::Region> regions, size_t stepCount) {
  // For each step, a linked list of the regions that it is the last to need.
  std::vector<size_t> ending(stepCount + 1, Plan::kNone);
  std::vector<size_t> nextEnding(regions.size());
  Holes holes;
  size_t step = 0;
  for (size_t index = 0; index < regions.size(); ++index) {
    Plan::Region& region = regions[index];
    if (region.home != Plan::Region::Home::kArena || region.byteLength == 0) {
      continue;
    }
    for (; step < region.firstStep; ++step) {
      for (size_t ended = ending[step]; ended != Plan::kNone; ended = nextEnding[ended]) {
        holes.add(regions[ended].position, roomFor(regions[ended]));
      }
    }
    region.position = holes.take(roomFor(region));
    nextEnding[index] = ending[region.lastStep];
    ending[region.lastStep] = index;
  }
  return holes.end();
}

}  // namespace tensorport::cpu
