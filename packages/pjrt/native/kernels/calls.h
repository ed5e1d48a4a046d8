#pragma once

#include <cstdint>

#include "routines.h"
#include "xla/ffi/api/ffi.h"

// The operands, result and attributes of each custom call, in order. docs/kernels.md describes
// them. Any thread may make a call. Each throws `std::invalid_argument` for operands that do not
// fit.

namespace tensorport::kernels {

using FloatBuffer = xla::ffi::Buffer<xla::ffi::F32>;
using BoolBuffer = xla::ffi::Buffer<xla::ffi::PRED>;
using Integers = xla::ffi::Span<const int64_t>;

struct DenseCall {
  xla::ffi::AnyBuffer x;
  BoolBuffer valid;
  xla::ffi::AnyBuffer weights;
  FloatBuffer bias;
  xla::ffi::RemainingArgs quantization;
  xla::ffi::Result<xla::ffi::AnyBuffer> result;
  int32_t activation;
  Integers sizes;
  Integers strides;
  Integers dilations;
};

struct AttentionCall {
  FloatBuffer queries;
  FloatBuffer keys;
  FloatBuffer values;
  FloatBuffer bias;
  BoolBuffer visible;
  BoolBuffer validQueries;
  BoolBuffer validKeys;
  xla::ffi::Result<FloatBuffer> result;
  float scale;
  float hiddenScore;
  int32_t zeroes;
  Integers queryAxes;
  Integers keyAxes;
  Integers valueAxes;
};

struct NormalizationCall {
  FloatBuffer x;
  BoolBuffer valid;
  FloatBuffer scale;
  FloatBuffer bias;
  xla::ffi::RemainingArgs residual;
  xla::ffi::Result<FloatBuffer> result;
  float epsilon;
  bool centers;
};

void callDense(const DenseRoutine& routine, DenseCall call, xla::ffi::ThreadPool& pool);
void callAttention(void (*attend)(const AttentionBlock&), AttentionCall call,
                   xla::ffi::ThreadPool& pool);
void callNormalization(void (*normalize)(const NormalizationRow&), NormalizationCall call,
                       xla::ffi::ThreadPool& pool);

}  // namespace tensorport::kernels
