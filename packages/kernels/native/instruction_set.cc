#include "tensorport/kernels/instruction_set.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#ifdef TENSORPORT_X86
#include "hwy/targets.h"
#ifdef _MSC_VER
#include <intrin.h>
#else
#include <cpuid.h>
#endif
#endif

namespace tensorport::kernels {
namespace {

std::vector<InstructionSet> detectInstructionSets() {
  std::vector<InstructionSet> sets;
#ifdef TENSORPORT_X86
  const int64_t targets = hwy::SupportedTargets();
  const auto offer = [&](InstructionSet set, int64_t target) {
    if ((targets & target) != 0) {
      sets.push_back(set);
    }
  };
  offer(InstructionSet::kAvx512, HWY_AVX3);
  offer(InstructionSet::kAvx2, HWY_AVX2);
  offer(InstructionSet::kSse4, HWY_SSE4);
#endif
  sets.push_back(InstructionSet::kBaseline);
  return sets;
}

#ifdef TENSORPORT_X86

/// EAX, EBX, ECX and EDX of one part of CPUID's leaf of extended features.
std::array<uint32_t, 4> extendedFeatures(int part) {
  constexpr int kLeaf = 7;
  std::array<uint32_t, 4> registers = {};
#ifdef _MSC_VER
  __cpuidex(reinterpret_cast<int*>(registers.data()), kLeaf, part);
#else
  __cpuid_count(kLeaf, part, registers[0], registers[1], registers[2], registers[3]);
#endif
  return registers;
}

#endif

/// Highway tells of these only among other features, which Cascade Lake and Cooper Lake lack.
DotProducts detectDotProducts() {
#ifdef TENSORPORT_X86
  const InstructionSet best = supportedInstructionSets().front();
  if (best >= InstructionSet::kAvx2) {
    constexpr uint32_t kVnni = 1U << 11U;
    constexpr uint32_t kBf16 = 1U << 5U;
    constexpr uint32_t kAvxVnni = 1U << 4U;
    const bool isWide = best == InstructionSet::kAvx512;
    const auto first = extendedFeatures(0);
    const uint32_t second = first[0] >= 1 ? extendedFeatures(1)[0] : 0;
    return {.vnni = isWide && (first[2] & kVnni) != 0,
            .bf16 = isWide && (second & kBf16) != 0,
            .avxVnni = (second & kAvxVnni) != 0};
  }
#endif
  return {};
}

}  // namespace

const std::vector<InstructionSet>& supportedInstructionSets() {
  // Never freed, because other threads may still ask while the process exits.
  static const auto* const sets = new std::vector(detectInstructionSets());
  return *sets;
}

const char* nameOf(InstructionSet set) {
  constexpr std::array kNames = {"baseline", "sse4", "avx2", "avx512"};
  return kNames[static_cast<size_t>(set)];
}

DotProducts supportedDotProducts() {
  static const DotProducts products = detectDotProducts();
  return products;
}

}  // namespace tensorport::kernels
