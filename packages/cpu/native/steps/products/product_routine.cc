#include "steps/products/product_routine.h"

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "dtype.h"
#include "tensorport/kernels/routines.h"
#include "tensorport/kernels/slice.h"
#include "vector/wide_products.h"

namespace tensorport::cpu {
namespace {

using Complex128 = std::complex<double>;

constexpr int64_t kPlainPanelWidth = 64;

/// Scalar arithmetic is this much slower than the widest vectors.
template <typename T>
constexpr double kPlainCost = std::is_same_v<T, Complex128> ? 128 : 32;

template <typename T>
const T& elementAt(const std::byte* start, int64_t offset) {
  return *reinterpret_cast<const T*>(start + offset);
}

/// Integers are unsigned here, so that they wrap.
template <typename T>
void multiplyPlainly(const kernels::Slice& slice) {
  const int64_t count = slice.columnCount;
  for (const kernels::Row* row = slice.rows; row != slice.rows + slice.rowCount; ++row) {
    std::array<T, kPlainPanelWidth> sums = {};
    for (int64_t tap = 0; tap < slice.tapCount; ++tap) {
      for (int64_t step = 0; step < slice.runLength; ++step) {
        const T x = elementAt<T>(row->x, slice.taps[tap] + (step * int64_t{sizeof(T)}));
        const std::byte* weights =
            slice.weights + (((tap * slice.runLength) + step) * slice.strides.weightStep);
        for (int64_t at = 0; at < count; ++at) {
          sums[at] += x * elementAt<T>(weights, at * slice.strides.weightColumn);
        }
      }
    }
    T* result = reinterpret_cast<T*>(row->result) + slice.column;
    for (int64_t at = 0; at < count; ++at) {
      result[at] = slice.isFirst ? sums[at] : result[at] + sums[at];
    }
  }
}

template <typename T>
constexpr kernels::Routine kPlainProduct = {multiplyPlainly<T>, kPlainPanelWidth, kPlainCost<T>};

}  // namespace

DType productDTypeOf(DType dtype) {
  if (isFloat(dtype)) {
    return dtype == DType::kFloat64 ? dtype : DType::kFloat32;
  }
  if (kindOf(dtype) == DTypeKind::kComplex) {
    return DType::kComplex128;
  }
  // A count of true elements must not wrap to 0.
  return isInteger(dtype) && widthOf(dtype) <= 4 ? DType::kInt32 : DType::kInt64;
}

const kernels::Routine& productRoutineOf(kernels::InstructionSet set, DType dtype,
                                         const ProductShape& shape) {
  switch (dtype) {
    case DType::kInt32:
      return TENSORPORT_FOR_SET(set, kInt32Product);
    case DType::kInt64:
      return kPlainProduct<uint64_t>;
    case DType::kFloat64:
      return TENSORPORT_FOR_SET(set, kFloat64Product);
    case DType::kComplex128:
      return kPlainProduct<Complex128>;
    default:
      break;
  }
  // Packing pays once a weight is used a few times, and a long column fills a vector by itself.
  constexpr int64_t kMostVectorRows = 2;
  constexpr int64_t kLongColumn = 32;
  const kernels::FloatRoutines& routines = kernels::floatRoutinesOf(set);
  const bool hasVector =
      shape.rowCount <= kMostVectorRows || (shape.columnCount == 1 && shape.depth >= kLongColumn);
  return hasVector ? routines.vectors : routines.matrices;
}

}  // namespace tensorport::cpu
