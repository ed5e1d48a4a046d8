// IREE clears and refills its global record of the CPU's features for each executable that it
// loads, so one that another client loads meanwhile may see none. The linker sends IREE's calls
// here.

#include <iree/base/internal/cpu.h>

#include <mutex>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's own names.
extern "C" {

decltype(iree_cpu_initialize) __real_iree_cpu_initialize;

void __wrap_iree_cpu_initialize(iree_allocator_t allocator) {
  static std::once_flag once;
  std::call_once(once, __real_iree_cpu_initialize, allocator);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
