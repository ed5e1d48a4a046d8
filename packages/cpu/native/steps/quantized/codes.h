#pragma once

// The attributes and operands that the steps on codes share.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "steps/composites/operands.h"
#include "steps/step.h"
#include "tensorport/kernels/array.h"
#include "vector/codes.h"

namespace tensorport::cpu {

using kernels::divideRoundingUp;

inline uint8_t codeIn(const Attribute& attribute) {
  const int64_t code = attribute.integer();
  if (code < 0 || code >= kCodeCount) attribute.refuse("a number from 0 to 255");
  return static_cast<uint8_t>(code);
}

inline CodeLimits codeLimitsIn(const Attribute& attributes) {
  return {codeIn(attributes["zero"]), codeIn(attributes["low"]), codeIn(attributes["high"])};
}

/// A step's last operand, if it has one after the `count` that it needs: a code for each code.
class ClosingTable {
 public:
  ClosingTable(const Definition& definition, size_t count)
      : index_(count),
        isThere_(definition.operands.size() > count),
        lookUp_(TENSORPORT_FOR_SET(definition.instructionSet, lookUpCodes)) {
    definition.requireCounts(count + (isThere_ ? 1 : 0), 1);
    require(!isThere_ || definition.results[0] == DType::kUint8, "only codes can be looked up");
  }

  void plan(Planning& planning) const {
    if (isThere_) takeDense(planning, index_, DType::kUint8, {kCodeCount});
  }

  /// Replaces rows of codes that lie `pitch` apart.
  void apply(const Call& call, void* codes, int64_t length, int64_t rowCount = 1,
             int64_t pitch = 0) const {
    if (!isThere_) return;
    const bool isRun = pitch == length;
    for (int64_t row = 0; row < (isRun ? 1 : rowCount); ++row) {
      uint8_t* run = static_cast<uint8_t*>(codes) + row * pitch;
      lookUp_(call.operand(index_).as<uint8_t>(), run, run, isRun ? rowCount * length : length);
    }
  }

 private:
  size_t index_;
  bool isThere_;
  decltype(&baseline::lookUpCodes) lookUp_;
};

/// Where the windows of a step lie in its first operand. Any of them may reach outside it.
class CodeMovement {
 public:
  explicit CodeMovement(const Attribute& attributes)
      : sizes_(pairIn(attributes["sizes"])),
        strides_(pairIn(attributes["strides"])),
        dilations_(pairIn(attributes["dilations"])),
        before_(attributes["before"].sizes()),
        fill_(attributes.has("fill") ? codeIn(attributes["fill"]) : 0) {
    require(before_.size() == 2, "it must have two amounts of padding");
  }

  [[nodiscard]] int64_t tapCount() const { return sizes_[0] * sizes_[1]; }

  /// Checks the operand and the result, but for their channels.
  void plan(Planning& planning) const {
    const View& x = planning.operand(0);
    const View& result = planning.result();
    require(x.dtype == DType::kUint8 && x.rank() == 4, "it takes uint8 with four axes");
    require(result.rank() == 4 && result.shape[0] == x.shape[0], "it gives an image for each");
    require(x.count() > 0 || result.count() == 0, "its images must not be empty");
    for (size_t axis = 0; axis < 2; ++axis) {
      const int64_t before = planning.sizes[before_[axis]];
      require(before >= 0 && before <= kMaxElements, "its padding is out of range");
      require(checkedMultiply(result.shape[axis + 1], strides_[axis]) <= kMaxElements,
              "its windows lie too far apart");
    }
    const bool isForward = std::ranges::all_of(x.strides, [](int64_t by) { return by >= 0; });
    if (!isForward || (x.shape[3] > 1 && x.strides[3] != 1)) planning.makeDense(0);
  }

  [[nodiscard]] CodeWindows over(const Values& values) const {
    const View& x = values.operand(0);
    const Dims& places = values.result().shape;
    const auto pitchOf = [&](size_t axis) { return x.shape[axis] > 1 ? x.strides[axis] : 0; };
    int64_t extent = x.shape[3];
    for (size_t axis = 0; axis < 3; ++axis) extent += (x.shape[axis] - 1) * pitchOf(axis);
    return {.x = x.as<uint8_t>(),
            .end = x.as<uint8_t>() + extent,
            .imagePitch = pitchOf(0),
            .pitches = {pitchOf(1), pitchOf(2)},
            .lengths = {x.shape[1], x.shape[2]},
            .channels = x.shape[3],
            .places = {places[1], places[2]},
            .sizes = sizes_,
            .strides = strides_,
            .dilations = dilations_,
            .before = {values.sizes[before_[0]], values.sizes[before_[1]]},
            .fill = fill_};
  }

 private:
  static CodeWindows::Pair pairIn(const Attribute& attribute) {
    constexpr int64_t kMost = 1 << 16;
    const Dims pair = attribute.integers();
    if (pair.size() != 2 || std::ranges::min(pair) < 1 || std::ranges::max(pair) > kMost) {
      attribute.refuse("two numbers from 1 to 65536");
    }
    return {pair[0], pair[1]};
  }

  CodeWindows::Pair sizes_;
  CodeWindows::Pair strides_;
  CodeWindows::Pair dilations_;
  std::vector<Size> before_;
  uint8_t fill_;
};

}  // namespace tensorport::cpu
