// Several signals are transformed side by side, so that vectors lie across them. A length with a
// large prime factor becomes a convolution of a power of two, by Bluestein's jk = (j² + k² - (k -
// j)²) / 2.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>

#include "elements/tasks.h"
#include "steps/composites/operands.h"
#include "vector/butterflies.h"

namespace tensorport::cpu {
namespace {

/// The square of a position must fit in an int64.
constexpr int64_t kLongestSignal = int64_t{1} << 30;
/// As many complex numbers as stay in the cache from one pass to the next.
constexpr int64_t kWaveElements = 1 << 16;
constexpr int64_t kWidestVector = 16;
/// As a share of the first bin.
constexpr float kLeastRounding = 0x1p-32F;

template <typename T>
struct Phasor {
  T real;
  T imaginary;

  Phasor operator*(Phasor other) const {
    return {real * other.real - imaginary * other.imaginary,
            real * other.imaginary + imaginary * other.real};
  }
};

/// exp(-2πi × power / order)
Phasor<double> rootOf(int64_t power, int64_t order) {
  const double angle =
      -2 * std::numbers::pi * static_cast<double>(power) / static_cast<double>(order);
  return {std::cos(angle), std::sin(angle)};
}

Phasor<float> phasorAt(Planes planes, int64_t at) {
  return {planes.real[at], planes.imaginary[at]};
}

template <typename T>
void setPhasor(Planes planes, int64_t at, Phasor<T> number) {
  planes.real[at] = static_cast<float>(number.real);
  planes.imaginary[at] = static_cast<float>(number.imaginary);
}

/// The inverse transform is the forward one, with the parts swapped before it and after it.
Planes swapped(Planes planes) { return {planes.imaginary, planes.real}; }

/// That of the next pass, or 0 if the length has no small factor.
int64_t radixFor(int64_t length) {
  if (length % 4 == 0) {
    return 4;
  }
  for (int64_t radix = 2; radix <= kLargestRadix; ++radix) {
    if (length % radix == 0) {
      return radix;
    }
  }
  return 0;
}

/// The length of the transforms that give one of `length`.
int64_t workingLength(int64_t length) {
  int64_t rest = length;
  for (int64_t radix = radixFor(rest); radix > 0; radix = radixFor(rest)) {
    rest /= radix;
  }
  return rest == 1 ? length
                   : static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(2 * length - 1)));
}

/// One run. It takes `width_` signals at a time, as `[size_, width_]`.
class Transform {
 public:
  Transform(const View& x, Carver& carver)
      : signals_(around(x, static_cast<int64_t>(x.rank()) - 2)),
        size_(workingLength(signals_.length)),
        width_(std::min(signals_.outer, widthFor(size_))),
        roots_(carve(carver, size_)),
        chirp_(carve(carver, isConvolution() ? signals_.length : 0)),
        filter_(carve(carver, isConvolution() ? size_ : 0)),
        wave_(carve(carver, size_ * width_)),
        spare_(carve(carver, size_ * width_)) {}

  [[nodiscard]] double work() const {
    const auto bits = static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(size_)));
    const int64_t passes = isConvolution() ? 2 * bits : bits;
    return workOf(signals_.outer * size_, 4 * passes + 2 * kScalarCost);
  }

  void run(const Call& call, bool isInverse, kernels::InstructionSet set) {
    threads_ = &call.threads;
    butterflies_ = TENSORPORT_FOR_SET(set, runButterflies);
    tabulateRoots();
    if (isConvolution()) {
      tabulateFilter();
    }
    const int64_t most = width_;
    for (int64_t first = 0; first < signals_.outer; first += most) {
      width_ = std::min(most, signals_.outer - first);
      const float* x = call.operand(0).as<float>() + first * signals_.length * signals_.inner;
      read(x, isInverse ? swapped(wave_) : wave_);
      if (isConvolution()) {
        convolve();
      } else {
        transform(width_);
      }
      const int64_t bins = call.result().shape[call.result().rank() - 2];
      write(x, isInverse ? swapped(wave_) : wave_, bins,
            call.result().as<float>() + first * bins * 2);
    }
  }

 private:
  /// Odd multiples of a vector, whose rows do not fall into the same few sets of a cache.
  static int64_t widthFor(int64_t size) {
    const int64_t vectors = kWaveElements / size / kWidestVector;
    return size > kWaveElements ? 1 : (std::max<int64_t>(vectors - 1, 0) | 1) * kWidestVector;
  }

  static Planes carve(Carver& carver, int64_t count) {
    return {carver.take<float>(count + kWidestVector), carver.take<float>(count + kWidestVector)};
  }

  [[nodiscard]] bool isConvolution() const { return size_ != signals_.length; }

  void tabulateRoots() const {
    // Each is the last one times the first, which in float64 drifts by far less than a float32
    // holds.
    const Phasor<double> turn = rootOf(1, size_);
    inParallel(*threads_, size_, 8 * kScalarCost, [&](int64_t at, int64_t end) {
      for (Phasor<double> root = rootOf(at, size_); at < end; ++at, root = root * turn) {
        setPhasor(roots_, at, root);
      }
    });
  }

  void tabulateFilter() {
    const int64_t length = signals_.length;
    inParallel(*threads_, length, 64 * kScalarCost, [&](int64_t at, int64_t end) {
      for (; at < end; ++at) {
        setPhasor(chirp_, at, rootOf(at * at % (2 * length), 2 * length));
      }
    });
    const float scale = 1 / static_cast<float>(size_);
    inParallel(*threads_, size_, 2 * kScalarCost, [&](int64_t at, int64_t end) {
      for (; at < end; ++at) {
        const int64_t distance = std::min(at, size_ - at);
        const Phasor<float> chirp =
            distance < length ? phasorAt(chirp_, distance) : Phasor<float>{};
        setPhasor(wave_, at, Phasor<float>{chirp.real * scale, -chirp.imaginary * scale});
      }
    });
    transform(1);
    inParallel(*threads_, size_, kScalarCost, [&](int64_t at, int64_t end) {
      for (; at < end; ++at) {
        setPhasor(filter_, at, phasorAt(wave_, at));
      }
    });
  }

  /// Transforms `wave_` as `[size_, width]`.
  void transform(int64_t width) {
    for (int64_t length = size_; length > 1;) {
      const int64_t radix = radixFor(length);
      const FourierPass pass{wave_, spare_, roots_, size_ / length, radix, length / radix, width};
      const int64_t cost = radix * (radix + 4) * kWidestVector / std::min(width, kWidestVector);
      inParallel(*threads_, pass.count * width, cost,
                 [&](int64_t first, int64_t end) { butterflies_(pass, first, end); });
      std::swap(wave_, spare_);
      length /= radix;
      width *= radix;
    }
  }

  /// Multiplies the first rows of `wave_` by `factors`, and clears the others up to `rows`.
  void multiplyRows(Planes factors, int64_t count, int64_t rows) const {
    inParallel(*threads_, rows, width_ * 2 * kScalarCost, [&](int64_t row, int64_t end) {
      for (; row < end; ++row) {
        for (int64_t at = row * width_; at < (row + 1) * width_; ++at) {
          setPhasor(wave_, at,
                    row < count ? phasorAt(wave_, at) * phasorAt(factors, row) : Phasor<float>{});
        }
      }
    });
  }

  void convolve() {
    multiplyRows(chirp_, signals_.length, size_);
    transform(width_);
    multiplyRows(filter_, size_, size_);
    wave_ = swapped(wave_);
    transform(width_);
    wave_ = swapped(wave_);
    multiplyRows(chirp_, signals_.length, signals_.length);
  }

  void read(const float* x, Planes wave) const {
    const int64_t width = width_;
    inParallel(*threads_, signals_.length, width * kScalarCost, [&](int64_t row, int64_t end) {
      for (; row < end; ++row) {
        for (int64_t signal = 0; signal < width; ++signal) {
          const float* sample = x + (signal * signals_.length + row) * signals_.inner;
          setPhasor(wave, row * width + signal,
                    Phasor<float>{sample[0], signals_.inner == 2 ? sample[1] : 0});
        }
      }
    });
  }

  void write(const float* x, Planes wave, int64_t bins, float* result) const {
    const int64_t width = width_;
    inParallel(*threads_, bins, width * kScalarCost, [&](int64_t bin, int64_t end) {
      for (; bin < end; ++bin) {
        const bool isOwnMirror = bin == 0 || 2 * bin == signals_.length;
        for (int64_t signal = 0; signal < width; ++signal) {
          Phasor<float> sum = phasorAt(wave, bin * width + signal);
          // Butterflies can cancel exactly where other runtimes leave rounding, and a phase would
          // be 0 / 0.
          if (sum.real == 0 && sum.imaginary == 0) {
            sum.imaginary = std::abs(wave.real[signal]) * kLeastRounding;
          }
          if (isOwnMirror) {
            sum = mended(sum, x + signal * signals_.length * signals_.inner, bin > 0);
          }
          result[(signal * bins + bin) * 2] = sum.real;
          result[(signal * bins + bin) * 2 + 1] = sum.imaginary;
        }
      }
    });
  }

  /// The roots of a bin that is its own mirror image are ±1, so a signal's real part adds nothing
  /// to its imaginary part. Rounding would, and its sign would turn a phase of π into -π.
  [[nodiscard]] Phasor<float> mended(Phasor<float> sum, const float* x, bool alternates) const {
    double exact = 0;
    for (int64_t at = 0; signals_.inner == 2 && at < signals_.length; ++at) {
      exact += alternates && at % 2 == 1 ? -x[2 * at + 1] : x[2 * at + 1];
    }
    const float rounding = std::abs(sum.imaginary - static_cast<float>(exact));
    return {sum.real == 0 ? rounding : sum.real,
            std::isfinite(rounding) ? static_cast<float>(exact) : sum.imaginary};
  }

  /// How many there are, their length, and the parts of a sample.
  Around signals_;
  int64_t size_;
  int64_t width_;
  Planes roots_;
  Planes chirp_;
  Planes filter_;
  Planes wave_;
  Planes spare_;
  kernels::Threads* threads_ = nullptr;
  decltype(&baseline::runButterflies) butterflies_ = nullptr;
};

class Fourier final : public Step {
 public:
  explicit Fourier(const Definition& definition)
      : isInverse_(definition.attributes["inverse"].boolean()), set_(definition.instructionSet) {
    definition.requireCounts(1, 1);
  }

  void plan(Planning& planning) const override {
    const View& x = planning.operand(0);
    takeDense(planning, 0, DType::kFloat32, x.shape);
    const int64_t axis = static_cast<int64_t>(x.rank()) - 2;
    const auto [count, length, parts] = around(x, axis);
    require(parts == 1 || parts == 2, "its last axis must have 1 real or 2 complex parts");
    require(length > 0 && length <= kLongestSignal, "its length must be from 1 to 2^30");
    Dims shape = x.shape;
    shape[axis] = around(planning.result(), axis).length;
    shape.back() = 2;
    require(shape[axis] <= length, "it cannot give more bins than its length");
    planning.requireResult(0, x.dtype, shape);
    Carver carver;
    planning.stateWork(Transform(x, carver).work());
    planning.reserveScratch(count > 0 ? carver.byteLength() : 0);
  }

  void run(const Call& call) const override {
    Carver carver(call.scratch.data());
    Transform(call.operand(0), carver).run(call, isInverse_, set_);
  }

 private:
  bool isInverse_;
  kernels::InstructionSet set_;
};

const Registration kFourier("fourier", makeStep<Fourier>);

}  // namespace
}  // namespace tensorport::cpu
