// What passes between the double and a kernel that is compiled for the host.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace cuda_double {

struct Extent {
  unsigned x, y, z;
};

/// Where the running thread is. The double updates it at every switch.
struct Position {
  Extent thread, block, block_size, grid_size;
};

struct Parameter {
  size_t size, alignment;
};

struct Entry {
  const char* name;
  void (*run)(void* const* arguments);
  const Parameter* parameters;
  size_t parameter_count;
};

/// What a compiled source exports as `cuda_double_program`.
struct Program {
  int architecture;
  /// Ends with an entry that has no name.
  const Entry* entries;
  Position* position;
  /// The library's own memory, which holds constants and then static shared memory.
  const char *begin, *writable, *end;
};

}  // namespace cuda_double

// Only a running kernel calls these.
extern "C" {
extern char cuda_double_dynamic_shared[];
/// Waits for the block, and counts the threads whose vote is true.
int cuda_double_sync_block(bool vote);
/// Waits for the warp, and gives the value of a lane, or the caller's if that lane is absent.
uint64_t cuda_double_shuffle(uint64_t value, int lane);
/// Waits for the warp, and gives a bit for each lane whose vote is true.
unsigned cuda_double_ballot(bool vote);
/// Ends the kernel with a CUresult.
[[noreturn]] void cuda_double_fault(int error);
/// Ends the kernel unless it may access these bytes.
void cuda_double_access(const void* address, size_t size, bool writes);
}
