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

/// A bin is pooled in one task.
constexpr int64_t kMostSamples = 1 << 24;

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
    planning.stateWork(workOf(planning.result().count(), 2 * kScalarCost));
  }

  void run(const Call& call) const override {
    const Dims& shape = call.result().shape;
    const int64_t cost = checkedMultiply(checkRegions(call) + 1, 8 * shape[3] + 16 * kScalarCost);
    inParallel(call.threads, shape[0] * shape[1] * shape[2], cost, [&](int64_t bin, int64_t end) {
      for (; bin < end; ++bin) {
        poolBin(call, bin);
      }
    });
  }

 private:
  static Samples samplesOf(const Call& call, size_t axis, int64_t region, int64_t bin) {
    const size_t table = kBinTables[axis];
    const int64_t at = region * call.result().shape[axis + 1] + bin;
    return {call.operand(table).as<float>()[at], call.operand(table + 1).as<float>()[at],
            std::max<int64_t>(call.operand(table + 2).as<int64_t>()[at], 0),
            call.operand(0).shape[axis + 1]};
  }

  /// Returns the most samples that a bin has.
  static int64_t checkRegions(const Call& call) {
    int64_t most = 0;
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

  void poolBin(const Call& call, int64_t bin) const {
    const Dims& shape = call.result().shape;
    const int64_t region = bin / (shape[1] * shape[2]);
    const Samples down = samplesOf(call, 0, region, bin / shape[2] % shape[1]);
    const Samples across = samplesOf(call, 1, region, bin % shape[2]);
    const int64_t channels = shape[3];
    const float* image = call.operand(0).as<float>() +
                         call.operand(1).as<int64_t>()[region] * down.size * across.size * channels;
    float* result = call.result().as<float>() + bin * channels;
    const int64_t total = down.count * across.count;
    const bool startsLow = !isMean_ && total > 0;
    std::fill_n(result, channels, startsLow ? -std::numeric_limits<float>::infinity() : 0.0F);
    const int64_t inside = poolSamples(image, down, across, channels, result);
    for (int64_t channel = 0; channel < channels && total > 0; ++channel) {
      if (isMean_) {
        result[channel] /= static_cast<float>(total);
      } else if (inside < total) {
        result[channel] = std::max(result[channel], 0.0F);
      }
    }
  }

  /// Returns how many of them lie in the image.
  int64_t poolSamples(const float* image, const Samples& down, const Samples& across,
                      int64_t channels, float* result) const {
    int64_t inside = 0;
    for (int64_t row = 0; row < down.count; ++row) {
      const std::optional<Neighbours> y = down.around(row);
      for (int64_t column = 0; y && column < across.count; ++column) {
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
