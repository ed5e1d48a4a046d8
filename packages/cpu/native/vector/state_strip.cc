#include "vector/state_strip.h"

#include <algorithm>

#include "vector/curves.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace {

/// Some vectors of a state's columns, from `first` on. Several hide the latency of their sums.
template <int kVectors>
struct StateColumns {
  const StateStrip& strip;
  int64_t first;

  [[nodiscard]] HWY_INLINE Floats read(const float* rows, int64_t row, int vector) const {
    const float* source = rows + row * strip.width + first + vector * kLaneCount;
    return kVectors > 1 ? load(source) : loadSome(source, strip.count - first);
  }

  HWY_INLINE void write(float* rows, int64_t row, int vector, Floats floats) const {
    storeSome(rows + row * strip.width + first + vector * kLaneCount, floats,
              kVectors > 1 ? kLaneCount : strip.count - first);
  }

  /// The sums of the rows, each times its factor, once `change` has given them their new values.
  template <typename Change>
  HWY_INLINE void weigh(const float* factors, Floats* sums, const Change& change) const {
    std::fill_n(sums, kVectors, zeros());
    for (int64_t row = 0; row < strip.depth; ++row) {
      const Floats factor = splat(factors[row]);
      TENSORPORT_UNROLL(4)
      for (int vector = 0; vector < kVectors; ++vector) {
        sums[vector] = hn::MulAdd(change(row, vector), factor, sums[vector]);
      }
    }
  }

  HWY_INLINE void advance() const {
    Floats written[kVectors];
    Floats sums[kVectors];
    const auto decayed = [&](int64_t row, int vector) HWY_ATTR {
      return read(strip.state, row, vector) * splat(strip.kept[row]);
    };
    if (strip.rate != nullptr) {
      weigh(strip.key, sums, decayed);
    }
    for (int vector = 0; vector < kVectors; ++vector) {
      const Floats value = read(strip.value, 0, vector);
      written[vector] = strip.rate == nullptr ? value : splat(*strip.rate) * (value - sums[vector]);
    }
    weigh(strip.queries, sums, [&](int64_t row, int vector) HWY_ATTR {
      const Floats next = hn::MulAdd(splat(strip.key[row]), written[vector], decayed(row, vector));
      write(strip.state, row, vector, next);
      return next;
    });
    for (int64_t query = 0; query < strip.sharing; ++query) {
      if (query > 0) {
        weigh(strip.queries + query * strip.depth, sums,
              [&](int64_t row, int vector) HWY_ATTR { return read(strip.state, row, vector); });
      }
      for (int vector = 0; vector < kVectors; ++vector) {
        write(strip.results, query, vector, sums[vector]);
      }
    }
  }
};

}  // namespace

void advanceState(const StateStrip& given) {
  // A copy, which no store to the state can be taken to change.
  const StateStrip strip = given;
  int64_t first = 0;
  for (; first + 4 * kLaneCount <= strip.count; first += 4 * kLaneCount) {
    StateColumns<4>{strip, first}.advance();
  }
  for (; first < strip.count; first += kLaneCount) {
    StateColumns<1>{strip, first}.advance();
  }
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
