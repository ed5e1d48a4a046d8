#include "strip.h"

#include <algorithm>
#include <cstdint>

#include "activator.h"
#include "formats.h"
#include "tensorport/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {
namespace {

/// Adds one line of the windows, for one channel of each group, which `pick` spreads over it.
template <int64_t kSize, int64_t kStride, int64_t kPlaces, typename Pick>
HWY_INLINE void addLine(uintptr_t origin, const uintptr_t* offsets, const float* weights,
                        int64_t tapStride, const Pick& pick, Floats (&sums)[kPlaces]) {
  Floats taps[kSize];
  TENSORPORT_UNROLL(8)
  for (int64_t tap = 0; tap < kSize; ++tap) {
    taps[tap] = load(weights + (tap * tapStride));
  }
  TENSORPORT_UNROLL(32)
  for (int64_t at = 0; at < ((kPlaces - 1) * kStride) + kSize; ++at) {
    Floats x = pick(origin + offsets[at]);
#if HWY_ARCH_X86 && !HWY_COMPILER_MSVC
    // Or else the compiler reads it again for each product.
    asm("" : "+v"(x.raw));
#endif
    TENSORPORT_UNROLL(8)
    for (int64_t place = 0; place < kPlaces; ++place) {
      const int64_t tap = at - (place * kStride);
      if (tap >= 0 && tap < kSize) {
        sums[place] = hn::MulAdd(x, taps[tap], sums[place]);
      }
    }
  }
}

template <int64_t kSize, int64_t kStride, int64_t kPlaces, bool kHasGroups>
HWY_FLATTEN void computeStrip(const Strip& given) {
  constexpr int64_t kSpan = ((kPlaces - 1) * kStride) + kSize;
  // A copy, which no store to the result could change.
  const Strip strip = given;
  const int64_t tapStride = strip.rowLength * (kHasGroups ? strip.groupSize : 1);
  const auto read = [](uintptr_t address) { return load(reinterpret_cast<const float*>(address)); };
  for (int64_t next = 0; next < strip.channelCount; next += kLaneCount) {
    // The last vector overlaps the one before it.
    const int64_t channel = std::min(next, strip.channelCount - kLaneCount);
    const uintptr_t origin = strip.origin + (channel * sizeof(float));
    Floats sums[kPlaces];
    TENSORPORT_UNROLL(8)
    for (Floats& sum : sums) {
      sum = zeros();
    }
    int64_t line = 0;
    do {
      const uintptr_t* offsets = strip.offsets + (line * kSpan);
      const float* weights = strip.weights + (line * kSize * tapStride) + channel;
      if constexpr (kHasGroups) {
        const Ints firsts =
            hn::And(hn::Iota(kInts, 0), hn::Set(kInts, -static_cast<int32_t>(strip.groupSize)));
        for (int32_t member = 0; member < strip.groupSize; ++member, weights += strip.rowLength) {
          const auto lanes = hn::IndicesFromVec(kFloats, firsts + hn::Set(kInts, member));
          const auto pick = [&](uintptr_t at) { return hn::TableLookupLanes(read(at), lanes); };
          addLine<kSize, kStride>(origin, offsets, weights, tapStride, pick, sums);
        }
      } else if (line < strip.firstNewLine) {
        addLine<kSize, kStride>(origin, offsets, weights, tapStride, read, sums);
      } else {
        const auto readAhead = [&](uintptr_t address) {
          prefetch<Cache::kL1>(address + strip.ahead);
          return read(address);
        };
        addLine<kSize, kStride>(origin, offsets, weights, tapStride, readAhead, sums);
      }
    } while (++line < strip.lineCount);
    const Activator activate(strip.activation);
    const Floats bias = load(strip.bias + channel);
    TENSORPORT_UNROLL(8)
    for (int64_t place = 0; place < kPlaces; ++place) {
      if (place < strip.placeCount) {
        float* result = strip.result + (place * strip.placeStride) + channel;
        prefetch<Cache::kL1>(reinterpret_cast<uintptr_t>(result) + strip.resultAhead);
        store(result, activate.clamp(sums[place] + bias));
      }
    }
  }
}

template <int64_t kSize, bool kHasGroups = false>
auto stripOfSize(int64_t stride, int64_t placeCount) {
  constexpr int64_t kMost = Strip::kMostPlaces;
  if (stride == 1) {
    return placeCount == kMost ? computeStrip<kSize, 1, kMost, kHasGroups>
                               : computeStrip<kSize, 1, kMost - 1, kHasGroups>;
  }
  return placeCount == kMost ? computeStrip<kSize, 2, kMost, kHasGroups>
                             : computeStrip<kSize, 2, kMost - 1, kHasGroups>;
}

}  // namespace

StripRoutine stripRoutineOf(int64_t size, int64_t stride, int64_t groupSize, int64_t placeCount) {
  StripRoutine routine = {.laneCount = kLaneCount, .cost = 2 * kMultiplyCost};
  if (stride > 2 || kLaneCount % groupSize != 0) {
    return routine;
  }
  if (size == 3) {
    routine.compute = (groupSize > 1 ? stripOfSize<3, true> : stripOfSize<3>)(stride, placeCount);
  } else if (groupSize == 1 && (size == 5 || size == 7)) {
    routine.compute = (size == 5 ? stripOfSize<5> : stripOfSize<7>)(stride, placeCount);
  }
  return routine;
}

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
