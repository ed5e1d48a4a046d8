#include <algorithm>
#include <cstdint>

#include "call.h"
#include "calls.h"
#include "parallel.h"
#include "routines.h"
#include "xla/ffi/api/ffi.h"

namespace tensorport::kernels {

void callNormalization(void (*normalize)(const NormalizationRow&), NormalizationCall call,
                       xla::ffi::ThreadPool& pool) {
  constexpr int64_t kRowsPerTask = 16;
  // An element takes about as long as this many multiplications of a product.
  constexpr double kWorkPerElement = 24;

  Shape shape = shapeOf(call.valid);
  const auto length = static_cast<int64_t>(call.scale.element_count());
  shape.push_back(length);
  requireShape("x", call.x, shape);
  requireShape("result", *call.result, shape);
  requireShape("bias", call.bias, {length});
  const float* residual = call.residual.empty()
                              ? nullptr
                              : extraOperand<xla::ffi::F32>("residual", call.residual, 0, shape);

  const auto rowCount = static_cast<int64_t>(call.valid.element_count());
  const bool* valid = call.valid.typed_data();
  const auto elements = static_cast<double>(std::count(valid, valid + rowCount, true) * length);
  const auto normalizeRows = [&](int64_t task, int64_t /*next*/) {
    const int64_t end = std::min((task + 1) * kRowsPerTask, rowCount);
    for (int64_t row = task * kRowsPerTask; row < end; ++row) {
      if (!valid[row]) {
        continue;
      }
      normalize({
          .x = call.x.typed_data() + (row * length),
          .residual = residual != nullptr ? residual + (row * length) : nullptr,
          .scale = call.scale.typed_data(),
          .bias = call.bias.typed_data(),
          .result = call.result->typed_data() + (row * length),
          .length = length,
          .epsilon = call.epsilon,
          .centers = call.centers,
      });
    }
  };
  parallelFor(pool, usefulThreadCount(pool, elements * kWorkPerElement),
              divideRoundingUp(rowCount, kRowsPerTask), normalizeRows);
}

}  // namespace tensorport::kernels
