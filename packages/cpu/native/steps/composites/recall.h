#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "elements/blocks.h"
#include "elements/tasks.h"
#include "steps/composites/operands.h"
#include "tensorport/kernels/product.h"
#include "tensorport/kernels/routines.h"
#include "tensorport/kernels/row_product.h"
#include "vector/cells.h"
#include "vector/dynamic_codes.h"

namespace tensorport::cpu {

/// The product of a recurrent cell's last outputs with its weights, in floats or in codes.
class Recall {
 public:
  /// Some sequences of one direction. Every array is borrowed.
  struct Rows {
    /// The weights, a bias, and for codes each column's sum, scale and zero point.
    const View* layer;
    int64_t count;
    /// Whether the step has one sequence only. That alone chooses the order of the sums.
    bool isSingle;
    int64_t depth;
    int64_t stateStride;
    /// Each row has room for whole panels.
    float* sums;
    /// These three are for codes, whose rows hold whole steps.
    uint8_t* codes;
    int16_t* wideCodes;
    uint32_t* totals;
  };

  Recall(kernels::InstructionSet set, bool isQuantized)
      : isQuantized_(isQuantized),
        routine_(kernels::denseRoutineOf(set, formatOf(isQuantized))),
        multiplyRow_(kernels::rowRoutineOf(set, formatOf(isQuantized))),
        findExtremes_(TENSORPORT_FOR_SET(set, findExtremes)),
        writeCodes_(TENSORPORT_FOR_SET(set, writeCodes)),
        totalCodes_(TENSORPORT_FOR_SET(set, totalCodes)),
        dequantize_(TENSORPORT_FOR_SET(set, dequantizeRecalled)) {}

  [[nodiscard]] bool isQuantized() const { return isQuantized_; }
  [[nodiscard]] size_t operandCount() const { return isQuantized_ ? 5 : 2; }

  /// The columns of whole panels.
  [[nodiscard]] int64_t paddedWidth(int64_t columns) const {
    return divideRoundingUp(columns, routine_.panelWidth) * routine_.panelWidth;
  }

  /// The length of a row of codes.
  [[nodiscard]] int64_t paddedDepth(int64_t depth) const {
    return stepCountOf(depth) * routine_.depthPerStep;
  }

  /// The time of a product, in which fetching a weight counts too.
  [[nodiscard]] double workFor(int64_t rowCount, int64_t depth, int64_t columns) const {
    constexpr double kWorkPerWeight = 3;
    return static_cast<double>(stepCountOf(depth)) * static_cast<double>(paddedWidth(columns)) *
           ((static_cast<double>(rowCount) * routine_.cost) + kWorkPerWeight);
  }

  /// Checks the operands from `first` on.
  void plan(Planning& planning, size_t first, int64_t depth, int64_t columns) const {
    const int64_t width = paddedWidth(columns);
    takeDense(planning, first, isQuantized_ ? DType::kInt8 : DType::kFloat32,
              {width / routine_.panelWidth, stepCountOf(depth), routine_.panelWidth,
               routine_.depthPerStep});
    for (size_t at = 1; at < operandCount(); ++at) {
      takeDense(planning, first + at, at % 2 == 1 ? DType::kFloat32 : DType::kInt32, {width});
    }
  }

  /// Fills the sums, but for their bias. `time` is the number of the step.
  void multiply(const Rows& rows, const float* state, int64_t time,
                kernels::Threads& threads) const {
    if (!isQuantized_) {
      sum(rows, state, rows.stateStride * kStepBytes, time, threads);
      return;
    }
    const DynamicMapping mapping = quantize(rows, state);
    const bool isWide = routine_.input == kernels::Element::kInt16;
    if (isWide) std::copy_n(rows.codes, rows.count * paddedDepth(rows.depth), rows.wideCodes);
    const void* x = isWide ? static_cast<const void*>(rows.wideCodes) : rows.codes;
    sum(rows, x, stepCountOf(rows.depth) * kStepBytes, time, threads);
    const int64_t width = rows.layer[1].shape[0];
    for (int64_t row = 0; row < rows.count; ++row) {
      dequantize_({.columnSums = rows.layer[2].as<int32_t>(),
                   .columnZeros = rows.layer[4].as<int32_t>(),
                   .columnScales = rows.layer[3].as<float>(),
                   .columnCount = width,
                   .zero = mapping.zero,
                   .total = static_cast<int32_t>(rows.totals[row]),
                   .scale = mapping.scale},
                  rows.sums + (row * width));
    }
  }

 private:
  /// Of x, in every format.
  static constexpr int64_t kStepBytes = 4;

  struct DynamicMapping {
    float scale;
    uint8_t zero;
  };

  static kernels::DenseFormat formatOf(bool isQuantized) {
    return isQuantized ? kernels::DenseFormat::kInt8 : kernels::DenseFormat::kFloat32;
  }

  [[nodiscard]] int64_t stepCountOf(int64_t depth) const {
    return divideRoundingUp(depth, routine_.depthPerStep);
  }

  /// All rows share one scale.
  DynamicMapping quantize(const Rows& rows, const float* state) const {
    CodeRange all;
    for (int64_t row = 0; row < rows.count; ++row) {
      all.include(findExtremes_(state + (row * rows.stateStride), rows.depth));
    }
    const DynamicMapping mapping{all.scale(), all.zero()};
    const int64_t length = paddedDepth(rows.depth);
    for (int64_t row = 0; row < rows.count; ++row) {
      uint8_t* codes = rows.codes + (row * length);
      writeCodes_(state + (row * rows.stateStride), rows.depth, mapping.scale, mapping.zero, codes);
      std::fill(codes + rows.depth, codes + length, mapping.zero);
    }
    totalCodes_(rows.codes, rows.count, length, 0U - (mapping.zero * static_cast<uint32_t>(length)),
                rows.totals);
    return mapping;
  }

  void sum(const Rows& rows, const void* x, int64_t pitch, int64_t time,
           kernels::Threads& threads) const {
    const View& weights = rows.layer[0];
    const int64_t panelCount = weights.shape[0];
    const int64_t stepCount = weights.shape[1];
    const int64_t stepBytes = routine_.panelWidth * routine_.depthPerStep * widthOf(weights.dtype);
    const int64_t sumBytes = routine_.panelWidth * int64_t{sizeof(float)};
    kernels::Rows all = {.x = static_cast<const std::byte*>(x),
                         .result = reinterpret_cast<std::byte*>(rows.sums)};
    if (rows.isSingle) {
      const auto multiplyPanels = [&](int64_t first, int64_t end) {
        multiplyRow_({all.x, weights.data + (first * stepCount * stepBytes),
                      all.result + (first * sumBytes), stepCount, end - first, time % 2 == 1});
      };
      inParallel(threads, panelCount, costOfMoving(stepCount * stepBytes), multiplyPanels);
      return;
    }
    all.places.add(rows.count, pitch);
    kernels::multiply(routine_,
                      {.rows = {&all, 1},
                       .window = {.runLength = stepCount, .stepBytes = kStepBytes},
                       .weights = weights.data,
                       .panelStride = stepCount * stepBytes,
                       .strides = {.weightStep = stepBytes},
                       .columnCount = panelCount * routine_.panelWidth,
                       .resultStride = panelCount * sumBytes},
                      threads);
  }

  bool isQuantized_;
  const kernels::DenseRoutine& routine_;
  kernels::MultiplyRow multiplyRow_;
  decltype(&baseline::findExtremes) findExtremes_;
  decltype(&baseline::writeCodes) writeCodes_;
  decltype(&baseline::totalCodes) totalCodes_;
  decltype(&baseline::dequantizeRecalled) dequantize_;
};

}  // namespace tensorport::cpu
