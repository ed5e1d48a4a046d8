// What every entry point shares: the lock, injected failures, and the reporting of misuse.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_double {

/// One object for the process. It is never destroyed, as the device's thread outlives `main`.
template <typename T>
T& global() {
  static T* const instance = new T;
  return *instance;
}

struct Injection {
  CUresult error;
  size_t skip;
  size_t times;
};

/// What a test has asked for.
struct Controls {
  std::map<std::string, Injection, std::less<>> injections;
  std::map<std::string_view, size_t> counts;
  CUresult kernel_fault = CUDA_SUCCESS;
  size_t delay_microseconds = 2000;
  size_t memory = size_t{2} << 30;
  bool held = false;
};

struct Driver {
  /// Guards all of the double's state, in every file.
  std::mutex mutex;
  bool initialized = false;
  bool records_misuse = false;
  std::vector<std::string> misuse;
  Controls controls;
};

inline Driver& driver() { return global<Driver>(); }

/// Releases the driver's lock for a scope.
struct Unlocked {
  Unlocked() { driver().mutex.unlock(); }
  ~Unlocked() { driver().mutex.lock(); }
};

/// Ends a call with an error. `call` catches it.
struct Failure {
  CUresult error;
};

inline thread_local std::string_view current_call;
inline thread_local bool in_host_function = false;

void report(const std::string& misuse);

/// Reports a mistake that no correct program makes, and fails the call.
[[noreturn]] void reject(CUresult error, const std::string& misuse);

/// Fails the call for a reason that a correct program may meet and handle.
inline void require(bool condition, CUresult error = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) throw Failure{error};
}

void enter(std::string_view function);

/// Runs the body of an entry point under the lock. `function` must be a literal.
template <typename Body>
CUresult call(std::string_view function, Body body) {
  std::lock_guard lock(driver().mutex);
  try {
    enter(function);
    body();
    return CUDA_SUCCESS;
  } catch (const Failure& failure) {
    return failure.error;
  }
}

}  // namespace cuda_double
