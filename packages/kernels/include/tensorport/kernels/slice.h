#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorport/kernels/array.h"

// The piece of a product that fits the cache, and the routines that compute one. Every array is
// borrowed, and no other thread touches a piece's part of the result.

namespace tensorport::kernels {

/// The values of the dense kernel's `activation` attribute.
enum class Activation : int32_t { kNone = 0, kRelu = 1, kGelu = 2, kRelu6 = 3 };

/// One row of x and of the result.
struct Row {
  const std::byte* x;     ///< Where its window begins.
  std::byte* result;      ///< Its first column. Between slices it holds the bits of the sums.
  const float* residual;  ///< Its first column, if `Finish::adds`.
  int32_t zero;           ///< This and `scale` are for integer products.
  float scale;
  int32_t total;     ///< The sum of its codes less their zero point, if there are `columnZeros`.
  uint64_t outside;  ///< A bit for each tap that is padding, if `Slice::isBorder`.

  [[nodiscard]] bool isOutside(int64_t tap) const { return ((outside >> tap) & 1U) != 0; }
};

/// What turns a product's sums into its result. For packed weights, its arrays fill whole panels.
struct Finish {
  const float* bias;
  const int32_t* columnSums;  ///< This and the three below it are for integer products.
  const float* columnScales;
  const int32_t* columnZeros = nullptr;  ///< The weights' zero points, if they have any.
  bool givesIntegers;
  bool adds;  ///< Whether a residual joins the bias.
  Activation activation;

  friend bool operator==(const Finish&, const Finish&) = default;
};

/// In bytes.
struct Strides {
  int64_t weightStep;    ///< From one step of the depth to the next.
  int64_t weightColumn;  ///< Unless the weights are packed.
  int64_t xColumn;       ///< Only where each column has its own elements of x.
};

struct Routine;

/// Some rows of x times some of the depth of one panel of weights. A row is a run of steps at each
/// tap. A step is one element, or in a narrow format as many as fill four bytes.
struct Slice {
  /// The most steps, at all the taps together.
  static constexpr int64_t kMaxDepth = 768;

  const Routine* routine;  ///< The one that computes it, for a routine that has more members.
  const Row* rows;
  int64_t rowCount;     ///< At least 1.
  const int64_t* taps;  ///< The bytes from the start of a window to each run.
  int64_t tapCount;     ///< At least 1.
  int64_t runLength;
  const std::byte* weights;      ///< At the slice's first step and first column.
  const std::byte* nextWeights;  ///< Those of the slice that follows. They are only prefetched.
  Strides strides;
  int64_t column;
  int64_t columnCount;   ///< From 1 to the width of a panel.
  bool isFirst;          ///< False to add to the sums that are already in the result.
  bool isBorder;         ///< Whether its windows reach outside x, for a routine that `masks`.
  const Finish* finish;  ///< Null to leave the sums as they are.
  std::byte* scratch;    ///< Room for the slice's weights, aligned to 64 bytes, if it `packs`.
  /// Whether all the weights stay in the cache, so that it is the rows that are worth prefetching.
  bool isTall;
};

/// One way to compute slices. It never changes, so any thread may use it.
struct Routine {
  void (*computeSlice)(const Slice& slice);
  int64_t panelWidth;
  /// The time of one of its multiplications, where the widest vectors take 1.
  double cost;
  /// Whether it needs `Slice::scratch`.
  bool packs = false;
  /// Whether it reads `Row::outside`. Another gets copies of the windows that reach outside x.
  bool masks = false;
};

/// A routine whose weights are packed as `[panels, steps, panelWidth, depthPerStep]`.
struct DenseRoutine : Routine {
  Element input;
  Element weight;
  int64_t depthPerStep;
  /// The instruction that it needs beyond its instruction set: "vnni", "bf16" or "".
  const char* extension;
};

}  // namespace tensorport::kernels
