#include "cache_size.h"

#include <cstdint>

#ifdef __linux__
#include <unistd.h>
#endif

namespace tensorport::kernels {

int64_t cacheBytesPerCore() {
#ifdef _SC_LEVEL2_CACHE_SIZE
  static const int64_t kReported = sysconf(_SC_LEVEL2_CACHE_SIZE);
  if (kReported > 0) {
    return kReported;
  }
#endif
  return int64_t{1} << 20;
}

}  // namespace tensorport::kernels
