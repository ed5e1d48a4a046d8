#include "vector/cells.h"

#include "tensorport/kernels/activations.h"
#include "vector/curves.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace {

// Each step waits for the last, so these curves are far shorter than the elementwise ones. They are
// within 4e-7, and give 0 for what would be subnormal.

HWY_INLINE Floats gateOf(Floats x) {
  const Floats one = splat(1.0F);
  const Floats small = decay(hn::Neg(hn::Abs(x)));
  return hn::IfThenElse(x < zeros(), small, one) / (one + small);
}

HWY_INLINE Floats squashed(Floats x) {
  const Floats one = splat(1.0F);
  const Floats size = hn::Abs(x);
  const Floats small = decay(size * splat(-2.0F));
  const Floats far = hn::CopySignToAbs((one - small) / (one + small), x);
  // Near 0 that difference loses its digits, and Taylor's series takes over.
  const Floats near = x * polynomial(x * x, 1.0F, -1.0F / 3, 2.0F / 15, -17.0F / 315, 62.0F / 2835);
  return hn::IfThenElse(size < splat(0.3F), near, far);
}

/// A vector of a cell's units.
struct Units {
  CellStep step;
  int64_t at;

  [[nodiscard]] HWY_INLINE Floats read(const float* parts, int64_t part) const {
    return loadSome(parts + part * step.hidden + at, step.hidden - at);
  }

  [[nodiscard]] HWY_INLINE Floats recalled(int64_t gate) const {
    return read(step.recalled, gate) + read(step.bias, gate);
  }

  [[nodiscard]] HWY_INLINE Floats sum(int64_t gate) const {
    return read(step.row, gate) + recalled(gate);
  }

  HWY_INLINE void write(int64_t part, Floats state) const {
    storeSome(step.next + part * step.hidden + at, state, step.hidden - at);
  }
};

}  // namespace

// In each cell, two short loops overlap their turns where one long one would not.

void stepLstm(const CellStep& step) {
  for (Units units{step, 0}; units.at < step.hidden; units.at += kLaneCount) {
    units.write(1, gateOf(units.sum(2)) * units.read(step.state, 1) +
                       gateOf(units.sum(0)) * squashed(units.sum(3)));
  }
  for (Units units{step, 0}; units.at < step.hidden; units.at += kLaneCount) {
    units.write(0, gateOf(units.sum(1)) * squashed(units.read(step.next, 1)));
  }
}

void stepGru(const CellStep& step) {
  for (Units units{step, 0}; units.at < step.hidden; units.at += kLaneCount) {
    units.write(0, units.read(step.row, 2) + gateOf(units.sum(1)) * units.recalled(2));
  }
  for (Units units{step, 0}; units.at < step.hidden; units.at += kLaneCount) {
    const Floats update = gateOf(units.sum(0));
    const Floats candidate = squashed(units.read(step.next, 0));
    units.write(0, (splat(1.0F) - update) * candidate + update * units.read(step.state, 0));
  }
}

void dequantizeRecalled(const RecalledCodes& codes, float* sums) {
  const Ints zero = hn::Set(kInts, codes.zero);
  const Ints total = hn::Set(kInts, codes.total);
  const Floats scale = splat(codes.scale);
  for (int64_t at = 0; at < codes.columnCount; at += kLaneCount) {
    const Ints exact = hn::BitCast(kInts, load(sums + at)) -
                       (zero * hn::LoadU(kInts, codes.columnSums + at)) -
                       (total * hn::LoadU(kInts, codes.columnZeros + at));
    store(sums + at, hn::ConvertTo(kFloats, exact) * (scale * load(codes.columnScales + at)));
  }
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
