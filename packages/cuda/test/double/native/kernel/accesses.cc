// With -fsanitize=thread, the compiler calls one of these before each load and store. They stand in
// for the sanitizer's library, so a kernel's accesses are known exactly and no signal is needed.
#include <cuda.h>

#include "abi.h"

namespace {

void check_aligned(const void* address, size_t size, bool writes) {
  cuda_double_access(address, size, writes);
  // The compiler also uses the 16-byte hooks for types that are aligned to 8.
  if (reinterpret_cast<uintptr_t>(address) % (size < 8 ? size : 8) != 0) {
    cuda_double_fault(CUDA_ERROR_MISALIGNED_ADDRESS);
  }
}

}  // namespace

#define DEFINE_HOOKS(size)                                                       \
  void __tsan_read##size(void* address) { check_aligned(address, size, false); } \
  void __tsan_write##size(void* address) { check_aligned(address, size, true); }

extern "C" {
DEFINE_HOOKS(1)
DEFINE_HOOKS(2)
DEFINE_HOOKS(4)
DEFINE_HOOKS(8)
DEFINE_HOOKS(16)
void __tsan_read_range(void* address, size_t size) { cuda_double_access(address, size, false); }
void __tsan_write_range(void* address, size_t size) { cuda_double_access(address, size, true); }
void __tsan_init() {}
}
