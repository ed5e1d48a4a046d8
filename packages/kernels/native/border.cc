#include "border.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace tensorport::kernels {
namespace {

/// For a count from 1 to 64.
uint64_t lowestBits(int64_t count) { return ~uint64_t{0} >> static_cast<unsigned>(64 - count); }

}  // namespace

Border::Border(const Sliding& sliding)
    : sliding_(sliding), tapBytes_(sliding.x.shape.back() * sliding.width) {
  const Grid taps = sliding.taps();
  tapCount_ = taps.count();
  taps.forEach(0, tapCount_, [&](int64_t tap, int64_t offset) { taps_[tap] = offset; });
}

auto Border::outsideAlong(size_t axis) const {
  const int64_t span = (sliding_.sizes[axis] - 1) * sliding_.dilations[axis];
  return [this, axis, stride = sliding_.strides[axis], before = sliding_.before[axis],
          room = sliding_.x.shape[axis] - span](int64_t place) {
    const int64_t start = (place * stride) - before;
    return start >= 0 && start < room ? 0 : outsideFrom(axis, start);
  };
}

void Border::mark(int64_t index, std::span<Row> rows) const {
  const size_t inner = sliding_.rank() - 1;
  const int64_t lineLength = sliding_.places[inner];
  const auto outsideAt = outsideAlong(inner);
  for (auto row = rows.begin(); row != rows.end();) {
    uint64_t ofLine = 0;
    int64_t line = index / lineLength;
    for (size_t axis = inner; axis-- > 0; line /= sliding_.places[axis]) {
      ofLine |= outsideAlong(axis)(line % sliding_.places[axis]);
    }
    for (int64_t place = index % lineLength; place < lineLength && row != rows.end();
         ++place, ++index, ++row) {
      row->outside = ofLine | outsideAt(place);
    }
  }
}

uint64_t Border::outsideFrom(size_t axis, int64_t start) const {
  const int64_t length = sliding_.x.shape[axis];
  const int64_t size = sliding_.sizes[axis];
  const int64_t dilation = sliding_.dilations[axis];
  int64_t run = 1;
  for (size_t later = axis + 1; later < sliding_.rank(); ++later) {
    run *= sliding_.sizes[later];
  }
  uint64_t outside = 0;
  for (int64_t tap = 0, at = 0; tap < tapCount_; tap += run, at = at + 1 < size ? at + 1 : 0) {
    const int64_t position = start + (at * dilation);
    if (position < 0 || position >= length) {
      outside |= lowestBits(run) << static_cast<unsigned>(tap);
    }
  }
  return outside;
}

void Border::gather(const Row& row, int64_t first, int64_t byteLength, std::byte* target) const {
  const std::byte* end = target + byteLength;
  for (int64_t tap = first / tapBytes_, skipped = first % tapBytes_; target != end;
       ++tap, skipped = 0) {
    const int64_t count = std::min<int64_t>(tapBytes_ - skipped, end - target);
    if (row.isOutside(tap)) {
      std::memset(target, 0, count);
    } else {
      std::memcpy(target, row.x + taps_[tap] + skipped, count);
    }
    target += count;
  }
}

}  // namespace tensorport::kernels
