// What every object of the double shares: counts, lifetimes, the log and the reporting of misuse.
#pragma once

#include <NvInfer.h>

#include <atomic>
#include <cstdlib>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "cuda_double.h"

#ifdef TRT_MAJOR_RTX
#define DOUBLE_OF_RTX 1
#endif

#define EXPORTED extern "C" __attribute__((visibility("default")))

namespace tensorrt_double {

using namespace nvinfer1;

void count(const std::string& event);

/// Reports a mistake that no correct program makes. The result, false, fails the call.
bool misuse(const std::string& message);

/// Makes `logger` the process's, unless it has one already, which TensorRT then keeps.
void register_logger(void* logger);

/// Logs a failure that a correct program may meet and handle. The result, false, fails the call.
bool fail(const std::string& message);

/// Reports a caller that is compiled against other headers than the double.
bool expect_version(const char* function, int32_t version, int32_t expected = NV_TENSORRT_VERSION);

CUcontext current_context();
bool expect_context(const char* function, CUcontext expected);

/// The body of each method that the double leaves out.
template <typename Result>
Result unimplemented(const char* method) {
  misuse(std::string(method) + " is not implemented by the double");
  if constexpr (std::is_reference_v<Result>) {
    std::abort();
  } else {
    return Result();
  }
}

/// Lists an object as alive, and reports its end if that comes before a dependent's.
class Lifetime {
 public:
  struct State {
    const char* name;
    std::atomic<int> dependents = 0;
    std::atomic<bool> alive = true;
  };

  explicit Lifetime(const char* name);
  Lifetime(const Lifetime&) = delete;
  ~Lifetime();

  void depend_on(const std::shared_ptr<State>& parent);

  /// Outlives the object, so that the wrong order is a report and not a crash.
  const std::shared_ptr<State> state;

 private:
  std::vector<std::shared_ptr<State>> parents_;
};

/// An interface of TensorRT, joined to the table of methods that its inline functions call.
template <typename Interface, typename Methods>
struct Object : Interface, Methods {
  Object() { this->mImpl = this; }
};

IHostMemory* make_host_memory(const std::string& bytes);

}  // namespace tensorrt_double

// Generated from NVIDIA's headers. For each interface it has a class such as `RuntimeStubs`.
#include "stubs.inc"
