// What the double offers beyond the driver API. Any thread may call these.
#pragma once

#include <cuda.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Device memory that enqueued work reads, or writes if `writes` is not zero.
typedef struct {
  CUdeviceptr address;
  size_t size;
  int writes;
} CudaDoubleRange;

/// Gets a host pointer for each range. Any result but success becomes the context's sticky error.
typedef CUresult (*CudaDoubleWork)(void* const* memory, void* user);

/// Runs `work` in stream order on the device's thread, with the checks that a copy gets.
/// `release`, if not null, is called once, even if a fault drops the work or this call fails.
/// Neither may call the driver.
CUresult cudaDoubleEnqueue(CUstream stream, const char* name, const CudaDoubleRange* ranges,
                           size_t count, CudaDoubleWork work, void (*release)(void* user),
                           void* user);

/// Reports a misuse that another double has found.
void cudaDoubleReport(const char* misuse);

/// Keeps misuse for `cudaDoubleTakeMisuse`. Until this call, the first one ends the process.
void cudaDoubleRecordMisuse(void);

/// These give one finding a line. The text lasts until this thread next asks for one.
const char* cudaDoubleTakeMisuse(void);
const char* cudaDoubleLiveResources(void);

/// Lets `skip` calls of a function, named without its version, pass, and fails the next `times`.
void cudaDoubleFailCall(const char* function, CUresult error, size_t skip, size_t times);
/// Makes the next kernel that starts fault with `error`.
void cudaDoubleFaultNextKernel(CUresult error);
/// Sets the longest time for which an operation is kept from starting.
void cudaDoubleSetDelay(size_t microseconds);
/// Sets the size of each device's memory.
void cudaDoubleSetMemory(size_t bytes);
/// While `held` is not zero, no operation starts.
void cudaDoubleHold(int held);
/// Undoes the five calls above, and zeroes the counts.
void cudaDoubleResetControls(void);

/// How often a function was called. "pageable" counts copies to or from pageable memory.
size_t cudaDoubleCount(const char* function);

/// The name under which the double looks for the source of a cubin or of NUL-terminated PTX.
const char* cudaDoubleImageKey(const void* image);

#ifdef __cplusplus
}
#endif
