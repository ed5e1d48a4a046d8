#pragma once

#include <algorithm>
#include <cstdint>

#include "tasks.h"
#include "tensorport/kernels/array.h"
#include "tensorport/kernels/product.h"

namespace tensorport::kernels {

/// Cuts the depth into parts of one slice each: some whole runs, or a piece of one. An empty sum
/// still has one part, which writes the bias.
class DepthCut {
 public:
  struct Part {
    Range taps;
    Range steps;
  };

  explicit DepthCut(const Window& window)
      : tapCount_(window.taps.count()), runLength_(window.runLength) {
    const int64_t length = std::max<int64_t>(runLength_, 1);
    groupCount_ = divideRoundingUp(tapCount_, std::max<int64_t>(Slice::kMaxDepth / length, 1));
    pieceCount_ = divideRoundingUp(length, Slice::kMaxDepth);
  }

  [[nodiscard]] int64_t count() const { return groupCount_ * pieceCount_; }

  Part operator[](int64_t part) const {
    return {.taps = evenPart(tapCount_, groupCount_, part / pieceCount_),
            .steps = evenPart(runLength_, pieceCount_, part % pieceCount_)};
  }

  [[nodiscard]] int64_t firstStepOf(const Part& part) const {
    return (part.taps.begin * runLength_) + part.steps.begin;
  }

 private:
  int64_t tapCount_;
  int64_t runLength_;
  int64_t groupCount_;
  int64_t pieceCount_;
};

}  // namespace tensorport::kernels
