#pragma once

#include <cstddef>
#include <cstdint>

#include "elements/conversion.h"
#include "elements/operation.h"
#include "elements/routines.h"
#include "steps/view.h"
#include "tensorport/kernels/threads.h"

namespace tensorport::cpu {

/// Combines the elements along some axes. Sums go in blocks and pairs, in an order that follows
/// from the shape and the strides alone. It never changes, so any thread may use it.
class Reduction {
 public:
  /// Computes in `least`, which holds every value of `from`, or in something wider.
  Reduction(Operation reducer, DType from, DType least, DType to, kernels::InstructionSet set);

  /// Has every element multiplied by `factor` first. It must compute in float64.
  void scaleBy(double factor) { factor_ = factor; }

  /// `axes` has a bit for each axis that is combined.
  [[nodiscard]] int64_t scratchFor(const View& x, uint64_t axes) const;

  /// The results are dense, and there is at least one.
  void run(kernels::Threads& threads, const View& x, uint64_t axes, std::byte* results,
           std::byte* scratch) const;

 private:
  class Layout;
  class Pass;

  void fillWithIdentity(kernels::Threads& threads, std::byte* results, int64_t count) const;

  Operation reducer_;
  Routines::Choice combine_;
  /// May be null.
  Loop fold_;
  Conversion widen_;
  Conversion narrow_;
  DType to_;
  double factor_ = 1;
};

}  // namespace tensorport::cpu
