#include "tensorport/kernels/strips.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tasks.h"
#include "tensorport/kernels/array.h"
#include "vector/strip.h"

namespace tensorport::kernels {
namespace {

constexpr int64_t kMostLines = 9;
constexpr int64_t kMostDilation = 64;
constexpr int64_t kLeastPlaces = 3;
constexpr int64_t kMostSpan = (2 * (Strip::kMostPlaces - 1)) + 7;

/// A strip's lines of so many channels stay in the L1 cache while it moves down.
constexpr int64_t kBlockChannels = 128;
constexpr int64_t kBlockStrips = 16;

/// The results of a block, which stay in the L2 cache for its tail.
constexpr int64_t kBlockResults = 1 << 15;

/// With fewer lines, a block reads its neighbours' inputs more than its own.
constexpr int64_t kLeastBlockLines = 4;
constexpr int64_t kStripBlocksPerThread = 4;

/// The last block of channels takes those that fill no vector.
alignas(64) constexpr std::array<float, 2 * kBlockChannels> kZeros = {};

/// One axis of space. A convolution with a single one has one line down.
struct StripAxis {
  int64_t length = 1;
  int64_t pitch = 0;  ///< In bytes.
  int64_t places = 1;
  int64_t size = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t before = 0;

  StripAxis() = default;
  StripAxis(const Sliding& sliding, size_t axis)
      : length(sliding.x.shape[axis]),
        pitch(sliding.pitchOf(axis)),
        places(sliding.places[axis]),
        size(sliding.sizes[axis]),
        stride(places > 1 ? sliding.strides[axis] : 1),
        dilation(size > 1 ? sliding.dilations[axis] : 1),
        before(sliding.before.empty() ? 0 : sliding.before[axis]) {}

  [[nodiscard]] int64_t startOf(int64_t place) const { return (place * stride) - before; }

  /// Which of `count` inputs from `start` on lie inside x.
  [[nodiscard]] Range inside(int64_t start, int64_t count) const {
    const auto countBelow = [&](int64_t end) {
      const int64_t gap = std::max<int64_t>(end - start, 0);
      return std::min(dilation == 1 ? gap : divideRoundingUp(gap, dilation), count);
    };
    return {countBelow(0), countBelow(length)};
  }
};

/// Cuts the result into blocks. It borrows its arguments and never changes.
class StripPlan {
 public:
  StripPlan(const Filtering& filtering, const StripRoutine& routine, int64_t stripPlaces,
            int64_t threadCount)
      : filtering_(filtering),
        routine_(routine),
        down_(filtering.sliding.rank() == 3 ? StripAxis(filtering.sliding, 1) : StripAxis()),
        across_(filtering.sliding, filtering.sliding.rank() - 1),
        stripPlaces_(stripPlaces),
        span_(((stripPlaces - 1) * across_.stride) + across_.size),
        bandPlaces_(stripPlaces * across_.dilation),
        stripCount_(divideRoundingUp(across_.places, bandPlaces_)),
        stripParts_(
            divideRoundingUp(stripCount_, divideRoundingUp(kBlockStrips, across_.dilation))),
        vectorCount_(filtering.columnCount / routine.laneCount),
        channelParts_(divideRoundingUp(vectorCount_ * routine.laneCount, kBlockChannels)) {
    const int64_t lineResults =
        (across_.places / stripParts_) * (filtering.columnCount / channelParts_);
    lineParts_ =
        divideRoundingUp(down_.places, std::max(kBlockResults / lineResults, kLeastBlockLines));
    const int64_t wanted = threadCount > 1 ? threadCount * kStripBlocksPerThread : 1;
    const auto grow = [&](int64_t& parts, int64_t most) {
      parts = std::max(parts, std::min(divideRoundingUp(wanted, blockCount() / parts), most));
    };
    grow(lineParts_, down_.places / kLeastBlockLines);
    grow(channelParts_, vectorCount_ / 2);
    grow(stripParts_, stripCount_);
    for (int64_t line = 0; line < down_.size; ++line) {
      for (int64_t at = 0; at < span_; ++at) {
        offsets_[(line * span_) + at] =
            (line * down_.dilation * down_.pitch) + (at * across_.dilation * across_.pitch);
      }
    }
  }

  [[nodiscard]] int64_t blockCount() const {
    return filtering_.sliding.places[0] * lineParts_ * stripParts_ * channelParts_;
  }

  void computeBlock(int64_t index) const {
    const Range vectors = evenPart(vectorCount_, channelParts_, index % channelParts_);
    index /= channelParts_;
    const Range strips = evenPart(stripCount_, stripParts_, index % stripParts_);
    index /= stripParts_;
    const Range lines = evenPart(down_.places, lineParts_, index % lineParts_);
    const int64_t image = index / lineParts_;
    const int64_t rowLength = filtering_.columnCount;
    const Range channels = {
        vectors.begin * routine_.laneCount,
        vectors.end == vectorCount_ ? rowLength : vectors.end * routine_.laneCount};
    const Range places = {strips.begin * bandPlaces_,
                          std::min(strips.end * bandPlaces_, across_.places)};
    for (int64_t place = places.begin; place < places.end; place += bandPlaces_) {
      for (int64_t at = place; at < std::min(place + across_.dilation, places.end); ++at) {
        moveDown(image, lines, at, channels);
      }
    }
    const int64_t linesAtOnce = stripParts_ == 1 ? lines.size() : 1;
    for (int64_t line = lines.begin; filtering_.tail != nullptr && line < lines.end;
         line += linesAtOnce) {
      filtering_.tail->apply({rowOf(image, line, places.begin), linesAtOnce * places.size(),
                              channels.begin, channels.size()});
    }
  }

 private:
  using Offsets = std::array<uintptr_t, kMostLines * kMostSpan>;

  [[nodiscard]] int64_t rowOf(int64_t image, int64_t line, int64_t place) const {
    return (((image * down_.places) + line) * across_.places) + place;
  }

  void moveDown(int64_t image, Range lines, int64_t place, Range channels) const {
    const int64_t rowLength = filtering_.columnCount;
    const int64_t left = across_.startOf(place);
    const Range columns = across_.inside(left, span_);
    const uintptr_t corner =
        reinterpret_cast<uintptr_t>(filtering_.sliding.x.as<float>() + channels.begin) +
        (image * filtering_.sliding.pitchOf(0)) + (left * across_.pitch);
    // A strip of few channels is over sooner than memory answers.
    const uintptr_t linesAhead = channels.size() < kBlockChannels / 2 ? 3 : 1;
    Strip strip = {.lineCount = down_.size,
                   .ahead = linesAhead * down_.stride * down_.pitch,
                   .firstNewLine = down_.size - down_.stride,
                   .groupSize = rowLength / filtering_.groupCount,
                   .channelCount = channels.size(),
                   .placeCount = std::min(
                       stripPlaces_, divideRoundingUp(across_.places - place, across_.dilation)),
                   .rowLength = rowLength,
                   .placeStride = rowLength * across_.dilation,
                   .weights = filtering_.weights + channels.begin,
                   .bias = filtering_.finish.bias + channels.begin,
                   .activation = filtering_.finish.activation,
                   .resultAhead = linesAhead * across_.places * rowLength * sizeof(float)};
    Offsets border;
    for (int64_t line = lines.begin; line < lines.end; ++line) {
      const int64_t top = down_.startOf(line);
      const Range rows = down_.inside(top, down_.size);
      strip.origin = corner + (top * down_.pitch);
      strip.offsets = offsets_.data();
      if (rows.size() < down_.size || columns.size() < span_) {
        listBorder(rows, columns, reinterpret_cast<uintptr_t>(kZeros.data()) - strip.origin,
                   border);
        strip.offsets = border.data();
      }
      strip.result = filtering_.result + (rowOf(image, line, place) * rowLength) + channels.begin;
      routine_.compute(strip);
    }
  }

  void listBorder(Range rows, Range columns, uintptr_t toZeros, Offsets& border) const {
    std::copy_n(offsets_.data(), down_.size * span_, border.data());
    for (int64_t line = 0; line < down_.size; ++line) {
      uintptr_t* own = border.data() + (line * span_);
      const bool isInside = line >= rows.begin && line < rows.end;
      std::fill(own, own + (isInside ? columns.begin : span_), toZeros);
      std::fill(own + columns.end, own + span_, toZeros);
    }
  }

  const Filtering& filtering_;
  const StripRoutine& routine_;
  StripAxis down_;
  StripAxis across_;
  int64_t stripPlaces_;
  int64_t span_;
  int64_t bandPlaces_;  ///< With a dilation, so many strips are interleaved, and count as one.
  int64_t stripCount_;
  int64_t stripParts_;
  int64_t vectorCount_;
  int64_t channelParts_;
  int64_t lineParts_;
  Offsets offsets_;
};

}  // namespace

bool filterInStrips(InstructionSet set, const Filtering& filtering, Threads& threads) {
  const Sliding& sliding = filtering.sliding;
  const size_t across = sliding.rank() - 1;
  if (across < 1 || across > 2 || sliding.sizes[across - 1] > kMostLines ||
      sliding.x.count() == 0 || sliding.x.shape.back() != filtering.columnCount ||
      std::ranges::max(sliding.dilations) > kMostDilation ||
      (sliding.dilations[across] > 1 && sliding.strides[across] > 1)) {
    return false;
  }
  const int64_t places = divideRoundingUp(sliding.places[across], sliding.dilations[across]);
  constexpr int64_t kMost = Strip::kMostPlaces;
  const auto spareIn = [&](int64_t count) { return (count - (places % count)) % count; };
  const int64_t stripPlaces = spareIn(kMost - 1) < spareIn(kMost) ? kMost - 1 : kMost;
  const int64_t groupSize = filtering.columnCount / filtering.groupCount;
  const StripRoutine routine = TENSORPORT_FOR_SET(set, stripRoutineOf)(
      sliding.sizes[across], StripAxis(sliding, across).stride, groupSize, stripPlaces);
  if (routine.compute == nullptr || filtering.columnCount < routine.laneCount ||
      places < kLeastPlaces) {
    return false;
  }
  constexpr double kResultWork = 16;
  const int64_t depth = sliding.sizes[across - 1] * sliding.sizes[across] * groupSize;
  const double work = static_cast<double>(sliding.windows().count() * filtering.columnCount) *
                      ((static_cast<double>(depth) * routine.cost) + kResultWork);
  const int64_t threadCount = threads.countFor(work);
  const StripPlan plan(filtering, routine, stripPlaces, threadCount);
  forEachRange(threads, threadCount, plan.blockCount(),
               work / static_cast<double>(plan.blockCount()), [&](Range blocks, int64_t /*next*/) {
                 for (int64_t block = blocks.begin; block < blocks.end; ++block) {
                   plan.computeBlock(block);
                 }
               });
  return true;
}

}  // namespace tensorport::kernels
