#include "vector/wide_products.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// So many sums advance at once, which hides the time that each takes.
constexpr int64_t kRowsAtOnce = 8;

/// One vector of columns of a slice. Its weights are copied once, for all the rows.
template <typename T>
class ColumnBand {
 public:
  static constexpr hn::ScalableTag<T> kTag{};
  static constexpr auto kWidth = static_cast<int64_t>(hn::MaxLanes(kTag));

  ColumnBand(const kernels::Slice& slice, int64_t first)
      : slice_(slice), first_(first), count_(std::min(kWidth, slice.columnCount - first)) {
    const int64_t stride = slice.strides.weightColumn;
    for (int64_t step = 0; step < slice.tapCount * slice.runLength; ++step) {
      const std::byte* row = slice.weights + (step * slice.strides.weightStep) + (first * stride);
      for (int64_t at = 0; at < kWidth; ++at) {
        weights_[(step * kWidth) + at] = at < count_ ? *as(row + (at * stride)) : 0;
      }
    }
  }

  template <int64_t kRows>
  void multiply(const kernels::Row* rows) const {
    hn::Vec<hn::ScalableTag<T>> sums[kRows];
    for (auto& sum : sums) sum = hn::Zero(kTag);
    const T* weights = weights_.data();
    for (int64_t tap = 0; tap < slice_.tapCount; ++tap) {
      for (int64_t step = 0; step < slice_.runLength; ++step, weights += kWidth) {
        const auto weight = hn::Load(kTag, weights);
        TENSORPORT_UNROLL(8)
        for (int64_t at = 0; at < kRows; ++at) {
          const T x = as(rows[at].x + slice_.taps[tap])[step];
          sums[at] = sums[at] + (hn::Set(kTag, x) * weight);
        }
      }
    }
    TENSORPORT_UNROLL(8)
    for (int64_t at = 0; at < kRows; ++at) deliver(sums[at], rows[at]);
  }

 private:
  static const T* as(const std::byte* bytes) { return reinterpret_cast<const T*>(bytes); }

  HWY_NOINLINE void deliver(hn::Vec<hn::ScalableTag<T>> sums, const kernels::Row& row) const {
    T* result = reinterpret_cast<T*>(row.result) + slice_.column + first_;
    const auto count = static_cast<size_t>(count_);
    hn::StoreN(slice_.isFirst ? sums : hn::LoadN(kTag, result, count) + sums, kTag, result, count);
  }

  alignas(64) std::array<T, kernels::Slice::kMaxDepth * kWidth> weights_;
  const kernels::Slice& slice_;
  int64_t first_;
  int64_t count_;
};

template <typename T>
void multiplyInBands(const kernels::Slice& slice) {
  for (int64_t first = 0; first < slice.columnCount; first += ColumnBand<T>::kWidth) {
    const ColumnBand<T> band(slice, first);
    int64_t row = 0;
    for (; row + kRowsAtOnce <= slice.rowCount; row += kRowsAtOnce) {
      band.template multiply<kRowsAtOnce>(slice.rows + row);
    }
    for (; row < slice.rowCount; ++row) band.template multiply<1>(slice.rows + row);
  }
}

/// The cost allows for narrow vectors, and for a copy that serves few rows.
template <typename T>
constexpr kernels::Routine kBandedProduct = {
    .computeSlice = multiplyInBands<T>, .panelWidth = 64, .cost = 16};

}  // namespace

const kernels::Routine kFloat64Product = kBandedProduct<double>;
const kernels::Routine kInt32Product = kBandedProduct<uint32_t>;

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
