#pragma once

// Arithmetic on codes: bytes that stand for `(code - zero) * scale`. Every pointer is borrowed, and
// each call is one task's work.

#include <array>
#include <cstddef>
#include <cstdint>

#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

inline constexpr int64_t kCodeCount = 256;

/// A number is rounded to the nearest whole one, ties to even. It then gains `zero`, and stops at
/// `low` and `high`. NaN gives `low`.
struct CodeLimits {
  int32_t zero = 0;
  int32_t low = 0;
  int32_t high = kCodeCount - 1;
};

struct CodeMapping {
  float scale = 1;
  float zero = 0;
};

/// Rows of neighbouring elements, of one or two operands. The result has no gaps.
struct CodePlane {
  std::array<const std::byte*, 2> operands;
  /// The bytes from one row to the next.
  std::array<int64_t, 2> pitches;
  std::byte* result;
  int64_t rowCount;
  int64_t length;
};

enum class CodeOperation : uint8_t {
  kQuantize,
  kDequantize,
  kAdd,
  kSubtract,
  kMultiply,
  /// The real `a + (b + shift)`, with the product in each operand fused into its sum.
  kFusedAdd,
  /// `(a - left.zero) * (b - right.zero) * scale + shift`.
  kScaledProduct,
};

struct CodeFormula {
  CodeOperation operation;
  CodeMapping left;
  CodeMapping right;
  /// What the real result is divided by, unless the operation says otherwise.
  float scale = 1;
  float shift = 0;
  CodeLimits range;
};

/// Windows over `[batch, height, width, channels]`. Pairs are for the height and then the width.
struct CodeWindows {
  using Pair = std::array<int64_t, 2>;

  const uint8_t* x;
  /// Just after the last element. All before it may be read.
  const uint8_t* end;
  /// The bytes from one image to the next, and from one pixel to the next. None is negative.
  int64_t imagePitch;
  Pair pitches;
  Pair lengths;
  /// How many a window reads.
  int64_t channels;
  Pair places;
  Pair sizes;
  Pair strides;
  Pair dilations;
  Pair before;
  /// The code of all that lies outside the image.
  uint8_t fill;
};

/// What becomes of a layer's sums: `(sum + offset) * scale + shift`, as a float or as a code.
struct CodeTail {
  const int32_t* offsets;
  const float* scales;
  const float* shifts;
  bool givesCodes;
  CodeLimits range;
};

/// How four bytes are multiplied by four weights and summed. Each way is exact.
enum class ByteProducts : uint8_t {
  kWidened,
  /// Only for weights from -64 to 64, whose pairs of products fit 16 bits.
  kPaired,
  /// Only if the CPU has VNNI for the vectors of the instruction set.
  kDot,
};

/// Some windows times some columns. Weights are `[panels, steps, kPanelWidth, kStepDepth]`.
struct CodeProduct {
  static constexpr int64_t kPanelWidth = 16;
  static constexpr int64_t kStepDepth = 4;
  static constexpr int64_t kStepBytes = kPanelWidth * kStepDepth;
  /// The room for a task's windows, unless they are read in place.
  static constexpr int64_t kGatheredBytes = 120 << 10;
  static constexpr int64_t kMostRows = 384;

  ByteProducts products;
  CodeWindows windows;
  /// Set if window `i` is whole steps at `x + i * pitches[1]`.
  bool isInPlace;
  int64_t firstRow;
  int64_t rowCount;
  /// These, the tail and the result begin at the first column.
  const int8_t* weights;
  int64_t stepCount;
  int64_t columnCount;
  /// Null, or for each column what the sum of a window's codes is multiplied by and taken off.
  const int32_t* weightZeros;
  CodeTail tail;
  std::byte* result;
  int64_t resultPitch;
};

/// Some rows of one image's windows, with a filter for each channel.
struct CodeDepthwise {
  static constexpr int64_t kMostTaps = 256;
  /// The weights of a tap go on round the channels for at least so many more.
  static constexpr int64_t kOverhang = 68;

  ByteProducts products;
  CodeWindows windows;
  /// As long as a row of the image, and all `fill`.
  const uint8_t* outside;
  int64_t firstRow;
  int64_t rowCount;
  /// `[termCount, taps, cycle]`, whose terms add up to the filter. The tail's arrays go round
  /// alike, and are dealt out to `[4, cycle / 4]`.
  const int8_t* weights;
  int64_t termCount;
  int64_t cycle;
  CodeTail tail;
  /// The first row.
  uint8_t* result;
  int64_t resultPitch;
};

TENSORPORT_DECLARE_FOR_EACH_SET(
    void computeCodes(const CodeFormula& formula, const CodePlane& plane);

    /// `table` has `kCodeCount` entries. `to` may be `from`.
    void lookUpCodes(const uint8_t* table, const uint8_t* from, uint8_t* to, int64_t count);

    /// Adds each column of the first operand to the int32 that the result has for it.
    void sumCodes(const CodePlane& plane);

    void multiplyCodes(const CodeProduct& product);

    void filterCodes(const CodeDepthwise& depthwise);

    /// The greatest of each window in one row of the first image. `fill` counts as 0.
    void poolCodes(const CodeWindows& windows, int64_t row, uint8_t* result);)

}  // namespace tensorport::cpu
