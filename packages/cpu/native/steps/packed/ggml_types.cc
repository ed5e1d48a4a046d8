#include "steps/packed/ggml_types.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>

#define GGML_COMMON_DECL_CPP
#define GGML_COMMON_IMPL_CPP
#include "ggml-common.h"
#include "ggml-cpu/quants.h"
#include "ggml-impl.h"
#include "ggml-quants.h"

// ggml defines these in a source that is not built, and by these names.
// NOLINTBEGIN
extern "C" {
float ggml_table_f32_f16[1 << 16];
float ggml_table_f32_ue4m3[1 << 8];
}
// NOLINTEND

namespace tensorport::cpu {
namespace {

template <typename GgmlBlock>
GgmlBlock blockOf(void (*)(const GgmlBlock*, float*, int64_t));

template <auto kDecode>
constexpr GgmlType typeOf(std::string_view name, int64_t size) {
  using GgmlBlock = decltype(blockOf(kDecode));
  static_assert(sizeof(GgmlBlock) <= kMostGgmlBlockBytes && alignof(GgmlBlock) <= 4);
  return {name, size, sizeof(GgmlBlock), [](const std::byte* blocks, float* to, int64_t count) {
            kDecode(reinterpret_cast<const GgmlBlock*>(blocks), to, count);
          }};
}

template <auto kDecode>
constexpr GgmlType inLanes(std::string_view name, int64_t size, LaneCoding coding,
                           int64_t headBytes, int64_t tailBytes = 0,
                           const int8_t* values = nullptr) {
  GgmlType type = typeOf<kDecode>(name, size);
  type.coding = coding;
  type.headBytes = headBytes;
  type.tailBytes = tailBytes;
  type.values = values;
  return type;
}

template <auto kDecode>
constexpr GgmlType inRows(std::string_view name, int64_t size, GgmlType::Dot plainDot,
                          GgmlType::Dot vectorDot) {
  GgmlType type = typeOf<kDecode>(name, size);
  type.plainDot = plainDot;
  type.vectorDot = vectorDot;
  return type;
}

#define TENSORPORT_BOTH_DOTS(types) ggml_vec_dot_##types##_generic, ggml_vec_dot_##types

constexpr std::array kGgmlTypes = {
    inLanes<dequantize_row_q4_0>("Q4_0", QK4_0, LaneCoding::kQ40, 2),
    inLanes<dequantize_row_q4_1>("Q4_1", QK4_1, LaneCoding::kQ41, 4),
    inLanes<dequantize_row_q5_0>("Q5_0", QK5_0, LaneCoding::kQ50, 2),
    inLanes<dequantize_row_q5_1>("Q5_1", QK5_1, LaneCoding::kQ51, 4),
    inLanes<dequantize_row_q8_0>("Q8_0", QK8_0, LaneCoding::kQ80, 2),
    inLanes<dequantize_row_q2_K>("Q2_K", QK_K, LaneCoding::kQ2K, 0, 4),
    inLanes<dequantize_row_q3_K>("Q3_K", QK_K, LaneCoding::kQ3K, 0, 2),
    inLanes<dequantize_row_q4_K>("Q4_K", QK_K, LaneCoding::kQ4K, 4),
    inLanes<dequantize_row_q5_K>("Q5_K", QK_K, LaneCoding::kQ5K, 4),
    inLanes<dequantize_row_q6_K>("Q6_K", QK_K, LaneCoding::kQ6K, 0, 2),
    inLanes<dequantize_row_iq4_nl>("IQ4_NL", QK4_NL, LaneCoding::kIq4Nl, 2, 0, kvalues_iq4nl),
    inLanes<dequantize_row_iq4_xs>("IQ4_XS", QK_K, LaneCoding::kIq4Xs, 4, 0, kvalues_iq4nl),
    inLanes<dequantize_row_mxfp4>("MXFP4", QK_MXFP4, LaneCoding::kMxfp4, 1, 0, kvalues_mxfp4),
    inLanes<dequantize_row_tq2_0>("TQ2_0", QK_K, LaneCoding::kTq20, 0, 2),
    inRows<dequantize_row_iq1_s>("IQ1_S", QK_K, TENSORPORT_BOTH_DOTS(iq1_s_q8_K)),
    inRows<dequantize_row_iq1_m>("IQ1_M", QK_K, TENSORPORT_BOTH_DOTS(iq1_m_q8_K)),
    inRows<dequantize_row_iq2_xxs>("IQ2_XXS", QK_K, TENSORPORT_BOTH_DOTS(iq2_xxs_q8_K)),
    inRows<dequantize_row_iq2_xs>("IQ2_XS", QK_K, TENSORPORT_BOTH_DOTS(iq2_xs_q8_K)),
    inRows<dequantize_row_iq2_s>("IQ2_S", QK_K, TENSORPORT_BOTH_DOTS(iq2_s_q8_K)),
    inRows<dequantize_row_iq3_xxs>("IQ3_XXS", QK_K, TENSORPORT_BOTH_DOTS(iq3_xxs_q8_K)),
    inRows<dequantize_row_iq3_s>("IQ3_S", QK_K, TENSORPORT_BOTH_DOTS(iq3_s_q8_K)),
    inRows<dequantize_row_tq1_0>("TQ1_0", QK_K, TENSORPORT_BOTH_DOTS(tq1_0_q8_K)),
    inRows<dequantize_row_nvfp4>("NVFP4", QK_NVFP4, TENSORPORT_BOTH_DOTS(nvfp4_q8_0)),
    inRows<dequantize_row_q1_0>("Q1_0", QK1_0, TENSORPORT_BOTH_DOTS(q1_0_q8_0)),
#ifdef TENSORPORT_X86
    // Here ggml has only its plain routine, by the shorter name.
    inRows<dequantize_row_q2_0>("Q2_0", QK2_0, ggml_vec_dot_q2_0_q8_0, ggml_vec_dot_q2_0_q8_0),
#else
    inRows<dequantize_row_q2_0>("Q2_0", QK2_0, TENSORPORT_BOTH_DOTS(q2_0_q8_0)),
#endif
};

void fillGgmlTables() {
  for (size_t bits = 0; bits < std::size(ggml_table_f32_f16); ++bits) {
    ggml_table_f32_f16[bits] = GGML_FP16_TO_FP32(static_cast<ggml_fp16_t>(bits));
  }
  for (size_t bits = 0; bits < std::size(ggml_table_f32_ue4m3); ++bits) {
    ggml_table_f32_ue4m3[bits] = ggml_ue4m3_to_fp32(static_cast<uint8_t>(bits));
  }
}

template <typename GgmlBlock, void (*kRound)(const float*, GgmlBlock*, int64_t)>
GgmlInput inputOf(int64_t size) {
  return {size, sizeof(GgmlBlock), [](const float* x, std::byte* blocks, int64_t count) {
            kRound(x, reinterpret_cast<GgmlBlock*>(blocks), count);
          }};
}

}  // namespace

GgmlType::Dot GgmlType::dotFor([[maybe_unused]] kernels::InstructionSet set) const {
  static std::once_flag filled;
  std::call_once(filled, fillGgmlTables);
#ifdef TENSORPORT_X86
  if (set < kernels::InstructionSet::kAvx2) return plainDot;
#endif
  return vectorDot;
}

GgmlInput GgmlInput::of(const GgmlType& type) {
  return type.size == QK_K ? inputOf<block_q8_K, quantize_row_q8_K_ref>(QK_K)
                           : inputOf<block_q8_0, quantize_row_q8_0_ref>(QK8_0);
}

const GgmlType* findGgmlType(std::string_view name) {
  const auto found = std::ranges::find(kGgmlTypes, name, &GgmlType::name);
  return found == kGgmlTypes.end() ? nullptr : &*found;
}

}  // namespace tensorport::cpu
