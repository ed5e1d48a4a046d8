#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "dtype.h"
#include "elements/operation.h"
#include "elements/routine.h"
#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

/// The dtype of the plain routines that holds every value of `dtype`.
constexpr DType widestOf(DType dtype) {
  switch (kindOf(dtype)) {
    case DTypeKind::kFloat:
      return DType::kFloat64;
    case DTypeKind::kComplex:
      return DType::kComplex128;
    default:
      return dtype == DType::kUint64 ? dtype : DType::kInt64;
  }
}

/// The next dtype that holds every value of `dtype` and has more routines, or else itself.
constexpr DType widerThan(DType dtype) {
  if (widthOf(dtype) >= 4) return widestOf(dtype);
  return isFloat(dtype) ? DType::kFloat32 : DType::kInt32;
}

/// One instruction set's routines: a vector one where there is any, and else the plain one. They
/// last as long as the process and never change, so any thread may use them.
class Routines {
 public:
  static const Routines& of(kernels::InstructionSet set);

  /// An operation's routine for operands of `dtype`, which holds the values that were asked for.
  struct Choice {
    DType dtype;
    Routine routine;
  };

  /// The narrowest routine that serves `dtype`. Throws `INVALID_ARGUMENT` if there is none.
  [[nodiscard]] Choice choose(Operation operation, DType dtype) const;

  /// Each of these is empty unless there is a routine for exactly these dtypes.
  [[nodiscard]] const Routine& conversion(DType from, DType to) const {
    return conversions_[static_cast<size_t>(from)][static_cast<size_t>(to)];
  }
  [[nodiscard]] Loop fold(Operation operation, DType dtype) const;

 private:
  using ByDType = std::array<Routine, kDTypes.size()>;

  explicit Routines(kernels::InstructionSet set);

  void add(const OperationLoop& entry, bool isVector, int64_t cost);
  void add(const ConversionLoop& entry, bool isVector);

  std::array<ByDType, kOperationNames.size()> operations_;
  std::array<ByDType, kDTypes.size()> conversions_;
  std::span<const OperationLoop> folds_;
};

}  // namespace tensorport::cpu
