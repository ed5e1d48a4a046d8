#include "vector/butterflies.h"

#include <algorithm>
#include <array>

#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace {

using namespace kernels::TENSORPORT_SET;

struct Phasors {
  Floats real;
  Floats imaginary;
};

HWY_INLINE Phasors plus(Phasors a, Phasors b) {
  return {a.real + b.real, a.imaginary + b.imaginary};
}

HWY_INLINE Phasors minus(Phasors a, Phasors b) {
  return {a.real - b.real, a.imaginary - b.imaginary};
}

HWY_INLINE Phasors timesMinusI(Phasors a) { return {a.imaginary, hn::Neg(a.real)}; }

HWY_INLINE Phasors addScaled(Phasors a, float factor, Phasors sum) {
  return {hn::MulAdd(a.real, splat(factor), sum.real),
          hn::MulAdd(a.imaginary, splat(factor), sum.imaginary)};
}

/// A vector of butterflies that share their twiddles.
struct Butterflies {
  FourierPass pass;
  int64_t row;
  int64_t column;
  int64_t lanes;

  [[nodiscard]] HWY_INLINE Phasors read(int64_t input) const {
    const int64_t at = (input * pass.count + row) * pass.width + column;
    return {loadSome(pass.from.real + at, lanes), loadSome(pass.from.imaginary + at, lanes)};
  }

  /// Even a twiddle of 1 is multiplied in, so that a NaN reaches both parts.
  HWY_INLINE void write(int64_t output, Phasors sum) const {
    const Floats cosine = splat(pass.roots.real[row * output * pass.rootStride]);
    const Floats sine = splat(pass.roots.imaginary[row * output * pass.rootStride]);
    const int64_t at = (row * pass.radix + output) * pass.width + column;
    storeSome(pass.to.real + at, hn::NegMulAdd(sum.imaginary, sine, sum.real * cosine), lanes);
    storeSome(pass.to.imaginary + at, hn::MulAdd(sum.real, sine, sum.imaginary * cosine), lanes);
  }

  HWY_INLINE void ofTwo() const {
    const Phasors a = read(0);
    const Phasors b = read(1);
    write(0, plus(a, b));
    write(1, minus(a, b));
  }

  HWY_INLINE void ofFour() const {
    const std::array x{read(0), read(1), read(2), read(3)};
    const Phasors even = minus(x[0], x[2]);
    const Phasors odd = timesMinusI(minus(x[1], x[3]));
    write(0, plus(plus(x[0], x[2]), plus(x[1], x[3])));
    write(1, plus(even, odd));
    write(2, minus(plus(x[0], x[2]), plus(x[1], x[3])));
    write(3, minus(even, odd));
  }

  /// Inputs and outputs pair up with their mirror images, whose roots are conjugates.
  HWY_INLINE void ofOdd() const {
    const int64_t half = pass.radix / 2;
    std::array<Phasors, kLargestRadix / 2> sums;
    std::array<Phasors, kLargestRadix / 2> differences;
    const Phasors first = read(0);
    Phasors total = first;
    for (int64_t at = 0; at < half; ++at) {
      const Phasors a = read(at + 1);
      const Phasors b = read(pass.radix - 1 - at);
      sums[at] = plus(a, b);
      differences[at] = minus(a, b);
      total = plus(total, sums[at]);
    }
    write(0, total);
    for (int64_t output = 1; output <= half; ++output) {
      Phasors even = first;
      Phasors odd{zeros(), zeros()};
      for (int64_t at = 0, power = 0; at < half; ++at) {
        power += power + output < pass.radix ? output : output - pass.radix;
        const int64_t root = power * pass.count * pass.rootStride;
        even = addScaled(sums[at], pass.roots.real[root], even);
        odd = addScaled(differences[at], pass.roots.imaginary[root], odd);
      }
      write(output, minus(even, timesMinusI(odd)));
      write(pass.radix - output, plus(even, timesMinusI(odd)));
    }
  }
};

}  // namespace

void runButterflies(const FourierPass& pass, int64_t first, int64_t end) {
  Butterflies some{pass, first / pass.width, first % pass.width, 0};
  for (; first < end; first += some.lanes) {
    some.lanes = std::min({kLaneCount, some.pass.width - some.column, end - first});
    if (some.pass.radix == 4) {
      some.ofFour();
    } else if (some.pass.radix == 2) {
      some.ofTwo();
    } else {
      some.ofOdd();
    }
    some.column += some.lanes;
    if (some.column == some.pass.width) {
      some.column = 0;
      ++some.row;
    }
  }
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
