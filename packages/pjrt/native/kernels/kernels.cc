#include "kernels.h"

#include <string>
#include <vector>

#include "calls.h"
#include "ordering.h"
#include "tensorport/kernels/instruction_set.h"
#include "tensorport/kernels/routines.h"
#include "xla/ffi/api/c_api.h"
#include "xla/ffi/api/ffi.h"

// XLA gives a handler no context, so each build of each call has a function of its own.

namespace tensorport::kernels {
namespace {

XLA_FFI_Error* callInOrder(const xla::ffi::Ffi& handler, XLA_FFI_CallFrame* frame) {
  happensAfter(&kRunOrder);
  XLA_FFI_Error* error = handler.Call(frame);
  happensBefore(&kRunOrder);
  return error;
}

template <InstructionSet kSet, DenseFormat kFormat>
XLA_FFI_Error* handleDense(XLA_FFI_CallFrame* frame) {
  static const auto* const handler = makeDenseHandler(denseRoutineOf(kSet, kFormat));
  return callInOrder(*handler, frame);
}

template <InstructionSet kSet, auto kMakeHandler>
XLA_FFI_Error* handle(XLA_FFI_CallFrame* frame) {
  static const auto* const handler = kMakeHandler(kSet);
  return callInOrder(*handler, frame);
}

/// A target is named after the build behind it.
Kernel kernelOf(const std::string& name, InstructionSet set, XLA_FFI_Handler* handler,
                const DenseRoutine* dense = nullptr) {
  const char* extension = dense != nullptr ? dense->extension : "";
  return {.name = name,
          .target = "tensorport_" + name + "_" + nameOf(set) + extension,
          .instructionSet = nameOf(set),
          .dense = dense,
          .handler = reinterpret_cast<void*>(handler)};
}

template <InstructionSet kSet, DenseFormat kFormat>
Kernel denseKernel() {
  return kernelOf(nameOf(kFormat), kSet, handleDense<kSet, kFormat>,
                  &denseRoutineOf(kSet, kFormat));
}

template <InstructionSet kSet>
void offerIfSupported(std::vector<Kernel>& kernels) {
  for (const InstructionSet set : supportedInstructionSets()) {
    if (set == kSet) {
      kernels.insert(
          kernels.end(),
          {denseKernel<kSet, DenseFormat::kFloat32>(),
           kernelOf("attention", kSet, handle<kSet, makeAttentionHandler>),
           kernelOf("normalization", kSet, handle<kSet, makeNormalizationHandler>),
           denseKernel<kSet, DenseFormat::kBfloat16>(), denseKernel<kSet, DenseFormat::kInt8>()});
    }
  }
}

}  // namespace

std::vector<Kernel> supportedKernels() {
  std::vector<Kernel> kernels;
  offerIfSupported<InstructionSet::kAvx512>(kernels);
  offerIfSupported<InstructionSet::kAvx2>(kernels);
  offerIfSupported<InstructionSet::kBaseline>(kernels);
  return kernels;
}

}  // namespace tensorport::kernels
