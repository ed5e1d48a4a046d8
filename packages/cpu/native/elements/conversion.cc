#include "elements/conversion.h"

#include <algorithm>
#include <cstring>

namespace tensorport::cpu {
namespace {

bool keepsBits(DType from, DType to) {
  const int bits = infoOf(from).bits;
  return from == to || (isInteger(from) && isInteger(to) && bits >= 8 && bits == infoOf(to).bits);
}

/// Every leg but the last is exact, except from a 64-bit integer to a float of 16 bits or fewer.
DType nextOnTheWay(const Routines& routines, DType from, DType to) {
  if (routines.conversion(from, to)) return to;
  if (from == widestOf(from)) return DType::kFloat64;
  return routines.conversion(from, widerThan(from)) ? widerThan(from) : widestOf(from);
}

}  // namespace

Conversion::Conversion(DType from, DType to, kernels::InstructionSet set)
    : fromWidth_(widthOf(from)), toWidth_(widthOf(to)) {
  const Routines& routines = Routines::of(set);
  const auto travel = [&](DType goal) {
    while (!keepsBits(from, goal)) {
      const DType next = nextOnTheWay(routines, from, goal);
      legs_.at(legCount_++) = {&routines.conversion(from, next), next};
      from = next;
    }
  };
  // A float32 holds these exactly, and has the vector routines.
  if (from != to && fromWidth_ < 4 && isFloat(to)) travel(DType::kFloat32);
  travel(to);
}

int64_t Conversion::cost() const {
  int64_t total = 1;
  for (const Leg& leg : legs()) total += leg.routine->cost;
  return total;
}

void Conversion::operator()(const void* from, void* to, int64_t count) const {
  if (legCount_ == 0) {
    if (from != to && count > 0) std::memcpy(to, from, count * fromWidth_);
    return;
  }
  constexpr int64_t kLength = 256;
  alignas(64) std::array<std::array<std::byte, kLength * kMaxWidth>, 2> between;
  const int64_t length = legCount_ == 1 ? count : kLength;
  for (int64_t first = 0; first < count; first += length) {
    const void* source = static_cast<const std::byte*>(from) + first * fromWidth_;
    for (size_t at = 0; at < legCount_; ++at) {
      const bool isLast = at + 1 == legCount_;
      void* target =
          isLast ? static_cast<std::byte*>(to) + first * toWidth_ : between[at % 2].data();
      (*legs_[at].routine)(source, nullptr, nullptr, target, std::min(length, count - first));
      source = target;
    }
  }
}

}  // namespace tensorport::cpu
