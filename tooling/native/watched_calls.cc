// Linked into each addon that is built with ThreadSanitizer.
//
// Node, XLA and the drivers order their threads with atomics that the sanitizer cannot see, so
// their own copies and frees would look like races. It is told to ignore what such libraries do to
// memory through libc, but on Linux it then ignores ours too. The linker sends our calls here,
// where they are reported as plain reads and writes.

#include <malloc.h>

#include <cstddef>

#pragma GCC visibility push(default)
extern "C" {
void* __real_memmove(void* target, const void* source, size_t length);
void* __real_memset(void* target, int value, size_t length);
void __real_free(void* block);
void __real__ZdlPv(void* block);
}
#pragma GCC visibility pop

namespace {

/// The sanitizer's own `free` also marks only the start of a block, as a large one may be
/// untouched.
void reportFree(void* block) {
  constexpr size_t kMostBytes = 1024;
  const size_t length = malloc_usable_size(block);
  __builtin___tsan_write_range(block, length < kMostBytes ? length : kMostBytes);
}

}  // namespace

#pragma GCC visibility push(hidden)
extern "C" {

void* __wrap_memmove(void* target, const void* source, size_t length) {
  __builtin___tsan_read_range(const_cast<void*>(source), length);
  __builtin___tsan_write_range(target, length);
  return __real_memmove(target, source, length);
}

void* __wrap_memcpy(void* target, const void* source, size_t length) {
  return __wrap_memmove(target, source, length);
}

void* __wrap_memset(void* target, int value, size_t length) {
  __builtin___tsan_write_range(target, length);
  return __real_memset(target, value, length);
}

void __wrap_free(void* block) {
  reportFree(block);
  __real_free(block);
}

/// `operator delete`, without a size and with one.
void __wrap__ZdlPv(void* block) {
  reportFree(block);
  __real__ZdlPv(block);
}

void __wrap__ZdlPvm(void* block, size_t /*size*/) { __wrap__ZdlPv(block); }
}
#pragma GCC visibility pop
