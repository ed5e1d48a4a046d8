// The steps that have no operands.

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "elements/conversion.h"
#include "elements/copy.h"
#include "elements/tasks.h"
#include "steps/primitives/arguments.h"
#include "steps/step.h"

namespace tensorport::cpu {
namespace {

DType soleResultOf(const Definition& definition) {
  definition.requireCounts(0, 1);
  return definition.results[0];
}

class Literal final : public Step {
 public:
  explicit Literal(const Definition& definition)
      : fromSize_(DType::kInt64, soleResultOf(definition)) {
    const DType dtype = definition.results[0];
    for (const Attribute& item : definition.attributes["elements"].items()) {
      if (item.isPosition()) open_.push_back({bytes_.size(), item.size()});
      const auto element = item.isPosition() ? Bytes<kMaxWidth>{} : elementOf(item, dtype);
      bytes_.insert(bytes_.end(), element.begin(), element.begin() + widthOf(dtype));
    }
  }

  void plan(Planning& planning) const override {
    require(planning.result().byteLength() == std::ssize(bytes_),
            "its elements do not fill its shape");
  }

  void run(const Call& call) const override {
    std::ranges::copy(bytes_, call.result().data);
    for (const auto& [offset, size] : open_) {
      const int64_t number = call.sizes[size];
      fromSize_(&number, call.result().data + offset, 1);
    }
  }

 private:
  /// An element that each run gives.
  struct Open {
    size_t offset;
    Size size;
  };

  Conversion fromSize_;
  std::vector<std::byte> bytes_;
  std::vector<Open> open_;
};

class Iota final : public Step {
 public:
  explicit Iota(const Definition& definition)
      : fromPosition_(DType::kInt64, soleResultOf(definition)),
        axis_(definition.attributes["axis"].integer()) {}

  void plan(Planning& planning) const override {
    const View& result = planning.result();
    const int64_t length = result.shape[axisWithin(axis_, result.rank())];
    if (length < result.count()) planning.reserveScratch(length * widthOf(result.dtype));
  }

  void run(const Call& call) const override {
    const View& result = call.result();
    const int64_t length = result.shape[axis_];
    const int64_t width = widthOf(result.dtype);
    std::byte* line = length < result.count() ? call.scratch.data() : result.data;
    inParallel(call.threads, length, kScalarCost + fromPosition_.cost(),
               [&](int64_t first, int64_t end) { count(first, end, width, line); });
    if (line == result.data) return;
    Dims repeating(result.rank(), 0);
    repeating[axis_] = 1;
    copyStrided(call.threads, result.shape, width, line, repeating, result.data, result.strides);
  }

 private:
  void count(int64_t first, int64_t end, int64_t width, std::byte* line) const {
    std::array<int64_t, 256> positions;
    for (; first < end; first += std::ssize(positions)) {
      const int64_t length = std::min(std::ssize(positions), end - first);
      std::iota(positions.begin(), positions.begin() + length, first);
      fromPosition_(positions.data(), line + first * width, length);
    }
  }

  Conversion fromPosition_;
  int64_t axis_;
};

const Registration kLiteral("literal", makeStep<Literal>);
const Registration kIota("iota", makeStep<Iota>);

}  // namespace
}  // namespace tensorport::cpu
