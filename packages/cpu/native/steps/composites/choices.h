#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "steps/composites/operands.h"

namespace tensorport::cpu {

/// Sorts the choices of a mixture of experts by expert, in a step's scratch.
class Choices {
 public:
  /// Some of the slots that chose one expert. A slot is a place among all the choices.
  struct Group {
    int64_t expert;
    std::span<const int64_t> slots;
  };

  Choices(Carver& carver, int64_t slotCount, int64_t expertCount)
      : expertCount_(expertCount),
        choices_(carver.take<int64_t>(slotCount)),
        slots_(carver.take<int64_t>(slotCount)),
        ends_(carver.take<int64_t>(expertCount)) {}

  /// A counting sort of a dense int64 operand. Refuses a choice that is no expert.
  [[nodiscard]] std::vector<Group> grouped(const View& operand, int64_t mostSlots) const {
    const int64_t count = operand.count();
    std::copy_n(operand.as<int64_t>(), count, choices_);
    std::fill_n(ends_, expertCount_, 0);
    for (const int64_t expert : std::span(choices_, count)) {
      require(expert >= 0 && expert < expertCount_, "a choice is no expert");
      ++ends_[expert];
    }
    std::exclusive_scan(ends_, ends_ + expertCount_, ends_, int64_t{0});
    for (int64_t slot = 0; slot < count; ++slot) {
      slots_[ends_[choices_[slot]]++] = slot;
    }
    std::vector<Group> groups;
    for (int64_t first = 0; first < count; first += std::ssize(groups.back().slots)) {
      const int64_t expert = choices_[slots_[first]];
      const int64_t end = std::min(ends_[expert], first + mostSlots);
      groups.push_back({expert, {slots_ + first, slots_ + end}});
    }
    return groups;
  }

 private:
  int64_t expertCount_;
  /// A copy, since the operand may be a mapped file that changes once it has been checked.
  int64_t* choices_;
  int64_t* slots_;
  int64_t* ends_;
};

}  // namespace tensorport::cpu
