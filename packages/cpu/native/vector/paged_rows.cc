#include "vector/paged_rows.h"

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>

#include "tensorport/kernels/activations.h"
#include "vector/curves.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace {

constexpr int kMostPagedRows = 6;
constexpr int64_t kPagesOfSpan = kSpanLength / kPageLength;
constexpr float kHiddenScore = -std::numeric_limits<float>::infinity();
constexpr hn::Rebind<hwy::float16_t, hn::ScalableTag<float>> kStoredHalves;

HWY_INLINE Floats loadStored(const float* source) { return load(source); }

HWY_INLINE Floats loadStored(const hwy::float16_t* source) {
  return hn::PromoteTo(kFloats, hn::LoadU(kStoredHalves, source));
}

HWY_INLINE void narrowInto(float* target, Floats x) { store(target, x); }

HWY_INLINE void narrowInto(hwy::float16_t* target, Floats x) {
  constexpr float kGreatest = 65504;
  const Floats held = clamped(x, splat(-kGreatest), splat(kGreatest));
  hn::StoreU(hn::DemoteTo(kStoredHalves, held), kStoredHalves, target);
}

template <typename Stored>
void storeAs(const PagedHead& head, int64_t page, int64_t offset, const float* key,
             const float* value) {
  const int64_t depth = head.depth;
  auto* values = reinterpret_cast<Stored*>(head.start + page * head.pageBytes);
  Stored* keys = values + kPageLength * depth;
  for (int64_t first = 0; first < depth; first += kLaneCount) {
    const int64_t count = std::min(kLaneCount, depth - first);
    Stored narrow[2][kLaneCount];
    narrowInto(narrow[0], loadSome(key + first, count));
    narrowInto(narrow[1], loadSome(value + first, count));
    for (int64_t lane = 0; lane < count; ++lane) {
      keys[(first + lane) * kPageLength + offset] = narrow[0][lane];
      values[offset * depth + first + lane] = narrow[1][lane];
    }
  }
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
  /// From each page's values to the keys that take its place in the next span, in bytes.
  std::array<uintptr_t, kPagesOfSpan> toNextKeys;
  int64_t start;
  int64_t depth;
  float scale;
  float softcap;
};

/// Some queries on one span. Each sum runs in one lane, in the order of depths or of positions.
template <typename Stored, int kRows>
class SpanTile {
 public:
  SpanTile(const StoredSpan<Stored>& span, const PagedQuery* queries, Gathering* gatherings)
      : span_(span),
        queries_(queries),
        gatherings_(gatherings),
        first_(within(queries[0].first)),
        end_(within(queries[kRows - 1].end)) {}

  void gather() {
    if (first_ >= end_) {
      return;
    }
    inGroups(first_ / kLaneCount * kLaneCount, end_,
             [&](auto count, int64_t at) HWY_ATTR { score<decltype(count)::value>(at); });
    for (int row = 0; row < kRows; ++row) {
      weigh(row);
    }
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

  /// Adds the products of one factor of each row with some vectors, and fetches `ahead` of those.
  template <int kVectors, typename FactorOf, typename SourceOf>
  static HWY_INLINE void accumulate(Floats (&sums)[kRows][kVectors], const FactorOf& factorOf,
                                    const SourceOf& sourceOf, uintptr_t ahead) {
    constexpr int kVectorsOfLine = kCacheLineBytes / (kLaneCount * sizeof(Stored));
    Floats vectors[kVectors];
    TENSORPORT_UNROLL(4)
    for (int vector = 0; vector < kVectors; ++vector) {
      if (vector % kVectorsOfLine == 0) {
        prefetch<Cache::kL1>(reinterpret_cast<uintptr_t>(sourceOf(vector)) + ahead);
      }
      vectors[vector] = loadStored(sourceOf(vector));
    }
    TENSORPORT_UNROLL(6)
    for (int row = 0; row < kRows; ++row) {
      const Floats factor = splat(factorOf(row));
      TENSORPORT_UNROLL(4)
      for (int vector = 0; vector < kVectors; ++vector) {
        sums[row][vector] = hn::MulAdd(factor, vectors[vector], sums[row][vector]);
      }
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

  template <int kVectors>
  HWY_NOINLINE void score(int64_t position) {
    const int64_t depth = span_.depth;
    const Stored* keys[kVectors];
    for (int vector = 0; vector < kVectors; ++vector) {
      const int64_t own = position + vector * kLaneCount;
      keys[vector] = span_.values[own / kPageLength] + kPageLength * depth + own % kPageLength;
    }
    const uintptr_t toValues = -static_cast<uintptr_t>(kPageLength * depth * sizeof(Stored));
    Floats sums[kRows][kVectors];
    forEachSum<kVectors>([&](int row, int vector) HWY_ATTR { sums[row][vector] = zeros(); });
    for (int64_t at = 0; at < depth; ++at) {
      accumulate(
          sums, [&](int row) { return queries_[row].elements[at]; },
          [&](int vector) { return keys[vector] + at * kPageLength; }, toValues);
    }
    const Floats scale = splat(span_.scale);
    forEachSum<kVectors>([&](int row, int vector) HWY_ATTR {
      store(weights_[row] + position + vector * kLaneCount, sums[row][vector] * scale);
    });
  }

  /// Turns a row's scores into weights, which are 0 for the positions that it does not see.
  HWY_INLINE void weigh(int row) {
    float* weights = weights_[row];
    const int64_t first = within(queries_[row].first);
    const int64_t end = within(queries_[row].end);
    const int64_t start = first_ / kLaneCount * kLaneCount;
    if (first >= end) {
      std::fill(weights + first_, weights + end_, 0.0F);
      return;
    }
    for (int64_t at = start; span_.softcap != 0 && at < end_; at += kLaneCount) {
      const Floats cap = splat(span_.softcap);
      store(weights + at, cap * hyperbolicTangent(load(weights + at) / cap));
    }
    Floats peaks = splat(kHiddenScore);
    for (int64_t at = start; at < end_; at += kLaneCount) {
      Floats scores = load(weights + at);
      if (at < first || at + kLaneCount > end) {
        const Floats places = hn::Iota(kFloats, static_cast<float>(at));
        const auto isSeen = hn::And(places >= splat(static_cast<float>(first)),
                                    places < splat(static_cast<float>(end)));
        scores = hn::IfThenElse(isSeen, scores, splat(kHiddenScore));
        store(weights + at, scores);
      }
      peaks = greaterOr(scores, peaks);
    }
    peaks = hn::MaxOfLanes(kFloats, peaks);
    Floats totals = zeros();
    for (int64_t at = start; at < end_; at += kLaneCount) {
      const Floats powers = decay(load(weights + at) - peaks);
      store(weights + at, powers);
      totals += powers;
    }
    shares_[row] = Shares::settle(gatherings_[row], hn::GetLane(peaks), sumOfLanes(totals));
  }

  /// A vector that passes the end of a row of values stays in its page, where the keys follow.
  template <int kVectors>
  HWY_NOINLINE void mix(int64_t column) {
    const int64_t depth = span_.depth;
    Floats sums[kRows][kVectors];
    forEachSum<kVectors>([&](int row, int vector) HWY_ATTR { sums[row][vector] = zeros(); });
    for (int64_t at = first_; at < end_;) {
      const int64_t page = at / kPageLength;
      const int64_t end = std::min(end_, (page + 1) * kPageLength);
      const Stored* values = span_.values[page] + at % kPageLength * depth + column;
      for (; at < end; ++at, values += depth) {
        accumulate(
            sums, [&](int row) { return weights_[row][at]; },
            [&](int vector) { return values + vector * kLaneCount; }, span_.toNextKeys[page]);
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

template <typename Stored, int kRows = kMostPagedRows>
void gatherTiles(const StoredSpan<Stored>& span, const PagedQuery* queries, Gathering* gatherings,
                 int64_t count) {
  int64_t row = 0;
  for (; row + kRows <= count; row += kRows) {
    SpanTile<Stored, kRows>(span, queries + row, gatherings + row).gather();
  }
  if constexpr (kRows > 1) {
    gatherTiles<Stored, kRows - 1>(span, queries + row, gatherings + row, count - row);
  }
}

template <typename Stored>
void gatherSpanOf(const PagedRows& rows, int64_t index, Gathering* gatherings) {
  const PagedHead& head = rows.head;
  const int64_t lastPage = (rows.queries[rows.count - 1].end - 1) / kPageLength;
  StoredSpan<Stored> span = {.start = index * kSpanLength,
                             .depth = head.depth,
                             .scale = rows.scale,
                             .softcap = rows.softcap};
  for (int64_t own = 0, at = index * kPagesOfSpan; own < kPagesOfSpan && at <= lastPage;
       ++own, ++at) {
    const int64_t page = rows.pages[at];
    const int64_t next = at + kPagesOfSpan <= lastPage ? rows.pages[at + kPagesOfSpan] : page;
    span.values[own] = reinterpret_cast<const Stored*>(head.start + page * head.pageBytes);
    span.toNextKeys[own] = static_cast<uintptr_t>((next - page) * head.pageBytes) +
                           kPageLength * head.depth * sizeof(Stored);
  }
  gatherTiles(span, rows.queries, gatherings, rows.count);
}

}  // namespace

void storeInPage(const PagedHead& head, int64_t page, int64_t offset, const float* key,
                 const float* value) {
  (head.isHalf ? storeAs<hwy::float16_t> : storeAs<float>)(head, page, offset, key, value);
}

void gatherSpan(const PagedRows& rows, int64_t span, Gathering* gatherings) {
  (rows.head.isHalf ? gatherSpanOf<hwy::float16_t> : gatherSpanOf<float>)(rows, span, gatherings);
}

void mergeGathering(Gathering& whole, const Gathering& span, int64_t depth) {
  if (span.total == 0) {
    return;
  }
  const Shares shares = Shares::settle(whole, span.peak, span.total);
  for (int64_t at = 0; at < depth; at += kLaneCount) {
    shares.merge(whole.sums + at, loadSome(span.sums + at, depth - at), depth - at);
  }
}

void finishGathering(const Gathering& gathering, int64_t depth) {
  const Floats factor = splat(1 / gathering.total);
  for (int64_t at = 0; at < depth; at += kLaneCount) {
    storeSome(gathering.sums + at, loadSome(gathering.sums + at, depth - at) * factor, depth - at);
  }
}

}  // namespace tensorport::cpu::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
