#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

/// The positions of one page.
inline constexpr int64_t kPageLength = 32;

/// A query takes a softmax over each span of so many positions, counted from the start of its
/// sequence, and merges those in order. So its bits depend on no other query, and on no thread.
inline constexpr int64_t kSpanLength = 4 * kPageLength;

inline constexpr float kLeastPeak = std::numeric_limits<float>::lowest();

/// One head of one layer in a borrowed cache. In each page it has values as `[kPageLength, depth]`,
/// and then keys as `[depth, kPageLength]`.
struct PagedHead {
  std::byte* start;  ///< In page 0.
  int64_t pageBytes;
  int64_t depth;
  bool isHalf;  ///< Whether it holds float16.
};

/// What a query has gathered from some spans, with weights that are relative to `peak`.
struct Gathering {
  float* sums;  ///< Borrowed, `depth` floats.
  float peak = kLeastPeak;
  float total = 0;
};

/// A query, and the positions that it sees.
struct PagedQuery {
  const float* elements;
  int64_t first;
  int64_t end;
};

/// Queries of one sequence that share a head of keys, in the order of their positions. Each array
/// is borrowed.
struct PagedRows {
  PagedHead head;
  const int32_t* pages;
  const PagedQuery* queries;
  int64_t count;
  float scale;
  float softcap;  ///< 0 for none.
};

TENSORPORT_DECLARE_FOR_EACH_SET(
    /// Writes one token's key and value at an offset in a page.
    void storeInPage(const PagedHead& head, int64_t page, int64_t offset, const float* key,
                     const float* value);

    /// Merges one span into each query's gathering.
    void gatherSpan(const PagedRows& rows, int64_t span, Gathering* gatherings);

    /// Gives `whole` the bits that `gatherSpan` would, from a gathering of that span alone.
    void mergeGathering(Gathering& whole, const Gathering& span, int64_t depth);

    /// Divides the sums by the total.
    void finishGathering(const Gathering& gathering, int64_t depth);)

}  // namespace tensorport::cpu
