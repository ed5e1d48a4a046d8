#include "vector/cells.h"

#include "vector/curves.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace {

/// A vector of a cell's units.
struct Units {
  const CellStep& step;
  int64_t at;

  [[nodiscard]] HWY_INLINE Floats read(const float* parts, int64_t part) const {
    return loadSome(parts + part * step.hidden + at, step.hidden - at);
  }

  [[nodiscard]] HWY_INLINE Floats sum(int64_t gate) const {
    return read(step.row, gate) + read(step.recalled, gate);
  }

  HWY_INLINE void write(int64_t part, Floats state) const {
    storeSome(step.next + part * step.hidden + at, state, step.hidden - at);
  }
};

}  // namespace

void stepLstm(const CellStep& step) {
  for (Units units{step, 0}; units.at < step.hidden; units.at += kLaneCount) {
    const Floats cell = logistic(units.sum(2)) * units.read(step.state, 1) +
                        logistic(units.sum(0)) * hyperbolicTangent(units.sum(3));
    units.write(0, logistic(units.sum(1)) * hyperbolicTangent(cell));
    units.write(1, cell);
  }
}

void stepGru(const CellStep& step) {
  for (Units units{step, 0}; units.at < step.hidden; units.at += kLaneCount) {
    const Floats update = logistic(units.sum(0));
    const Floats recalled = logistic(units.sum(1)) * units.read(step.recalled, 2);
    const Floats candidate = hyperbolicTangent(units.read(step.row, 2) + recalled);
    units.write(0, (splat(1.0F) - update) * candidate + update * units.read(step.state, 0));
  }
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
