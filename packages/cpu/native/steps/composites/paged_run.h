#pragma once

// How one run of `pagedAttention` is cut into tasks.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "elements/tasks.h"
#include "steps/composites/operands.h"
#include "vector/paged_rows.h"

namespace tensorport::cpu {

struct PagedLayer {
  int64_t layer;
  int64_t window;
  float scale;
  float softcap;
  kernels::InstructionSet set;
};

/// The sizes of one run, and the arrays in its scratch.
struct PagedLayout {
  enum Operand : uint8_t { kCache, kQueries, kKeys, kValues, kPages, kStarts, kPositions, kCount };

  PagedLayout(const Values& values, Carver& carver)
      : tokenCount(values.operand(kQueries).shape[0]),
        headCount(values.operand(kQueries).shape[1]),
        keyHeadCount(values.operand(kCache).shape[2]),
        depth(values.operand(kQueries).shape[2]),
        pageCount(values.operand(kPages).count()),
        partCount(partCountOf()),
        pages(carver.take<int32_t>(pageCount)),
        starts(carver.take<int32_t>(tokenCount)),
        positions(carver.take<int32_t>(tokenCount)),
        parts(carver.take<Gathering>(partCount)),
        partSums(carver.take<float>(partCount * depth)) {}

  /// Enough for each span of a few tokens. More tokens keep the threads busy as they are.
  [[nodiscard]] int64_t partCountOf() const {
    constexpr double kMostFloats = 1 << 22;
    constexpr int64_t kFewTokens = 8;
    const int64_t spanCount = pageCount / (kSpanLength / kPageLength) + 1;
    const double count = static_cast<double>(std::min(tokenCount, kFewTokens) * headCount) *
                         static_cast<double>(spanCount);
    return static_cast<int64_t>(std::min(count, kMostFloats / static_cast<double>(depth + 4)));
  }

  int64_t tokenCount;
  int64_t headCount;
  int64_t keyHeadCount;
  int64_t depth;
  int64_t pageCount;
  int64_t partCount;
  /// Copies, since another thread may change an operand that is lent.
  int32_t* pages;
  int32_t* starts;
  int32_t* positions;
  /// The gatherings of single spans, which wait for those before them.
  Gathering* parts;
  float* partSums;
};

/// One run. Its work is a line of units, each of which is one span of one bundle of queries.
class PagedRun : PagedLayout {
 public:
  PagedRun(const Call& call, const PagedLayer& layer, Carver carver)
      : PagedLayout(call, carver), call_(call), layer_(layer), sharing_(headCount / keyHeadCount) {}

  void run() {
    readIndices();
    storeTokens();
    bundleQueries();
    const int64_t threadCount = call_.threads.countFor(work_);
    const int64_t bundleCount = std::ssize(bundles_);
    constexpr int64_t kAmpleBundles = 4;
    if (threadCount > 1 && bundleCount < kAmpleBundles * threadCount &&
        unitCount_ <= partCount / mostRows_) {
      gatherInShares(threadCount);
      return;
    }
    call_.threads.parallelFor(threadCount, bundleCount, [&](int64_t task, int64_t) {
      std::array<Gathering, kMostRows> wholes;
      gatherFromStart(bundles_[task], bundles_[task].spanCount, wholes.data());
    });
  }

 private:
  static constexpr int64_t kMostRows = 48;
  /// The multiplications of about a millisecond.
  static constexpr int64_t kTaskWork = int64_t{1} << 26;
  /// Fetching a key takes as long as so many queries' products with it.
  static constexpr int64_t kRowsPerFetch = 6;

  /// Queries of one sequence and one head of keys. A row is `token * sharing_ + query of the head`.
  struct Bundle {
    int64_t head;
    int64_t firstRow;
    int64_t rowCount;
    int64_t firstSpan;
    int64_t spanCount;
    int64_t firstUnit;
    /// How many spans it has gathered in order. Each later one is a part.
    int64_t mergedCount = 0;
  };

  using Queries = std::array<PagedQuery, kMostRows>;

  void readIndices() const {
    std::copy_n(call_.operand(kPages).as<int32_t>(), pageCount, pages);
    std::copy_n(call_.operand(kStarts).as<int32_t>(), tokenCount, starts);
    std::copy_n(call_.operand(kPositions).as<int32_t>(), tokenCount, positions);
    for (const int32_t page : std::span(pages, pageCount)) {
      require(page >= 0 && page < call_.operand(kCache).shape[0], "a page is not in the cache");
    }
    for (int64_t token = 0; token < tokenCount; ++token) {
      require(starts[token] >= 0 && positions[token] >= 0 &&
                  starts[token] + positions[token] / kPageLength < pageCount,
              "a token lies outside the pages that are listed");
    }
  }

  [[nodiscard]] PagedHead headOf(int64_t head) const {
    const View& cache = call_.result(0);
    const int64_t headBytes = 2 * kPageLength * depth * widthOf(cache.dtype);
    return {.start = cache.data + (layer_.layer * keyHeadCount + head) * headBytes,
            .pageBytes = cache.shape[1] * keyHeadCount * headBytes,
            .depth = depth,
            .isHalf = cache.dtype == DType::kFloat16};
  }

  [[nodiscard]] const float* rowOf(Operand operand, int64_t token, int64_t head) const {
    const View& view = call_.operand(operand);
    return view.as<float>() + token * view.strides[0] + head * view.strides[1];
  }

  void storeTokens() const {
    const auto store = TENSORPORT_FOR_SET(layer_.set, storeInPage);
    inParallel(call_.threads, keyHeadCount * tokenCount, depth * kScalarCost,
               [&](int64_t at, int64_t end) {
                 for (; at < end; ++at) {
                   const int64_t head = at / tokenCount;
                   const int64_t token = at % tokenCount;
                   store(headOf(head), pages[starts[token] + positions[token] / kPageLength],
                         positions[token] % kPageLength, rowOf(kKeys, token, head),
                         rowOf(kValues, token, head));
                 }
               });
  }

  [[nodiscard]] int64_t firstSeenBy(int64_t token) const {
    return std::max<int64_t>(int64_t{positions[token]} + 1 - layer_.window, 0);
  }

  void bundleQueries() {
    for (int64_t first = 0, end = 1; first < tokenCount; first = end++) {
      while (end < tokenCount && starts[end] == starts[first] &&
             positions[end] - 1 == positions[end - 1]) {
        ++end;
      }
      const int64_t seen = positions[end - 1] - firstSeenBy(end - 1) + 1;
      const int64_t length = std::clamp<int64_t>(kTaskWork / depth / seen / kRowsPerFetch, 1,
                                                 kMostRows / kRowsPerFetch) *
                             kRowsPerFetch;
      for (int64_t head = 0; head < keyHeadCount; ++head) {
        // The longest come first, so that the threads end close together.
        for (int64_t row = end * sharing_; row > first * sharing_; row -= length) {
          addBundle(head, std::max(row - length, first * sharing_), row);
        }
      }
    }
  }

  void addBundle(int64_t head, int64_t firstRow, int64_t endRow) {
    const int64_t first = firstSeenBy(firstRow / sharing_);
    const int64_t last = positions[(endRow - 1) / sharing_];
    const Bundle& bundle =
        bundles_.emplace_back(Bundle{.head = head,
                                     .firstRow = firstRow,
                                     .rowCount = endRow - firstRow,
                                     .firstSpan = first / kSpanLength,
                                     .spanCount = last / kSpanLength - first / kSpanLength + 1,
                                     .firstUnit = unitCount_});
    unitCount_ += bundle.spanCount;
    mostRows_ = std::max(mostRows_, bundle.rowCount);
    work_ += static_cast<double>(2 * depth) * static_cast<double>(last + 1 - first) *
             static_cast<double>(bundle.rowCount + kRowsPerFetch);
  }

  /// It borrows `queries`, which it fills.
  PagedRows rowsOf(const Bundle& bundle, Queries& queries) const {
    for (int64_t at = 0; at < bundle.rowCount; ++at) {
      const int64_t token = (bundle.firstRow + at) / sharing_;
      const int64_t head = bundle.head * sharing_ + (bundle.firstRow + at) % sharing_;
      queries[at] = {.elements = rowOf(kQueries, token, head),
                     .first = firstSeenBy(token),
                     .end = int64_t{positions[token]} + 1};
    }
    return {.head = headOf(bundle.head),
            .pages = pages + starts[bundle.firstRow / sharing_],
            .queries = queries.data(),
            .count = bundle.rowCount,
            .scale = layer_.scale,
            .softcap = layer_.softcap};
  }

  [[nodiscard]] Gathering emptyAt(float* sums) const {
    std::fill_n(sums, depth, 0.0F);
    return {.sums = sums};
  }

  [[nodiscard]] Gathering* partsOf(const Bundle& bundle, int64_t span) const {
    return parts + (bundle.firstUnit + span) * mostRows_;
  }

  void gatherFromStart(Bundle& bundle, int64_t spanCount, Gathering* wholes) const {
    Queries queries;
    const PagedRows rows = rowsOf(bundle, queries);
    for (int64_t at = 0; at < bundle.rowCount; ++at) {
      const int64_t row = bundle.firstRow + at;
      const int64_t place = row / sharing_ * headCount + bundle.head * sharing_ + row % sharing_;
      wholes[at] = emptyAt(call_.result(1).as<float>() + place * depth);
    }
    for (int64_t span = 0; span < spanCount; ++span) {
      TENSORPORT_FOR_SET(layer_.set, gatherSpan)
      (rows, bundle.firstSpan + span, wholes);
    }
    bundle.mergedCount = spanCount;
    if (spanCount == bundle.spanCount) {
      finish(bundle, wholes);
    }
  }

  void gatherParts(const Bundle& bundle, int64_t firstSpan, int64_t endSpan) const {
    Queries queries;
    const PagedRows rows = rowsOf(bundle, queries);
    for (int64_t span = firstSpan; span < endSpan; ++span) {
      Gathering* own = partsOf(bundle, span);
      for (int64_t at = 0; at < bundle.rowCount; ++at) {
        own[at] = emptyAt(partSums + (own + at - parts) * depth);
      }
      TENSORPORT_FOR_SET(layer_.set, gatherSpan)(rows, bundle.firstSpan + span, own);
    }
  }

  void finish(const Bundle& bundle, Gathering* wholes) const {
    for (int64_t span = bundle.mergedCount; span < bundle.spanCount; ++span) {
      const Gathering* own = partsOf(bundle, span);
      for (int64_t at = 0; at < bundle.rowCount; ++at) {
        TENSORPORT_FOR_SET(layer_.set, mergeGathering)(wholes[at], own[at], depth);
      }
    }
    for (int64_t at = 0; at < bundle.rowCount; ++at) {
      TENSORPORT_FOR_SET(layer_.set, finishGathering)(wholes[at], depth);
    }
  }

  /// Gives each thread as many units, wherever that cuts a bundle.
  void gatherInShares(int64_t threadCount) {
    const auto rounds = static_cast<int64_t>(work_ / kTaskWork) / threadCount + 1;
    const int64_t taskCount = std::min(threadCount * rounds, unitCount_);
    call_.threads.parallelFor(threadCount, taskCount, [&](int64_t task, int64_t) {
      for (Bundle& bundle : bundles_) {
        const auto spanAt = [&](int64_t cut) {
          return std::clamp<int64_t>(unitCount_ * cut / taskCount - bundle.firstUnit, 0,
                                     bundle.spanCount);
        };
        if (spanAt(task) == spanAt(task + 1)) {
          continue;
        }
        if (spanAt(task) == 0) {
          gatherFromStart(bundle, spanAt(task + 1), partsOf(bundle, 0));
        } else {
          gatherParts(bundle, spanAt(task), spanAt(task + 1));
        }
      }
    });
    const int64_t cost = unitCount_ / std::ssize(bundles_) * mostRows_ * depth * 2;
    inParallel(call_.threads, std::ssize(bundles_), cost, [&](int64_t at, int64_t end) {
      for (; at < end; ++at) {
        if (bundles_[at].mergedCount < bundles_[at].spanCount) {
          finish(bundles_[at], partsOf(bundles_[at], 0));
        }
      }
    });
  }

  const Call& call_;
  const PagedLayer& layer_;
  int64_t sharing_;
  std::vector<Bundle> bundles_;
  int64_t unitCount_ = 0;
  int64_t mostRows_ = 1;
  double work_ = 0;
};

}  // namespace tensorport::cpu
