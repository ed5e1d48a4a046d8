#include "kernels.h"

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include "calls.h"
#include "ordering.h"
#include "routines.h"
#include "xla/ffi/api/c_api.h"
#include "xla/ffi/api/ffi.h"

// The handlers are never freed, because XLA's threads may still call them while the process exits.

namespace tensorport::kernels {
namespace {

namespace ffi = xla::ffi;

/// Runs a call, and lets no exception out.
template <typename Call>
ffi::Error guarded(const char* kernel, const Call& call) noexcept {
  try {
    try {
      call();
      return ffi::Error::Success();
    } catch (const std::invalid_argument& problem) {
      return ffi::Error::InvalidArgument(std::string(kernel) + ": " + problem.what());
    }
  } catch (const std::exception&) {
    // Only allocation throws anything else, and a message this short needs none.
    return {ffi::ErrorCode::kResourceExhausted, "out of memory"};
  }
}

XLA_FFI_Error* callInOrder(const ffi::Ffi& handler, XLA_FFI_CallFrame* frame) {
  happensAfter(&kRunOrder);
  XLA_FFI_Error* error = handler.Call(frame);
  happensBefore(&kRunOrder);
  return error;
}

template <const DenseRoutine& kRoutine>
XLA_FFI_Error* handleDense(XLA_FFI_CallFrame* frame) {
  static const auto* const handler =
      ffi::Ffi::Bind()
          .Ctx<ffi::ThreadPool>()
          .Arg<ffi::AnyBuffer>()
          .Arg<BoolBuffer>()
          .Arg<ffi::AnyBuffer>()
          .Arg<FloatBuffer>()
          .RemainingArgs()
          .Ret<ffi::AnyBuffer>()
          .Attr<int32_t>("activation")
          .Attr<Integers>("sizes")
          .Attr<Integers>("strides")
          .Attr<Integers>("dilations")
          .To([](ffi::ThreadPool pool, auto... parts) {
            return guarded("dense", [&] { callDense(kRoutine, {parts...}, pool); });
          })
          .release();
  return callInOrder(*handler, frame);
}

template <void (*kAttend)(const AttentionBlock&)>
XLA_FFI_Error* handleAttention(XLA_FFI_CallFrame* frame) {
  static const auto* const handler =
      ffi::Ffi::Bind()
          .Ctx<ffi::ThreadPool>()
          .Arg<FloatBuffer>()
          .Arg<FloatBuffer>()
          .Arg<FloatBuffer>()
          .Arg<FloatBuffer>()
          .Arg<BoolBuffer>()
          .Arg<BoolBuffer>()
          .Arg<BoolBuffer>()
          .Ret<FloatBuffer>()
          .Attr<float>("scale")
          .Attr<float>("hiddenScore")
          .Attr<int32_t>("zeroes")
          .Attr<Integers>("queryAxes")
          .Attr<Integers>("keyAxes")
          .Attr<Integers>("valueAxes")
          .To([](ffi::ThreadPool pool, auto... parts) {
            return guarded("attention", [&] { callAttention(kAttend, {parts...}, pool); });
          })
          .release();
  return callInOrder(*handler, frame);
}

template <void (*kNormalize)(const NormalizationRow&)>
XLA_FFI_Error* handleNormalization(XLA_FFI_CallFrame* frame) {
  static const auto* const handler = ffi::Ffi::Bind()
                                         .Ctx<ffi::ThreadPool>()
                                         .Arg<FloatBuffer>()
                                         .Arg<BoolBuffer>()
                                         .Arg<FloatBuffer>()
                                         .Arg<FloatBuffer>()
                                         .RemainingArgs()
                                         .Ret<FloatBuffer>()
                                         .Attr<float>("epsilon")
                                         .Attr<bool>("centers")
                                         .To([](ffi::ThreadPool pool, auto... parts) {
                                           return guarded("normalization", [&] {
                                             callNormalization(kNormalize, {parts...}, pool);
                                           });
                                         })
                                         .release();
  return callInOrder(*handler, frame);
}

/// Collects the kernels of one instruction set. A target is named after the build behind it.
class Offer {
 public:
  Offer(std::vector<Kernel>& kernels, const char* instructionSet)
      : kernels_(kernels), instructionSet_(instructionSet) {}

  template <const DenseRoutine& kRoutine>
  void addDense(const char* name, const std::string& extension = "") {
    add(name, extension, &kRoutine, &handleDense<kRoutine>);
  }

  template <const DenseRoutine& kDense, auto kAttend, auto kNormalize>
  void addFloat32() {
    addDense<kDense>("dense");
    add("attention", "", nullptr, &handleAttention<kAttend>);
    add("normalization", "", nullptr, &handleNormalization<kNormalize>);
  }

 private:
  void add(const std::string& name, const std::string& extension, const DenseRoutine* dense,
           XLA_FFI_Handler* handler) {
    kernels_.push_back({.name = name,
                        .target = "tensorport_" + name + "_" + instructionSet_ + extension,
                        .instructionSet = instructionSet_,
                        .dense = dense,
                        .handler = reinterpret_cast<void*>(handler)});
  }

  std::vector<Kernel>& kernels_;
  const char* instructionSet_;
};

#ifdef TENSORPORT_HAS_AVX_KERNELS

void offerAvx512(Offer offer) {
  offer.addFloat32<avx512::kDenseFloat32, avx512::attend, avx512::normalize>();
  if (__builtin_cpu_supports("avx512bf16") && __builtin_cpu_supports("avx512bw")) {
    offer.addDense<avx512bf16::kDenseBfloat16>("denseBfloat16", "bf16");
  } else {
    offer.addDense<avx512::kDenseBfloat16>("denseBfloat16");
  }
  if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw")) {
    offer.addDense<avx512vnni::kDenseInt8>("denseInt8", "vnni");
  } else {
    offer.addDense<avx2::kDenseInt8>("denseInt8");
  }
}

void offerAvx2(Offer offer) {
  offer.addFloat32<avx2::kDenseFloat32, avx2::attend, avx2::normalize>();
  offer.addDense<avx2::kDenseBfloat16>("denseBfloat16");
  offer.addDense<avx2::kDenseInt8>("denseInt8");
}

#endif

void offerBaseline(Offer offer) {
  offer.addFloat32<baseline::kDenseFloat32, baseline::attend, baseline::normalize>();
  offer.addDense<baseline::kDenseBfloat16>("denseBfloat16");
  offer.addDense<baseline::kDenseInt8>("denseInt8");
}

}  // namespace

const char* nameOf(Element element) {
  constexpr const char* kNames[] = {"float32", "bfloat16", "int16", "int8", "uint8"};
  return kNames[static_cast<int>(element)];
}

std::vector<Kernel> supportedKernels() {
  std::vector<Kernel> kernels;
#ifdef TENSORPORT_HAS_AVX_KERNELS
  // The builtin also checks that the operating system saves the wider registers.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    if (__builtin_cpu_supports("avx512f")) {
      offerAvx512({kernels, "avx512"});
    }
    offerAvx2({kernels, "avx2"});
  }
#endif
  offerBaseline({kernels, "baseline"});
  return kernels;
}

}  // namespace tensorport::kernels
