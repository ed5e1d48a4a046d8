#include "calls.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <forward_list>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "pool_threads.h"
#include "tensorport/kernels/array.h"
#include "tensorport/kernels/attention.h"
#include "tensorport/kernels/dense.h"
#include "tensorport/kernels/normalization.h"
#include "xla/ffi/api/ffi.h"

namespace tensorport::kernels {
namespace {

namespace ffi = xla::ffi;

using List = ffi::Span<const int64_t>;

Integers spanOf(List list) { return {list.begin(), list.size()}; }

Element elementOf(ffi::DataType type) {
  switch (type) {
    case ffi::F32:
      return Element::kFloat32;
    case ffi::BF16:
      return Element::kBfloat16;
    case ffi::S32:
      return Element::kInt32;
    case ffi::S16:
      return Element::kInt16;
    case ffi::S8:
      return Element::kInt8;
    case ffi::U8:
      return Element::kUint8;
    case ffi::PRED:
      return Element::kBool;
    default:
      return Element::kOther;
  }
}

/// One call's buffers as arrays. XLA owns the buffers, and this owns their strides.
class Buffers {
 public:
  Buffers(ffi::RemainingArgs operands, ffi::AnyBuffer result)
      : operands_(operands), result_(result) {}

  [[nodiscard]] size_t operandCount() const { return operands_.size(); }

  /// One that is missing has a type that no check takes.
  Array operand(size_t position) {
    const auto buffer = operands_.get<ffi::AnyBuffer>(position);
    return buffer.has_value() ? arrayOf(buffer.value()) : Array{};
  }

  Array result() { return arrayOf(result_); }

 private:
  Array arrayOf(const ffi::AnyBuffer& buffer) {
    const Integers shape = spanOf(buffer.dimensions());
    std::vector<int64_t>& strides = strides_.emplace_front(shape.size());
    // Unsigned, since the sizes of an empty buffer may multiply to anything.
    uint64_t stride = 1;
    for (size_t axis = shape.size(); axis-- > 0; stride *= static_cast<uint64_t>(shape[axis])) {
      strides[axis] = static_cast<int64_t>(stride);
    }
    return {buffer.untyped_data(), elementOf(buffer.element_type()), shape, strides};
  }

  ffi::RemainingArgs operands_;
  ffi::AnyBuffer result_;
  std::forward_list<std::vector<int64_t>> strides_;
};

/// This thread's scratch, which lasts until its next call.
std::span<std::byte> scratchOf(int64_t byteLength) {
  struct alignas(64) Line {
    std::byte first;
  };
  thread_local std::vector<Line> lines;
  lines.resize(std::max<size_t>(lines.size(), divideRoundingUp(byteLength, sizeof(Line))));
  return std::as_writable_bytes(std::span(lines));
}

auto bindBuffers() {
  return ffi::Ffi::Bind().Ctx<ffi::ThreadPool>().RemainingArgs().Ret<ffi::AnyBuffer>();
}

/// Turns `call(buffers, threads, attributes...)` into a handler that lets no exception out.
template <typename Call>
auto guarded(const char* kernel, Call call) {
  return [=](ffi::ThreadPool pool, ffi::RemainingArgs operands, ffi::Result<ffi::AnyBuffer> result,
             auto... attributes) noexcept -> ffi::Error {
    try {
      try {
        Buffers buffers(operands, *result);
        PoolThreads threads(pool);
        call(buffers, threads, attributes...);
        return ffi::Error::Success();
      } catch (const std::invalid_argument& problem) {
        return ffi::Error::InvalidArgument(std::string(kernel) + ": " + problem.what());
      }
    } catch (const std::exception&) {
      // Only allocation throws anything else, and a message this short needs none.
      return {ffi::ErrorCode::kResourceExhausted, "out of memory"};
    }
  };
}

}  // namespace

const ffi::Ffi* makeDenseHandler(const DenseRoutine& routine) {
  const auto handle = [&routine](Buffers& buffers, Threads& threads, int32_t activation, List sizes,
                                 List strides, List dilations) {
    require(activation >= 0 && activation <= static_cast<int32_t>(Activation::kGelu),
            "activation must be 0 (none), 1 (relu) or 2 (gelu)");
    const bool isInteger = routine.weight == Element::kInt8;
    const auto extra = [&](size_t at) { return isInteger ? buffers.operand(at) : Array{}; };
    const DenseCall call = {.x = buffers.operand(0),
                            .valid = buffers.operand(1),
                            .weights = buffers.operand(2),
                            .bias = buffers.operand(3),
                            .columnSums = extra(4),
                            .columnScales = extra(5),
                            .rowZeros = extra(6),
                            .rowScales = extra(7),
                            .result = buffers.result(),
                            .activation = static_cast<Activation>(activation),
                            .sizes = spanOf(sizes),
                            .strides = spanOf(strides),
                            .dilations = spanOf(dilations)};
    check(routine, call);
    dense(routine, {&call, 1}, threads);
  };
  return bindBuffers()
      .Attr<int32_t>("activation")
      .Attr<List>("sizes")
      .Attr<List>("strides")
      .Attr<List>("dilations")
      .To(guarded("dense", handle))
      .release();
}

const ffi::Ffi* makeAttentionHandler(InstructionSet set) {
  const auto handle = [set](Buffers& buffers, Threads& threads, float scale, float hiddenScore,
                            int32_t zeroes, List queryAxes, List keyAxes, List valueAxes) {
    require(buffers.operandCount() == 7, "there must be 7 operands");
    const AttentionCall call = {.queries = buffers.operand(0),
                                .keys = buffers.operand(1),
                                .values = buffers.operand(2),
                                .bias = buffers.operand(3),
                                .visible = buffers.operand(4),
                                .validQueries = buffers.operand(5),
                                .validKeys = buffers.operand(6),
                                .result = buffers.result(),
                                .scale = scale,
                                .hiddenScore = hiddenScore,
                                .zeroes = zeroes,
                                .queryAxes = spanOf(queryAxes),
                                .keyAxes = spanOf(keyAxes),
                                .valueAxes = spanOf(valueAxes)};
    check(call);
    attention(set, call, threads, scratchOf(scratchBytesFor(call, threads.count())));
  };
  return bindBuffers()
      .Attr<float>("scale")
      .Attr<float>("hiddenScore")
      .Attr<int32_t>("zeroes")
      .Attr<List>("queryAxes")
      .Attr<List>("keyAxes")
      .Attr<List>("valueAxes")
      .To(guarded("attention", handle))
      .release();
}

const ffi::Ffi* makeNormalizationHandler(InstructionSet set) {
  const auto handle = [set](Buffers& buffers, Threads& threads, float epsilon, bool centers) {
    NormalizationCall call = {.x = buffers.operand(0),
                              .valid = buffers.operand(1),
                              .scale = buffers.operand(2),
                              .bias = buffers.operand(3),
                              .result = buffers.result(),
                              .epsilon = epsilon,
                              .centers = centers};
    if (buffers.operandCount() > 4) {
      call.residual = buffers.operand(4);
    }
    check(call);
    normalization(set, call, threads);
  };
  return bindBuffers()
      .Attr<float>("epsilon")
      .Attr<bool>("centers")
      .To(guarded("normalization", handle))
      .release();
}

}  // namespace tensorport::kernels
