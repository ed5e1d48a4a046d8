#include "elements/blocks.h"

#include <algorithm>

#include "vector/element_routines.h"

namespace tensorport::cpu {

void mergeAxes(Dims& shape, std::span<Dims> strides) {
  size_t rank = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t size = shape[axis];
    if (size == 1) continue;
    const bool joins = rank > 0 && std::ranges::all_of(strides, [&](const Dims& own) {
                         return own[rank - 1] == own[axis] * size;
                       });
    if (!joins) shape[rank++] = 1;
    shape[rank - 1] *= size;
    for (Dims& own : strides) own[rank - 1] = own[axis];
  }
  const auto trim = [&](Dims& dims) {
    dims.resize(rank);
    if (rank == 0) dims.push_back(1);
  };
  trim(shape);
  std::ranges::for_each(strides, trim);
}

Blocks::Blocks(const Dims& shape, int64_t capacity) : shape_(shape), cut_(shape.size() - 1) {
  while (cut_ > 0 && inner_ * shape[cut_] <= capacity) inner_ *= shape[cut_--];
  const int64_t size = shape[cut_];
  const int64_t longest = capacity / inner_;
  length_ = divideRoundingUp(size, divideRoundingUp(size, longest));
  // Whole groups leave the vector routines no tail.
  if (longest >= kGroup) {
    const int64_t whole = std::min(divideRoundingUp(length_, kGroup), longest / kGroup) * kGroup;
    if (length_ < size) length_ = whole;
  }
  pieces_ = divideRoundingUp(size, length_);
  count_ = pieces_ * productOf({shape.data(), cut_});
}

}  // namespace tensorport::cpu
