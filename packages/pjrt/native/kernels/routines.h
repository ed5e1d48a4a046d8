#pragma once

#include <cstddef>
#include <cstdint>

// What the vectorized sources offer, and the pieces of work that they take. Every array is
// borrowed, and no other thread touches a piece's part of the result. Every instruction set's build
// includes this file, so it holds data and no code: see simd.h.

namespace tensorport::kernels {

/// The values of the dense call's `activation` attribute.
enum class Activation : int32_t { kNone = 0, kRelu = 1, kGelu = 2 };

/// A row of a product. Its input is counted in steps: four bytes of x, which hold 1, 2 or 4
/// elements.
struct Row {
  int64_t start;  ///< Where its window begins in x.
  int64_t index;  ///< Its place among all rows, valid or not.
};

/// What turns a product's sums into its result. The first three are padded to whole panels.
struct Finish {
  const float* bias;
  const int32_t* columnSums;  ///< This and those below it are for integer products.
  const float* columnScales;
  const int32_t* rowZeros;
  const float* rowScales;
  bool givesIntegers;
  Activation activation;
};

/// Some rows of x times some of the depth of one panel of weights.
struct DenseSlice {
  const std::byte* x;
  const Row* rows;
  int64_t rowCount;     ///< At least 1.
  const int64_t* taps;  ///< Where each run of steps begins in a row's window.
  int64_t tapCount;
  int64_t runLength;
  const std::byte* weights;      ///< [tapCount, runLength, panelWidth, depthPerStep].
  const std::byte* nextWeights;  ///< Those of the slice that follows. They are only prefetched.
  float* result;                 ///< All of it. Between slices it holds the bits of the sums.
  int64_t resultStride;
  int64_t column;
  int64_t columnCount;   ///< At most panelWidth.
  bool isFirst;          ///< False to add to the sums that are already in `result`.
  const Finish* finish;  ///< Null if more of the depth follows.
};

enum class Element : uint8_t { kFloat32, kBfloat16, kInt16, kInt8, kUint8 };

struct DenseRoutine {
  Element input;
  Element weight;
  int depthPerStep;
  int panelWidth;
  void (*computeSlice)(const DenseSlice& slice);
};

template <typename T>
struct Matrix {
  const T* data;
  int64_t rowStride;
  int64_t columnStride;
};

/// The values of the attention call's `zeroes` attribute: which queries get weights of zero, where
/// a softmax gives NaN.
enum class Zeroes : int32_t { kNone = 0, kEmpty = 1, kAll = 2 };

/// Some queries of one head, against all of its keys. A matrix has a row for each position.
struct AttentionBlock {
  static constexpr int64_t kMaxQueries = 64;

  Matrix<float> queries;
  Matrix<float> keys;
  Matrix<float> values;
  Matrix<float> bias;    ///< [queryCount, keyCount].
  Matrix<bool> visible;  ///< The same. Where it is false, the score is `hiddenScore`.
  float* result;
  int64_t resultStride;
  int64_t queryCount;
  int64_t keyCount;
  int64_t depth;  ///< At least 1.
  int64_t valueDepth;
  float scale;
  float hiddenScore;
  Zeroes zeroes;
  float* scratch;  ///< [kMaxQueries, depth + valueDepth], aligned to 64 bytes.
};

/// One row that is normalized. Each array has `length` elements.
struct NormalizationRow {
  const float* x;
  const float* residual;  ///< May be null.
  const float* scale;
  const float* bias;
  float* result;
  int64_t length;
  float epsilon;
  bool centers;
};

#define TENSORPORT_DECLARE_ROUTINES(instructionSet) \
  namespace instructionSet {                        \
  extern const DenseRoutine kDenseFloat32;          \
  extern const DenseRoutine kDenseBfloat16;         \
  extern const DenseRoutine kDenseInt8;             \
  void attend(const AttentionBlock& block);         \
  void normalize(const NormalizationRow& row);      \
  }

TENSORPORT_DECLARE_ROUTINES(baseline)
TENSORPORT_DECLARE_ROUTINES(avx2)
TENSORPORT_DECLARE_ROUTINES(avx512)
TENSORPORT_DECLARE_ROUTINES(avx512vnni)
TENSORPORT_DECLARE_ROUTINES(avx512bf16)

}  // namespace tensorport::kernels
