// A product of which each row keeps the columns that it names. Only the columns between the least
// and the greatest position are computed: for relative positions in a short text, a small part.

#include <algorithm>
#include <cstdint>
#include <span>

#include "elements/tasks.h"
#include "steps/composites/operands.h"
#include "steps/primitives/positions.h"
#include "steps/products/dot.h"

namespace tensorport::cpu {
namespace {

class GatheredDot final : public Step {
 public:
  explicit GatheredDot(const Definition& definition) : set_(definition.instructionSet) {
    definition.requireCounts(3, 1);
    require(definition.operands[0] == DType::kFloat32 && definition.operands[1] == DType::kFloat32,
            "it multiplies float32");
  }

  void plan(Planning& planning) const override {
    const View& a = planning.operand(0);
    const View& positions = planning.operand(2);
    require(a.rank() >= 2 && positions.rank() == 2 && positions.shape[0] == a.shape[a.rank() - 2],
            "the positions must be a matrix with a row for each row of a product");
    const int64_t productBytes = productOn(a).plan(planning, DType::kFloat32);
    Dims shape = a.shape;
    shape.back() = positions.shape[1];
    planning.requireResult(0, DType::kFloat32, shape);
    planIntegers(planning, 2);
    Carver carver;
    carve(planning, carver);
    planning.reserveScratch(checkedAdd(carver.byteLength(), productBytes));
  }

  void run(const Call& call) const override {
    const View& a = call.operand(0);
    View b = call.operand(1);
    const std::span<const int64_t> positions = readPositions(call, 2, b.shape.back());
    const int64_t width = call.result().shape.back();
    int64_t least = positions[0];
    int64_t greatest = least;
    inOrder(call.threads, (std::ssize(positions) + kPiece - 1) / kPiece, [&](int64_t piece) {
      const auto rest = positions.subspan(piece * kPiece);
      for (const int64_t position : rest.first(std::min<size_t>(rest.size(), kPiece))) {
        least = std::min(least, position);
        greatest = std::max(greatest, position);
      }
    });
    const int64_t columnCount = greatest - least + 1;
    b.data += b.count() > 0 ? least * b.strides.back() * int64_t{sizeof(float)} : 0;
    b.shape.back() = columnCount;
    Carver carver(call.scratch.data());
    float* products = carve(call, carver);
    productOn(a).run(a, b, reinterpret_cast<std::byte*>(products), call.threads,
                     call.scratch.subspan(carver.byteLength()));

    const int64_t height = call.operand(2).shape[0];
    inParallel(call.threads, call.result().count(), kScalarCost / 2, [&](int64_t at, int64_t end) {
      float* result = call.result().as<float>();
      for (int64_t row = at / width, column = at % width; at < end; ++row, column = 0) {
        const float* own = products + (row * columnCount);
        const int64_t* position = positions.data() + (row % height * width) + column;
        const int64_t start = least;
        for (const int64_t stop = std::min(end, at + width - column); at < stop; ++at) {
          result[at] = own[*position++ - start];
        }
      }
    });
  }

 private:
  static constexpr int64_t kPiece = 1 << 20;

  [[nodiscard]] BatchProduct productOn(const View& a) const { return {set_, a.rank() - 2}; }

  /// Room for the whole product, after the copy of the positions.
  static float* carve(const Values& values, Carver& carver) {
    const View& a = values.operand(0);
    carver.take<int64_t>(values.operand(2).count());
    return carver.take<float>(
        checkedMultiply(productOf({a.shape.data(), a.rank() - 1}), values.operand(1).shape.back()));
  }

  kernels::InstructionSet set_;
};

const Registration kGatheredDot("gatheredDot", makeStep<GatheredDot>);

}  // namespace
}  // namespace tensorport::cpu
