// Statistics are taken in float64, of the differences from a group's first element. So no square
// leaves the range, and numbers that are nearly equal lose nothing.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "elements/blocks.h"
#include "elements/tasks.h"
#include "steps/composites/operands.h"
#include "vector/moments.h"

namespace tensorport::cpu {
namespace {

constexpr int64_t kMomentCost = 4;
constexpr int64_t kPatchElements = 1 << 14;

/// One run, on `[batch, channels, places]` or `[batch, places, channels]`. It is cut into patches
/// by its shape alone, so the number of threads changes no sum.
class GroupRun {
 public:
  GroupRun(const View& x, int64_t axis, Carver& carver)
      : batch_(x.shape[0]),
        channels_(x.shape[axis]),
        places_(x.count() / std::max<int64_t>(batch_ * channels_, 1)),
        width_(axis == 1 && places_ > 1 ? 1 : std::max<int64_t>(channels_, 1)),
        rows_(std::max<int64_t>(kPatchElements / width_, 16)),
        pieces_(divideRoundingUp(places_, rows_)),
        centers_(carver.take<double>(batch_ * channels_)),
        factors_(carver.take<double>(batch_ * channels_)),
        sums_(carver.take<double>(batch_ * channels_ * pieces_)),
        squares_(carver.take<double>(batch_ * channels_ * pieces_)) {}

  void run(const Call& call, int64_t groupSize, double epsilon, kernels::InstructionSet set) const {
    const float* x = call.operand(0).as<float>();
    forEachGroup(call, groupSize, [&](int64_t first) {
      const int64_t offset = first / width_ * width_ * places_ + first % width_;
      std::fill_n(centers_ + first, groupSize, x[offset]);
    });
    forEachPatch(call, [&](const Patch& patch, int64_t /*first*/, int64_t slot) {
      TENSORPORT_FOR_SET(set, measurePatch)(patch, sums_ + slot, squares_ + slot);
    });
    forEachGroup(call, groupSize, [&](int64_t first) { settle(call, first, groupSize, epsilon); });
    forEachPatch(call, [&](const Patch& patch, int64_t first, int64_t /*slot*/) {
      TENSORPORT_FOR_SET(set, normalizePatch)
      (patch, factors_ + first, call.operand(2).as<float>() + first % channels_,
       call.result().as<float>() + (patch.x - x));
    });
  }

 private:
  /// Calls `body(first)`, which counts the channels of the whole batch.
  template <typename Body>
  void forEachGroup(const Call& call, int64_t groupSize, const Body& body) const {
    const int64_t cost = (groupSize * pieces_ + 4) * 4 * kScalarCost;
    inParallel(call.threads, batch_ * channels_ / groupSize, cost, [&](int64_t group, int64_t end) {
      for (; group < end; ++group) {
        body(group * groupSize);
      }
    });
  }

  /// Calls `body(patch, first, slot)` with its first channel, and the place of its sums.
  template <typename Body>
  void forEachPatch(const Call& call, const Body& body) const {
    const int64_t count = batch_ * channels_ / width_ * pieces_;
    const int64_t cost = (std::min(rows_, places_) * width_ + 64) * kMomentCost;
    inParallel(call.threads, count, cost, [&](int64_t index, int64_t end) {
      for (; index < end; ++index) {
        const int64_t first = index / pieces_ * width_;
        const int64_t row = index % pieces_ * rows_;
        body(Patch{.x = call.operand(0).as<float>() + first * places_ + row * width_,
                   .rows = std::min(rows_, places_ - row),
                   .width = width_,
                   .centers = centers_ + first},
             first, index * width_);
      }
    });
  }

  /// Turns a group's sums into its mean, and a factor for each channel.
  void settle(const Call& call, int64_t first, int64_t groupSize, double epsilon) const {
    double sum = 0;
    double squares = 0;
    for (int64_t channel = first; channel < first + groupSize; ++channel) {
      const int64_t slot = channel / width_ * width_ * pieces_ + channel % width_;
      for (int64_t piece = 0; piece < pieces_; ++piece) {
        sum += sums_[slot + piece * width_];
        squares += squares_[slot + piece * width_];
      }
    }
    const auto count = static_cast<double>(groupSize * places_);
    const double shift = sum / count;
    const double inverse = 1 / std::sqrt(std::max(squares / count - shift * shift, 0.0) + epsilon);
    for (int64_t channel = first; channel < first + groupSize; ++channel) {
      centers_[channel] += shift;
      factors_[channel] = inverse * call.operand(1).as<float>()[channel % channels_];
    }
  }

  int64_t batch_;
  int64_t channels_;
  int64_t places_;
  /// How many channels lie side by side.
  int64_t width_;
  int64_t rows_;
  int64_t pieces_;
  double* centers_;
  double* factors_;
  double* sums_;
  double* squares_;
};

class GroupNormalization final : public Step {
 public:
  explicit GroupNormalization(const Definition& definition)
      : axis_(definition.attributes["axis"].integer()),
        groupSize_(definition.attributes["groupSize"].integer()),
        epsilon_(static_cast<float>(definition.attributes["epsilon"].number())),
        set_(definition.instructionSet) {
    definition.requireCounts(3, 1);
    require(groupSize_ > 0, "a group must have a channel");
  }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    const int64_t channels = around(x, axis_).length;
    const auto last = static_cast<int64_t>(x.rank()) - 1;
    require(axis_ == 1 || (axis_ == last && last > 0), "the channels must come second or last");
    require(channels % groupSize_ == 0, "the channels must divide into groups");
    takeDense(planning, 0, DType::kFloat32, x.shape);
    takeDense(planning, 1, x.dtype, {channels});
    takeDense(planning, 2, x.dtype, {channels});
    planning.requireResult(0, x.dtype, x.shape);
    planning.mayOverwrite(0);
    Carver carver;
    const GroupRun layout(x, axis_, carver);
    planning.reserveScratch(x.count() > 0 ? carver.byteLength() : 0);
    planning.stateWork(workOf(x.count(), 2 * kMomentCost));
  }

  void run(const Call& call) const override {
    Carver carver(call.scratch.data());
    GroupRun(call.operand(0), axis_, carver).run(call, groupSize_, epsilon_, set_);
  }

 private:
  int64_t axis_;
  int64_t groupSize_;
  float epsilon_;
  kernels::InstructionSet set_;
};

const Registration kGroupNormalization("groupNormalization", makeStep<GroupNormalization>);

}  // namespace
}  // namespace tensorport::cpu
