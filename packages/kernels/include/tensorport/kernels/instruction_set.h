#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#if defined(__x86_64__) || defined(_M_X64)
#define TENSORPORT_X86 1
#endif

namespace tensorport::kernels {

/// A build of the vector sources. The baseline is SSE2 on x86-64, and NEON on arm64.
enum class InstructionSet : uint8_t { kBaseline, kSse4, kAvx2, kAvx512 };

/// Those that this CPU and operating system can run, the best first. No other may be used.
const std::vector<InstructionSet>& supportedInstructionSets();

/// "baseline", "sse4", "avx2" or "avx512".
const char* nameOf(InstructionSet set);

/// The dot products that a CPU may or may not have: two with AVX-512, and one with AVX2.
struct DotProducts {
  bool vnni;
  bool bf16;
  bool avxVnni;
};

DotProducts supportedDotProducts();

}  // namespace tensorport::kernels

#ifdef TENSORPORT_X86

/// Declares what a vector source defines, in the namespace of each instruction set.
#define TENSORPORT_DECLARE_FOR_EACH_SET(...) \
  namespace baseline {                       \
  __VA_ARGS__                                \
  }                                          \
  namespace sse4 {                           \
  __VA_ARGS__                                \
  }                                          \
  namespace avx2 {                           \
  __VA_ARGS__                                \
  }                                          \
  namespace avx512 {                         \
  __VA_ARGS__                                \
  }

/// One instruction set's build of a function or a constant that was declared so.
#define TENSORPORT_FOR_SET(set, name) \
  (*std::array{&baseline::name, &sse4::name, &avx2::name, &avx512::name}[static_cast<size_t>(set)])

#else

#define TENSORPORT_DECLARE_FOR_EACH_SET(...) \
  namespace baseline {                       \
  __VA_ARGS__                                \
  }

#define TENSORPORT_FOR_SET(set, name) (static_cast<void>(set), baseline::name)

#endif
