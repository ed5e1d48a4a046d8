// Rows times panels. A group of weights is decoded into registers once, and stays there while every
// row is multiplied by it. So each sum gets the same terms in the same order, whatever the rows.

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "vector/packed_codings.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace packed {
namespace {

using kernels::TENSORPORT_SET::Cache;
using kernels::TENSORPORT_SET::kCacheLineBytes;
using kernels::TENSORPORT_SET::prefetch;
using kernels::TENSORPORT_SET::store;
using kernels::TENSORPORT_SET::storeSome;

/// The vectors of columns whose weights the registers hold.
constexpr int64_t kStripVectors = kLaneCount == 16 ? 2 : 1;

/// How far ahead the weights are fetched. A block's first group may need its last line.
constexpr uintptr_t leadFor(int64_t blockBytes) {
  return 3072 + std::min<int64_t>(blockBytes, 8192);
}

HWY_INLINE Ints repeated(const void* four) {
  int32_t bits = 0;
  std::memcpy(&bits, four, sizeof(bits));
  return hn::Set(kInts, bits);
}

HWY_INLINE Strip beside(const Strip& strip, int64_t vector) {
  return {strip.blocks, strip.panel, strip.block, strip.column + vector * kLaneCount};
}

/// A decoded group of a strip, for rounded input.
template <typename Coding, bool kTakesDots>
class RoundedWeights {
 public:
  using Input = RoundedGroup<Coding::kForm.group>;
  /// Enough to hide the latency of a dot product.
  static constexpr int64_t kRowsTogether = kTakesDots ? 4 : 1;

  HWY_INLINE RoundedWeights(const Strip& first, int64_t group) {
    TENSORPORT_UNROLL(2)
    for (int64_t vector = 0; vector < kStripVectors; ++vector) {
      const Strip strip = beside(first, vector);
      scales_[vector] = Coding::scale(strip, group);
      if constexpr (kHasMinima) minima_[vector] = Coding::minimum(strip, group);
      TENSORPORT_UNROLL(8)
      for (int64_t step = 0; step < kSteps; ++step) {
        codes_[vector][step] = Coding::codes(strip, group, step);
      }
    }
  }

  template <int64_t kRows>
  HWY_INLINE void addTo(float* sums, const Input* x) const {
    Ints dots[kRows][kStripVectors];
    TENSORPORT_UNROLL(8)
    for (int64_t at = 0; at < kRows * kStripVectors; ++at) {
      const int64_t row = at / kStripVectors;
      dots[row][at % kStripVectors] = kHasMinima ? hn::Zero(kInts) : hn::Set(kInts, x[row].total);
    }
    addProducts<kRows>(dots, x);
    TENSORPORT_UNROLL(8)
    for (int64_t at = 0; at < kRows * kStripVectors; ++at) {
      const int64_t row = at / kStripVectors;
      const int64_t vector = at % kStripVectors;
      Floats term = hn::ConvertTo(kFloats, dots[row][vector]) * scales_[vector];
      if constexpr (kHasMinima) {
        term = hn::MulAdd(minima_[vector], hn::BitCast(kFloats, repeated(&x[row].total)), term);
      }
      float* sum = sums + row * kPanelColumns + vector * kLaneCount;
      store(sum, hn::MulAdd(term, splat(x[row].scale), load(sum)));
    }
  }

 private:
  static constexpr int64_t kSteps = Coding::kForm.group / 4;
  static constexpr bool kHasMinima = Coding::kForm.hasMinima;

#ifdef TENSORPORT_BYTE_DOTS
  template <int64_t kRows>
    requires kTakesDots
  HWY_INLINE void addProducts(Ints (&dots)[kRows][kStripVectors], const Input* x) const {
    TENSORPORT_UNROLL(32)
    for (int64_t at = 0; at < kSteps * kRows; ++at) {
      const int64_t step = at / kRows;
      const ByteLanes four = hn::BitCast(kBytes, repeated(x[at % kRows].codes + step * 4));
      TENSORPORT_UNROLL(2)
      for (int64_t vector = 0; vector < kStripVectors; ++vector) {
        addDots(dots[at % kRows][vector], hn::BitCast(kBytes, codes_[vector][step]), four);
      }
    }
  }
#endif

  template <int64_t kRows>
    requires(!kTakesDots)
  HWY_INLINE void addProducts(Ints (&dots)[kRows][kStripVectors], const Input* x) const {
    TENSORPORT_UNROLL(2)
    for (int64_t vector = 0; vector < kStripVectors; ++vector) {
      if constexpr (Coding::kBits == 8) {
        dots[0][vector] += inPairs<0, 4>(vector, *x) + inPairs<4, 4>(vector, *x);
      } else {
        dots[0][vector] += inPairs<0, Coding::kBits>(vector, *x);
      }
    }
  }

  /// The products with some bits of each code, of which as many are added in 16 bits as must fit.
  template <int kFirst, int kCount>
  [[nodiscard]] HWY_INLINE Ints inPairs(int64_t vector, const Input& x) const {
    constexpr int64_t kRun = std::min<int64_t>(kSteps, 128 >> kCount);
    Ints total = hn::Zero(kInts);
    Shorts run = hn::Zero(kShorts);
    TENSORPORT_UNROLL(8)
    for (int64_t step = 0; step < kSteps; ++step) {
      const Quads whole = codes_[vector][step];
      const Quads some = kCount == Coding::kBits ? whole : fields(whole, kFirst, kCount);
      const auto four = hn::BitCast(hn::ScalableTag<int8_t>(), repeated(x.codes + step * 4));
      run += hn::SatWidenMulPairwiseAdd(kShorts, hn::BitCast(kBytes, some), four);
      if ((step + 1) % kRun == 0) {
        total += hn::WidenMulPairwiseAdd(kInts, run, hn::Set(kShorts, 1 << kFirst));
        run = hn::Zero(kShorts);
      }
    }
    return total;
  }

  Quads codes_[kStripVectors][kSteps];
  Floats scales_[kStripVectors];
  Floats minima_[kStripVectors];
};

/// A decoded group of a strip, for float input.
template <typename Coding>
class FloatWeights {
 public:
  static constexpr int64_t kSteps = Coding::kForm.group;
  static constexpr int64_t kRowsTogether = 4;

  struct Input {
    float elements[kSteps];
  };

  HWY_INLINE FloatWeights(const Strip& first, int64_t group) {
    TENSORPORT_UNROLL(2)
    for (int64_t vector = 0; vector < kStripVectors; ++vector) {
      const Strip strip = beside(first, vector);
      TENSORPORT_UNROLL(8)
      for (int64_t step = 0; step < kSteps; ++step) {
        weights_[vector][step] = Coding::weights(strip, group, step);
      }
    }
  }

  template <int64_t kRows>
  HWY_INLINE void addTo(float* sums, const Input* x) const {
    Floats terms[kRows * kStripVectors];
    TENSORPORT_UNROLL(8)
    for (int64_t step = 0; step < kSteps; ++step) {
      TENSORPORT_UNROLL(8)
      for (int64_t at = 0; at < kRows * kStripVectors; ++at) {
        const Floats weight = weights_[at % kStripVectors][step];
        const Floats element = splat(x[at / kStripVectors].elements[step]);
        terms[at] = step == 0 ? weight * element : hn::MulAdd(weight, element, terms[at]);
      }
    }
    TENSORPORT_UNROLL(8)
    for (int64_t at = 0; at < kRows * kStripVectors; ++at) {
      const int64_t vector = at % kStripVectors;
      float* sum = sums + at / kStripVectors * kPanelColumns + vector * kLaneCount;
      store(sum, terms[at] + load(sum));
    }
  }

 private:
  Floats weights_[kStripVectors][kSteps];
};

template <typename Weights>
HWY_INLINE void addRows(const Weights& weights, const typename Weights::Input* x, int64_t rowCount,
                        float* sums) {
  constexpr int64_t kRows = Weights::kRowsTogether;
  if constexpr (kRows > 1) {
    for (; rowCount >= kRows; rowCount -= kRows, x += kRows, sums += kRows * kPanelColumns) {
      weights.template addTo<kRows>(sums, x);
    }
  }
  for (; rowCount > 0; --rowCount, ++x, sums += kPanelColumns) {
    weights.template addTo<1>(sums, x);
  }
}

/// Fetches the lines where a panel's sums will go, for a few rows. Gives the other rows.
HWY_INLINE std::span<const ProductRow> fetchResults(std::span<const ProductRow> rows,
                                                    int64_t column) {
  const size_t count = std::min<size_t>(rows.size(), 4);
  for (const ProductRow& row : rows.first(count)) {
    prefetch<Cache::kL2, kPanelColumns * sizeof(float)>(
        reinterpret_cast<uintptr_t>(row.result + column));
  }
  return rows.subspan(count);
}

/// Adds to `[rows, kPanelColumns]` sums.
template <typename Coding, typename Weights>
HWY_INLINE void addPanel(const Blocks& blocks, const PanelProduct& product, const std::byte* panel,
                         int64_t firstColumn, float* HWY_RESTRICT sums) {
  const int64_t size = Coding::kBlockSize > 0 ? Coding::kBlockSize : blocks.size;
  const int64_t groupCount = size / Coding::kForm.group;
  const int64_t blockBytes = blocks.byteLength * kPanelColumns;
  const int64_t groupBytes = blockBytes / groupCount;
  const int64_t rowCount = std::ssize(product.rows);
  const auto* x = reinterpret_cast<const Weights::Input*>(product.input);
  const std::byte* block = panel + Coding::kHeaderBytes;
  std::span<const ProductRow> unfetched = product.rows;
  uintptr_t fetched = reinterpret_cast<uintptr_t>(block) + leadFor(blockBytes);
  for (int64_t rest = blocks.count; rest > 0; --rest, block += blockBytes) {
    uintptr_t ahead = reinterpret_cast<uintptr_t>(block) + leadFor(blockBytes);
    for (int64_t group = 0; group < groupCount; ++group, x += rowCount) {
      for (ahead += groupBytes; fetched < ahead; fetched += kCacheLineBytes) {
        prefetch<Cache::kL1>(fetched);
      }
      if (HWY_UNLIKELY(!unfetched.empty())) unfetched = fetchResults(unfetched, firstColumn);
      TENSORPORT_UNROLL(1)
      for (int64_t column = 0; column < kPanelColumns; column += kStripVectors * kLaneCount) {
        addRows(Weights({blocks, panel, block, column}, group), x, rowCount, sums + column);
      }
    }
  }
}

/// The same for one row. With AVX2, decoding would take longer than memory does, so the groups are
/// unrolled, which makes their shifts and offsets constants.
template <typename Coding, typename Weights>
HWY_INLINE void addPanelToRow(const Blocks& blocks, const PanelProduct& product,
                              const std::byte* panel, float* HWY_RESTRICT sums) {
  constexpr int64_t kGroups = Coding::kBlockSize / Coding::kForm.group;
  constexpr int64_t kStripColumns = kStripVectors * kLaneCount;
  const int64_t blockBytes = blocks.byteLength * kPanelColumns;
  constexpr int64_t kMostGroupBytes = Coding::kForm.group * kStripColumns * (Coding::kBits + 1) / 8;
  const auto groupBytes = static_cast<uintptr_t>(blocks.byteLength * kStripColumns / kGroups);
  const auto* x = reinterpret_cast<const Weights::Input*>(product.input);
  const std::byte* block = panel;
  for (int64_t rest = blocks.count; rest > 0; --rest, block += blockBytes, x += kGroups) {
    uintptr_t ahead = reinterpret_cast<uintptr_t>(block) + leadFor(blockBytes);
    TENSORPORT_UNROLL(1)
    for (int64_t column = 0; column < kPanelColumns; column += kStripColumns) {
      TENSORPORT_UNROLL(16)
      for (int64_t group = 0; group < kGroups; ++group, ahead += groupBytes) {
        prefetch<Cache::kL1, kMostGroupBytes>(ahead);
        Weights({blocks, panel, block, column}, group).template addTo<1>(sums + column, x + group);
      }
    }
  }
}

/// Moves the sums of the panel at `column` into the result, and leaves zeros.
HWY_NOINLINE void moveSums(const PanelProduct& product, int64_t column, float* sums) {
  const int64_t count = product.endColumn - column;
  for (const ProductRow& row : product.rows) {
    TENSORPORT_UNROLL(2)
    for (int64_t at = 0; at < kPanelColumns; at += kLaneCount, sums += kLaneCount) {
      if (at < count) storeSome(row.result + column + at, load(sums), count - at);
      store(sums, hn::Zero(kFloats));
    }
  }
}

template <typename Coding, typename Weights>
void multiplyPanels(const Blocks& shared, const PanelProduct& product) {
  const Blocks blocks = shared;
  HWY_ALIGN float sums[kMostBandRows * kPanelColumns];
  std::fill_n(sums, product.rows.size() * kPanelColumns, 0.0F);
  const std::byte* panel = product.panels;
  for (int64_t column = product.firstColumn; column < product.endColumn; column += kPanelColumns) {
    if constexpr (kLaneCount == 8 && Coding::kIsUnrolled) {
      if (product.rows.size() == 1)
        addPanelToRow<Coding, Weights>(blocks, product, panel, sums);
      else
        addPanel<Coding, Weights>(blocks, product, panel, column, sums);
    } else {
      addPanel<Coding, Weights>(blocks, product, panel, column, sums);
    }
    moveSums(product, column, sums);
    panel += Coding::kHeaderBytes + blocks.count * blocks.byteLength * kPanelColumns;
  }
}

template <typename Coding>
PanelRoutine rounding([[maybe_unused]] bool takesDots) {
#ifdef TENSORPORT_BYTE_DOTS
  if (takesDots) return {Coding::kForm, multiplyPanels<Coding, RoundedWeights<Coding, true>>};
#endif
  return {Coding::kForm, multiplyPanels<Coding, RoundedWeights<Coding, false>>};
}

template <typename Coding>
PanelRoutine floating() {
  return {Coding::kForm, multiplyPanels<Coding, FloatWeights<Coding>>};
}

template <int kBits>
PanelRoutine routineForBits(const Blocks& blocks, bool roundsInput, bool takesDots) {
  if (!roundsInput) return floating<FloatingBits<kBits>>();
  if (blocks.size == 16) return rounding<RoundingBits<kBits, 16>>(takesDots);
  if (kBits == 4 && blocks.zeroBytes == 0) return rounding<RoundingBits<4, 32, 8>>(takesDots);
  return rounding<RoundingBits<kBits, 32>>(takesDots);
}

PanelRoutine routineFor(const Blocks& blocks, bool roundsInput, bool takesDots) {
  switch (blocks.coding) {
    case LaneCoding::kQ40:
      return rounding<Nibbles<4, 8>>(takesDots);
    case LaneCoding::kQ41:
      return rounding<Nibbles<4, 0>>(takesDots);
    case LaneCoding::kQ50:
      return rounding<Nibbles<5, 16>>(takesDots);
    case LaneCoding::kQ51:
      return rounding<Nibbles<5, 0>>(takesDots);
    case LaneCoding::kQ80:
      return rounding<Q80>(takesDots);
    case LaneCoding::kQ2K:
      return rounding<Q2K>(takesDots);
    case LaneCoding::kQ3K:
      return rounding<Q3K>(takesDots);
    case LaneCoding::kQ4K:
      return rounding<NibblesK<4>>(takesDots);
    case LaneCoding::kQ5K:
      return rounding<NibblesK<5>>(takesDots);
    case LaneCoding::kQ6K:
      return rounding<Q6K>(takesDots);
    case LaneCoding::kIq4Nl:
      return rounding<Iq4Nl>(takesDots);
    case LaneCoding::kIq4Xs:
      return rounding<Iq4Xs>(takesDots);
    case LaneCoding::kMxfp4:
      return rounding<Mxfp4>(takesDots);
    case LaneCoding::kTq20:
      return rounding<Tq20>(takesDots);
    case LaneCoding::kFloat16:
      return floating<Halves16<hwy::float16_t>>();
    case LaneCoding::kBfloat16:
      return floating<Halves16<hwy::bfloat16_t>>();
    case LaneCoding::kTable:
      return floating<Table>();
    default:
      if (blocks.bits == 2) return routineForBits<2>(blocks, roundsInput, takesDots);
      if (blocks.bits == 4) return routineForBits<4>(blocks, roundsInput, takesDots);
      return routineForBits<8>(blocks, roundsInput, takesDots);
  }
}

}  // namespace
}  // namespace packed

PanelRoutine panelRoutineFor(const Blocks& blocks, bool roundsInput, bool takesDots) {
  return packed::routineFor(blocks, roundsInput, takesDots);
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
