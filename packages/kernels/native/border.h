#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tensorport/kernels/slice.h"
#include "tensorport/kernels/sliding.h"

namespace tensorport::kernels {

/// The windows of a product that reach outside x. It borrows `sliding` and never changes, so
/// threads may share it.
class Border {
 public:
  explicit Border(const Sliding& sliding);

  /// Sets `Row::outside` for rows that follow each other, of which the first has this index.
  void mark(int64_t index, std::span<Row> rows) const;

  /// Copies `byteLength` bytes of a row's window, from `first` on, with zeros for what is outside.
  void gather(const Row& row, int64_t first, int64_t byteLength, std::byte* target) const;

 private:
  /// Gives a function from a place along one axis to the taps that lie outside x along it.
  [[nodiscard]] auto outsideAlong(size_t axis) const;

  /// Those taps, for a window that begins at this position of x.
  [[nodiscard]] uint64_t outsideFrom(size_t axis, int64_t start) const;

  const Sliding& sliding_;
  int64_t tapBytes_;
  int64_t tapCount_;
  std::array<int64_t, Sliding::kMostPaddedTaps> taps_ = {};
};

}  // namespace tensorport::kernels
