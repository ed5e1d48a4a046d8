#include "call.h"

#include <unistd.h>

#include <cstdio>

namespace cuda_double {
namespace {

constexpr int kMisuseExitCode = 70;

void inject(std::string_view function) {
  auto& injections = driver().controls.injections;
  auto found = injections.find(function);
  if (found == injections.end()) return;
  Injection& injection = found->second;
  if (injection.skip > 0) {
    --injection.skip;
  } else if (injection.times > 0) {
    --injection.times;
    throw Failure{injection.error};
  }
}

}  // namespace

void report(const std::string& misuse) {
  if (driver().records_misuse) return driver().misuse.push_back(misuse);
  std::fprintf(stderr, "CUDA double: %s\n", misuse.c_str());
  _exit(kMisuseExitCode);
}

void reject(CUresult error, const std::string& misuse) {
  report(std::string(current_call) + ": " + misuse);
  throw Failure{error};
}

void enter(std::string_view function) {
  current_call = function;
  ++driver().controls.counts[function];
  if (in_host_function) reject(CUDA_ERROR_NOT_PERMITTED, "called from a host function");
  if (!driver().initialized && function != "cuInit" && function != "cuDriverGetVersion" &&
      function != "cuGetProcAddress") {
    reject(CUDA_ERROR_NOT_INITIALIZED, "called before cuInit");
  }
  inject(function);
}

}  // namespace cuda_double
