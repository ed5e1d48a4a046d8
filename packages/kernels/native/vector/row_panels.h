#pragma once

#include <cstddef>
#include <cstdint>

#include "dense_slice.h"
#include "tensorport/kernels/row_product.h"
#include "tensorport/kernels/simd.h"
#include "tile.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

/// One row has too few sums to keep the multipliers busy, so steps take turns among several tiles.
template <typename Format>
HWY_INLINE void multiplyRowPanels(const RowProduct& product) {
  using Sums = typename Format::Sums;
  constexpr int64_t kTurns = 8 / kTileVectors;
  constexpr int64_t kStepBytes = kPanelWidth * Format::kWeightBytes;
  const std::byte* const x[] = {product.x};
  const int64_t stepCount = product.stepCount;
  for (int64_t at = 0; at < product.panelCount; ++at) {
    const int64_t panel = product.isBackward ? product.panelCount - 1 - at : at;
    const std::byte* weights = product.weights + (panel * stepCount * kStepBytes);
    Tile<Format, 1, kTileVectors> tiles[kTurns];
    int64_t step = 0;
    for (; step + kTurns <= stepCount; step += kTurns) {
      TENSORPORT_UNROLL(4)
      for (int64_t turn = 0; turn < kTurns; ++turn) {
        tiles[turn].addProducts(x, (step + turn) * kInputStepBytes,
                                weights + ((step + turn) * kStepBytes));
      }
    }
    for (; step < stepCount; ++step) {
      tiles[0].addProducts(x, step * kInputStepBytes, weights + (step * kStepBytes));
    }
    Sums* sums = reinterpret_cast<Sums*>(product.sums) + (panel * kTileVectors);
    tiles[0].storeTo(sums);
    TENSORPORT_UNROLL(4)
    for (int64_t turn = 1; turn < kTurns; ++turn) {
      tiles[turn].addTo(sums);
    }
  }
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
