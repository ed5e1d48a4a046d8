#pragma once

// The attention of a few queries to one span of a cache of pages.

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>

#include "tensorport/kernels/activations.h"
#include "vector/curves.h"
#include "vector/paged_rows.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {

inline constexpr int kMostPagedRows = 6;
inline constexpr int64_t kPagesOfSpan = kSpanLength / kPageLength;
inline constexpr float kHiddenScore = -std::numeric_limits<float>::infinity();
inline constexpr hn::Rebind<hwy::float16_t, hn::ScalableTag<float>> kStoredHalves;

HWY_INLINE Floats loadStored(const float* source) { return load(source); }

HWY_INLINE Floats loadStored(const hwy::float16_t* source) {
  return hn::PromoteTo(kFloats, hn::LoadU(kStoredHalves, source));
}

/// What the sums of a gathering, and those of one more span, count for in their merger.
struct Shares {
  float whole = 1;
  float span = 0;

  /// Merges all but the sums.
  static HWY_INLINE Shares settle(Gathering& whole, float peak, float total) {
    const bool isHigher = peak > whole.peak;
    const float lesser =
        hn::GetLane(decay(splat(isHigher ? whole.peak - peak : peak - whole.peak)));
    const Shares shares = {.whole = isHigher ? lesser : 1, .span = isHigher ? 1 : lesser};
    whole.peak = std::max(whole.peak, peak);
    whole.total = whole.total * shares.whole + total * shares.span;
    return shares;
  }

  HWY_INLINE void merge(float* sums, Floats more, int64_t count) const {
    storeSome(sums, hn::MulAdd(more, splat(span), loadSome(sums, count) * splat(whole)), count);
  }
};

/// One span of one head. Its positions count from its own start.
template <typename Stored>
struct StoredSpan {
  /// Null for a page that no query reaches.
  std::array<const Stored*, kPagesOfSpan> values;
  /// The keys that take each page's place in the next span.
  std::array<const Stored*, kPagesOfSpan> nextKeys;
  int64_t start;
  int64_t depth;
  float scale;
  float softcap;
};

/// Some queries on one span. Each sum runs in one lane, in the order of depths or of positions.
template <typename Stored, int kRows, bool kFetches>
class SpanTile {
 public:
  SpanTile(const StoredSpan<Stored>& span, const PagedQuery* queries, Gathering* gatherings)
      : span_(span),
        queries_(queries),
        gatherings_(gatherings),
        first_(within(queries[0].first)),
        end_(within(queries[kRows - 1].end)) {}

  HWY_NOINLINE void gather() {
    if (first_ >= end_) {
      return;
    }
    inGroups(first_ / kLaneCount * kLaneCount, end_,
             [&](auto count, int64_t at) HWY_ATTR { score<decltype(count)::value>(at); });
    weigh();
    inGroups(0, span_.depth,
             [&](auto count, int64_t at) HWY_ATTR { mix<decltype(count)::value>(at); });
  }

 private:
  static constexpr bool kHasManyRegisters = !HWY_ARCH_X86 || HWY_TARGET <= HWY_AVX3;
  static constexpr int kMostVectors = kHasManyRegisters || kRows <= 3 ? 4 : 2;

  [[nodiscard]] int64_t within(int64_t position) const {
    return std::clamp<int64_t>(position - span_.start, 0, kSpanLength);
  }

  /// Covers a range with as few groups of vectors as it can. The last vector may pass `end`.
  template <int kVectors = kMostVectors, typename Body>
  static HWY_INLINE void inGroups(int64_t at, int64_t end, const Body& body) {
    for (; at + (kVectors - 1) * kLaneCount < end; at += kVectors * kLaneCount) {
      body(std::integral_constant<int, kVectors>(), at);
    }
    if constexpr (kVectors > 1) {
      inGroups<kVectors / 2>(at, end, body);
    }
  }

  /// Adds the products of one factor of each row with some vectors.
  template <int kVectors, typename FactorOf, typename SourceOf>
  static HWY_INLINE void accumulate(Floats (&sums)[kRows][kVectors], const FactorOf& factorOf,
                                    const SourceOf& sourceOf) {
    // Whichever are fewer stay in registers, while the others pass.
    constexpr bool kHoldsFactors = kRows < kVectors;
    TENSORPORT_UNROLL(24)
    for (int at = 0; at < kRows * kVectors; ++at) {
      const int row = kHoldsFactors ? at % kRows : at / kVectors;
      const int vector = kHoldsFactors ? at / kRows : at % kVectors;
      sums[row][vector] =
          hn::MulAdd(splat(factorOf(row)), loadStored(sourceOf(vector)), sums[row][vector]);
    }
  }

  template <int kVectors, typename Body>
  static HWY_INLINE void forEachSum(const Body& body) {
    TENSORPORT_UNROLL(6)
    for (int row = 0; row < kRows; ++row) {
      TENSORPORT_UNROLL(4)
      for (int vector = 0; vector < kVectors; ++vector) {
        body(row, vector);
      }
    }
  }

  template <typename Body>
  static HWY_INLINE void forEachRow(const Body& body) {
    forEachSum<1>([&](int row, int) HWY_ATTR { body(row); });
  }

  template <int64_t kLength>
  static HWY_INLINE void fetch(const Stored* block, int64_t offset) {
    prefetch<Cache::kL2, kLength * sizeof(Stored)>(reinterpret_cast<uintptr_t>(block) +
                                                   offset * sizeof(Stored));
  }

  /// For each key that it reads, it fetches a value, in the order of their addresses.
  template <int kVectors>
  HWY_NOINLINE void score(int64_t position) {
    constexpr int kVectorsOfPage = std::min<int>(kVectors, kPageLength / kLaneCount);
    constexpr int64_t kWidth = kVectorsOfPage * kLaneCount;
    const int64_t depth = span_.depth;
    const Stored* keys[kVectors];
    const Stored* values[kVectors];
    TENSORPORT_UNROLL(4)
    for (int vector = 0; vector < kVectors; ++vector) {
      const int64_t own = position + vector * kLaneCount;
      const Stored* page = span_.values[own / kPageLength];
      keys[vector] = page + kPageLength * depth + own % kPageLength;
      values[vector] = page + own % kPageLength * depth;
    }
    const float* factors[kRows];
    forEachRow([&](int row) { factors[row] = queries_[row].elements; });
    Floats sums[kRows][kVectors];
    forEachSum<kVectors>([&](int row, int vector) HWY_ATTR { sums[row][vector] = zeros(); });
    for (int64_t at = 0; at < depth; ++at) {
      TENSORPORT_UNROLL(4)
      for (int vector = 0; kFetches && vector < kVectors; vector += kVectorsOfPage) {
        fetch<kWidth>(values[vector], at * kWidth);
      }
      accumulate(
          sums, [&](int row) { return factors[row][at]; },
          [&](int vector) { return keys[vector] + at * kPageLength; });
    }
    const Floats scale = splat(span_.scale);
    forEachSum<kVectors>([&](int row, int vector) HWY_ATTR {
      store(weights_[row] + position + vector * kLaneCount, sums[row][vector] * scale);
    });
  }

  /// Caps a row's scores, and hides those of the positions that it does not see.
  HWY_INLINE void mask(int row, int64_t start) {
    float* scores = weights_[row];
    for (int64_t at = start; span_.softcap != 0 && at < end_; at += kLaneCount) {
      const Floats cap = splat(span_.softcap);
      store(scores + at, cap * hyperbolicTangent(load(scores + at) / cap));
    }
    const int64_t first = within(queries_[row].first);
    const int64_t end = within(queries_[row].end);
    for (int64_t at = start; at < first && at < end_; at += kLaneCount) {
      const auto isEarly = hn::FirstN(kFloats, first - at);
      store(scores + at, hn::IfThenElse(isEarly, splat(kHiddenScore), load(scores + at)));
    }
    for (int64_t at = end / kLaneCount * kLaneCount; at < end_; at += kLaneCount) {
      const auto isSeen = hn::FirstN(kFloats, std::max<int64_t>(end - at, 0));
      store(scores + at, hn::IfThenElse(isSeen, load(scores + at), splat(kHiddenScore)));
    }
  }

  /// Turns scores into weights. The rows take turns, which hides the latency of each.
  HWY_INLINE void weigh() {
    const int64_t start = first_ / kLaneCount * kLaneCount;
    const bool isWhole = within(queries_[kRows - 1].first) == 0 &&
                         within(queries_[0].end) == kSpanLength && span_.softcap == 0;
    for (int row = 0; !isWhole && row < kRows; ++row) {
      mask(row, start);
    }
    Floats peaks[kRows];
    Floats totals[kRows];
    // A peak that is finite gives a row that sees nothing weights of 0.
    forEachRow([&](int row) HWY_ATTR { peaks[row] = splat(kLeastPeak); });
    for (int64_t at = start; at < end_; at += kLaneCount) {
      forEachRow([&](int row)
                     HWY_ATTR { peaks[row] = greaterOr(load(weights_[row] + at), peaks[row]); });
    }
    forEachRow([&](int row) HWY_ATTR {
      peaks[row] = hn::MaxOfLanes(kFloats, peaks[row]);
      totals[row] = zeros();
    });
    for (int64_t at = start; at < end_; at += kLaneCount) {
      forEachRow([&](int row) HWY_ATTR {
        const Floats powers = decay(load(weights_[row] + at) - peaks[row]);
        store(weights_[row] + at, powers);
        totals[row] += powers;
      });
    }
    forEachRow([&](int row) HWY_ATTR {
      shares_[row] =
          Shares::settle(gatherings_[row], hn::GetLane(peaks[row]), sumOfLanes(totals[row]));
    });
  }

  /// Fetches the next span's keys. A vector that passes the end of a row of values stays in its
  /// page, where the keys follow.
  template <int kVectors>
  HWY_NOINLINE void mix(int64_t column) {
    const int64_t depth = span_.depth;
    Floats sums[kRows][kVectors];
    forEachSum<kVectors>([&](int row, int vector) HWY_ATTR { sums[row][vector] = zeros(); });
    for (int64_t at = first_; at < end_;) {
      const int64_t page = at / kPageLength;
      const int64_t end = std::min(end_, (page + 1) * kPageLength);
      const Stored* values = span_.values[page] + at % kPageLength * depth + column;
      const Stored* nextKeys = span_.nextKeys[page];
      int64_t ahead = column * kPageLength;
      for (; at < end; ++at, values += depth, ahead += kVectors * kLaneCount) {
        if constexpr (kFetches) {
          fetch<kVectors * kLaneCount>(nextKeys, ahead);
        }
        accumulate(
            sums, [&](int row) { return weights_[row][at]; },
            [&](int vector) { return values + vector * kLaneCount; });
      }
    }
    forEachSum<kVectors>([&](int row, int vector) HWY_ATTR {
      const int64_t own = column + vector * kLaneCount;
      shares_[row].merge(gatherings_[row].sums + own, sums[row][vector], depth - own);
    });
  }

  alignas(kCacheLineBytes) float weights_[kRows][kSpanLength];
  Shares shares_[kRows];
  const StoredSpan<Stored>& span_;
  const PagedQuery* queries_;
  Gathering* gatherings_;
  /// The positions that any of the rows sees.
  int64_t first_;
  int64_t end_;
};

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
