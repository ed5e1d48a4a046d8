#include "vector/paged_rows.h"

#include <algorithm>

#include "tensorport/kernels/activations.h"
#include "vector/span_tile.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::cpu::TENSORPORT_SET {
namespace {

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

/// The first tile takes the rows that are left over, and fetches for all.
template <typename Stored, int kRows = kMostPagedRows>
void gatherTiles(const StoredSpan<Stored>& span, const PagedQuery* queries, Gathering* gatherings,
                 int64_t count) {
  if ((count - kRows) % kMostPagedRows == 0) {
    SpanTile<Stored, kRows, true>(span, queries, gatherings).gather();
    for (int64_t row = kRows; row < count; row += kMostPagedRows) {
      SpanTile<Stored, kMostPagedRows, false>(span, queries + row, gatherings + row).gather();
    }
  } else if constexpr (kRows > 1) {
    gatherTiles<Stored, kRows - 1>(span, queries, gatherings, count);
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
    span.nextKeys[own] = reinterpret_cast<const Stored*>(head.start + next * head.pageBytes) +
                         kPageLength * head.depth;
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
