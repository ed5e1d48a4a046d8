#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "elements/tasks.h"
#include "steps/composites/operands.h"
#include "tensorport/error.h"
#include "vector/blends.h"

namespace tensorport::cpu {
namespace {

/// A float32 counts no further, so more would add nothing to a sum.
constexpr int64_t kMostSamples = 1 << 24;

/// About a millisecond. A bin that needs more goes on in the next round.
constexpr int64_t kMostBinCost = 1 << 24;

/// The operands that say where bins start, going down and going across. Steps and counts follow
/// each.
constexpr std::array<size_t, 2> kBinTables{2, 5};

/// The two elements around a sample along one axis.
struct Neighbours {
  std::array<int64_t, 2> positions;
  std::array<float, 2> weights;
};

/// One bin's samples along one axis of the image.
struct Samples {
  float first;
  float step;
  int64_t count;
  int64_t size;

  /// A sample up to one element outside counts as on the border, and one farther out as 0.
  [[nodiscard]] std::optional<Neighbours> around(int64_t index) const {
    const float at = first + static_cast<float>(index) * step;
    const auto end = static_cast<float>(size);
    if (!(at >= -1 && at <= end)) {
      return std::nullopt;
    }
    const float nearest = std::min(std::max(at, 0.0F), end - 1);
    const auto whole = static_cast<int64_t>(nearest);
    const float fraction = nearest - static_cast<float>(whole);
    return Neighbours{{std::min(whole, size - 1), std::min(whole + 1, size - 1)},
                      {1 - fraction, 1 - (1 - fraction)}};
  }
};

/// What one bin samples. It borrows the image.
struct Bin {
  const float* image;
  int64_t channels;
  Samples down;
  Samples across;
};

class RoiAlign final : public Step {
 public:
  explicit RoiAlign(const Definition& definition)
      : isMean_(definition.attributes["mean"].boolean()),
        pool_(TENSORPORT_FOR_SET(definition.instructionSet, poolTaps)) {
    definition.requireCounts(8, 1);
  }

  void plan(Planning& planning) const override {
    const View& image = planning.operand(0);
    const Dims& shape = planning.result().shape;
    require(image.rank() == 4 && shape.size() == 4, "its image and its result must have 4 axes");
    require(image.shape[1] > 0 && image.shape[2] > 0, "its image has nothing to sample");
    takeDense(planning, 0, DType::kFloat32, image.shape);
    takeDense(planning, 1, DType::kInt64, {shape[0]});
    for (size_t axis = 0; axis < 2; ++axis) {
      const Dims bins{shape[0], shape[axis + 1]};
      takeDense(planning, kBinTables[axis], DType::kFloat32, bins);
      takeDense(planning, kBinTables[axis] + 1, DType::kFloat32, bins);
      takeDense(planning, kBinTables[axis] + 2, DType::kInt64, bins);
    }
    planning.requireResult(0, image.dtype, {shape[0], shape[1], shape[2], image.shape[3]});
    planning.stateWork(kMostInlineWork + workOf(planning.result().count(), 2 * kScalarCost));
  }

  void run(const Call& call) const override {
    const Dims& shape = call.result().shape;
    const int64_t most = checkRegions(call);
    const int64_t sampleCost = 8 * shape[3] + 16 * kScalarCost;
    const int64_t span = std::clamp<int64_t>(kMostBinCost / sampleCost, 1, most);
    for (int64_t first = 0; first < most; first += span) {
      inParallel(call.threads, shape[0] * shape[1] * shape[2], (span + 1) * sampleCost,
                 [&](int64_t bin, int64_t end) {
                   for (; bin < end; ++bin) {
                     poolBin(call, bin, first, span);
                   }
                 });
    }
  }

 private:
  static Samples samplesOf(const Call& call, size_t axis, int64_t region, int64_t bin) {
    const size_t table = kBinTables[axis];
    const int64_t at = region * call.result().shape[axis + 1] + bin;
    return {call.operand(table).as<float>()[at], call.operand(table + 1).as<float>()[at],
            std::max<int64_t>(call.operand(table + 2).as<int64_t>()[at], 0),
            call.operand(0).shape[axis + 1]};
  }

  /// Returns the most samples that a bin has, and at least 1.
  static int64_t checkRegions(const Call& call) {
    int64_t most = 1;
    for (int64_t region = 0; region < call.result().shape[0]; ++region) {
      const int64_t image = call.operand(1).as<int64_t>()[region];
      require(image >= 0 && image < call.operand(0).shape[0], "a region's image is out of range");
      std::array<int64_t, 2> counts{1, 1};
      for (size_t axis = 0; axis < 2; ++axis) {
        for (int64_t bin = 0; bin < call.result().shape[axis + 1]; ++bin) {
          counts[axis] = std::max(counts[axis], samplesOf(call, axis, region, bin).count);
        }
      }
      if (counts[0] > kMostSamples / counts[1]) {
        throw Error(kLimitExceeded, "a region is so large that a bin has over 2^24 samples.");
      }
      most = std::max(most, counts[0] * counts[1]);
    }
    return most;
  }

  /// Pools up to `span` of a bin's samples, from `first` on, into what the earlier ones gave.
  void poolBin(const Call& call, int64_t bin, int64_t first, int64_t span) const {
    const Dims& shape = call.result().shape;
    const int64_t region = bin / (shape[1] * shape[2]);
    const Samples down = samplesOf(call, 0, region, bin / shape[2] % shape[1]);
    const Samples across = samplesOf(call, 1, region, bin % shape[2]);
    const int64_t channels = shape[3];
    const float* image = call.operand(0).as<float>() +
                         call.operand(1).as<int64_t>()[region] * down.size * across.size * channels;
    float* result = call.result().as<float>() + bin * channels;
    const int64_t total = down.count * across.count;
    if (first == 0) {
      const bool startsLow = !isMean_ && total > 0;
      std::fill_n(result, channels, startsLow ? -std::numeric_limits<float>::infinity() : 0.0F);
    }
    const int64_t end = std::min(first + span, total);
    if (first >= end) {
      return;
    }
    const int64_t inside = poolSamples({image, channels, down, across}, first, end, result);
    if (isMean_ && end == total) {
      std::for_each_n(result, channels, [total](float& sum) { sum /= static_cast<float>(total); });
    } else if (!isMean_ && inside < end - first) {
      std::for_each_n(result, channels, [](float& most) { most = std::max(most, 0.0F); });
    }
  }

  /// Returns how many of them lie in the image.
  int64_t poolSamples(const Bin& bin, int64_t first, int64_t end, float* result) const {
    const auto& [image, channels, down, across] = bin;
    int64_t inside = 0;
    for (int64_t row = first / across.count; row * across.count < end; ++row) {
      const std::optional<Neighbours> y = down.around(row);
      const int64_t start = row * across.count;
      const int64_t stop = std::min(end - start, across.count);
      for (int64_t column = std::max<int64_t>(first - start, 0); y && column < stop; ++column) {
        const std::optional<Neighbours> x = across.around(column);
        if (!x) {
          continue;
        }
        std::array<int64_t, 4> offsets{};
        std::array<float, 4> weights{};
        for (size_t at = 0; at < offsets.size(); ++at) {
          offsets[at] = (y->positions[at / 2] * across.size + x->positions[at % 2]) * channels;
          weights[at] = y->weights[at / 2] * x->weights[at % 2];
        }
        pool_({image, offsets.data(), weights.data(), 4, channels, false}, isMean_, result);
        ++inside;
      }
    }
    return inside;
  }

  bool isMean_;
  decltype(&baseline::poolTaps) pool_;
};

const Registration kRoiAlign("roiAlign", makeStep<RoiAlign>);

}  // namespace
}  // namespace tensorport::cpu
