// What the peers that call the CUDA driver share.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <vector>

/// Calls a function of the driver, which is looked up once for each place that calls it.
#define CALL(function, ...)                                                            \
  do {                                                                                 \
    static auto* const found = reinterpret_cast<decltype(function)*>(find(#function)); \
    check(found(__VA_ARGS__), #function);                                              \
  } while (false)

inline void check(int result, const char* what) {
  if (result != 0) {
    std::cerr << what << " failed with " << result << "\n";
    std::exit(1);
  }
}

inline void* find(const char* name) {
  const char* chosen = std::getenv("TENSORPORT_CUDA_DRIVER");
  static void* const library = dlopen(chosen != nullptr ? chosen : "libcuda.so.1", RTLD_NOW);
  check(library == nullptr ? 1 : 0, "dlopen");
  auto* lookUp =
      reinterpret_cast<decltype(cuGetProcAddress)*>(dlsym(library, "cuGetProcAddress_v2"));
  void* function = nullptr;
  check(lookUp(name, &function, 12000, CU_GET_PROC_ADDRESS_DEFAULT, nullptr), name);
  return function;
}

template <typename Work>
double medianMilliseconds(const Work& work) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times;
  work();
  for (const auto end = Clock::now() + std::chrono::milliseconds(500); Clock::now() < end;) {
    const auto start = Clock::now();
    work();
    times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}
