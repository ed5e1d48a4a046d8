#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "dtype.h"
#include "elements/conversion.h"
#include "steps/step.h"

namespace tensorport::cpu {

/// A step that computes in a dtype for which it has a routine. If its own dtype is another, it
/// converts its one or two operands into scratch first, and its result back at the end.
class WideningStep : public Step {
 public:
  void run(const Call& call) const final;

 protected:
  /// The operands and the result must have one dtype. `widen` gives the one to compute in.
  WideningStep(const Definition& definition, size_t operandCount,
               const std::function<DType(DType)>& widen);

  [[nodiscard]] DType wideDType() const { return wide_; }

  /// `plan` calls this in place of `reserveScratch`.
  void planScratch(Planning& planning, int64_t ownBytes) const;

  /// `run` for values of the wide dtype.
  virtual void runWide(const Call& call) const = 0;

 private:
  DType own_;
  DType wide_;
  Conversion widen_;
  Conversion narrow_;
};

}  // namespace tensorport::cpu
