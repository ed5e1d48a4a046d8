#include "winograd_scheme.h"

#include <array>
#include <cstddef>
#include <cstdint>

#include "dense_slice.h"
#include "formats.h"
#include "tensorport/kernels/simd.h"
#include "tile.h"
#include "toom_cook.h"
#include "winograd_transforms.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {
namespace {

/// `repeats` times `kRows` tiles of one point, from `first` on.
template <int64_t kRows, int64_t kVectors>
HWY_NOINLINE void multiplyTiles(const PointProducts& products, int64_t point, int64_t first,
                                int64_t repeats, Upcoming& given) {
  constexpr int64_t kFloatBytes = sizeof(float);
  constexpr int64_t kStepBytes = kVectors * kLaneCount * kFloatBytes;
  const int64_t depthBytes = products.depth * kFloatBytes;
  Upcoming upcoming = given;
  for (; repeats > 0; --repeats, first += kRows) {
    const std::byte* rows[kRows];
    TENSORPORT_UNROLL(8)
    for (int64_t row = 0; row < kRows; ++row) {
      rows[row] = reinterpret_cast<const std::byte*>(products.inputs[point] +
                                                     ((first + row) * products.tileStride));
    }
    const auto* weights = reinterpret_cast<const std::byte*>(products.weights[point]);
    auto* sums = reinterpret_cast<Floats*>(products.sums[point]) + (first * kVectors);
    TENSORPORT_UNROLL(8)
    for (int64_t row = 0; row < kRows; ++row) {
      prefetch<Cache::kL1, kStepBytes>(reinterpret_cast<uintptr_t>(sums + (row * kVectors)));
    }
    Tile<Float32, kRows, kVectors> tile;
    int64_t offset = 0;
    TENSORPORT_UNROLL(2)
    do {
      if constexpr (kVectors > 1) {
        prefetch<Cache::kL2>(upcoming.address);
        upcoming.address += upcoming.bytesPerStep;
      }
      tile.addProducts(rows, offset, weights);
      weights += kStepBytes;
      offset += kFloatBytes;
    } while (offset != depthBytes);
    if (products.isFirst) {
      tile.storeTo(sums);
    } else {
      tile.addTo(sums);
    }
  }
  given = upcoming;
}

template <int64_t kVectors>
constexpr int64_t kMostTiles = kVectors == kTileVectors ? kTileRows : kNarrowRows;

template <int64_t kVectors, int64_t kRows = kMostTiles<kVectors>>
HWY_INLINE auto multiplyOfTiles(int64_t count) {
  if constexpr (kRows > 1) {
    if (count < kRows) {
      return multiplyOfTiles<kVectors, kRows - 1>(count);
    }
  }
  return multiplyTiles<kRows, kVectors>;
}

/// The tiles are shared out evenly, as the rows of a slice are.
template <int64_t kVectors = kTileVectors>
void multiplyPoints(const PointProducts& products) {
  if constexpr (kVectors > 1) {
    if (products.width < kVectors * kLaneCount) {
      multiplyPoints<kVectors - 1>(products);
      return;
    }
  }
  const int64_t groupCount = divideRoundingUp(products.tileCount, kMostTiles<kVectors>);
  const int64_t size = products.tileCount / groupCount;
  const int64_t largerCount = products.tileCount % groupCount;
  const auto larger = multiplyOfTiles<kVectors>(size + 1);
  const auto smaller = multiplyOfTiles<kVectors>(size);
  const int64_t share = divideRoundingUp(products.upcomingBytes, groupCount * products.depth);
  for (int64_t point = 0; point < products.pointCount; ++point) {
    Upcoming upcoming = {products.upcoming[point], share};
    if (largerCount > 0) {
      larger(products, point, 0, largerCount, upcoming);
    }
    smaller(products, point, largerCount * (size + 1), groupCount - largerCount, upcoming);
  }
}

template <typename Down, typename Across>
constexpr WinogradScheme schemeOf() {
  static_assert(Down::kScheme.points * Across::kScheme.points <= WinogradScheme::kMostPoints);
  return {.down = Down::kScheme,
          .across = Across::kScheme,
          .laneCount = kLaneCount,
          .panelWidth = kPanelWidth,
          .cost = kMultiplyCost,
          .transformInputs = Transforms<Down, Across>::inputs,
          .transformWeights = Transforms<Down, Across>::weights,
          .multiply = multiplyPoints<>,
          .transformSums = Transforms<Down, Across>::sums};
}

}  // namespace

constinit const std::array<WinogradScheme, 6> kWinogradSchemes = {
    schemeOf<ToomCook<4, 3>, ToomCook<4, 3>>(), schemeOf<Strided<3>, Strided<3>>(),
    schemeOf<Untransformed, ToomCook<6, 3>>(),  schemeOf<Untransformed, ToomCook<5, 4>>(),
    schemeOf<Untransformed, ToomCook<4, 5>>(),  schemeOf<Untransformed, Strided<5>>(),
};

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
