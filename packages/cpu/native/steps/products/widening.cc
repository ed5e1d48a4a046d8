#include "steps/products/widening.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "dtype.h"
#include "elements/tasks.h"
#include "steps/step.h"
#include "tensorport/kernels/array.h"

namespace tensorport::cpu {
namespace {

DType commonDTypeOf(const Definition& definition, size_t operandCount) {
  definition.requireCounts(operandCount, 1);
  for (const DType dtype : definition.operands) {
    require(dtype == definition.results[0], "its operands and its result must have one dtype");
  }
  return definition.results[0];
}

/// What a dense copy takes of the scratch, whose pieces stay aligned.
int64_t scratchBytesOf(const View& view, DType dtype) {
  constexpr int64_t kAlignment = 64;
  return kernels::divideRoundingUp(view.count() * widthOf(dtype), kAlignment) * kAlignment;
}

void convertAll(const Conversion& conversion, const View& from, const View& to,
                kernels::Threads& threads) {
  inParallel(threads, from.count(), conversion.cost(), [&](int64_t first, int64_t end) {
    conversion(from.data + (first * widthOf(from.dtype)), to.data + (first * widthOf(to.dtype)),
               end - first);
  });
}

}  // namespace

WideningStep::WideningStep(const Definition& definition, size_t operandCount,
                           const std::function<DType(DType)>& widen)
    : own_(commonDTypeOf(definition, operandCount)),
      wide_(widen(own_)),
      widen_(own_, wide_, definition.instructionSet),
      narrow_(wide_, own_, definition.instructionSet) {}

void WideningStep::planScratch(Planning& planning, int64_t ownBytes) const {
  int64_t bytes = ownBytes;
  if (wide_ != own_) {
    for (size_t operand = 0; operand < planning.operands.size(); ++operand) {
      planning.makeDense(operand);
      bytes += scratchBytesOf(planning.operand(operand), wide_);
    }
    bytes += scratchBytesOf(planning.result(), wide_);
  }
  planning.reserveScratch(bytes);
}

void WideningStep::run(const Call& call) const {
  if (wide_ == own_) {
    runWide(call);
    return;
  }
  Call wide = call;
  const auto takeScratch = [&](const View& like) {
    const View view = {wide.scratch.data(), wide_, like.shape, denseStrides(like.shape)};
    wide.scratch = wide.scratch.subspan(scratchBytesOf(like, wide_));
    return view;
  };
  std::array<View, 2> operands;
  for (size_t at = 0; at < call.operands.size(); ++at) {
    operands[at] = takeScratch(call.operand(at));
    convertAll(widen_, call.operand(at), operands[at], call.threads);
  }
  const View result = takeScratch(call.result());
  wide.operands = std::span(operands).first(call.operands.size());
  wide.results = {&result, 1};
  runWide(wide);
  convertAll(narrow_, result, call.result(), call.threads);
}

}  // namespace tensorport::cpu
