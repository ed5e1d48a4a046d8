#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

#include <string>

#include "symbols.h"
#include "tensorport/error.h"

namespace tensorport::cuda {

class Library;

/// One function of the driver. Calling it throws on a failure.
template <typename Pointer>
struct Symbol;

template <typename... Parameters>
struct Symbol<CUresult (*)(Parameters...)> {
  const Library* library;
  const char* name;
  /// For destructors, which have nobody to tell, and for results that are not failures.
  CUresult (*unchecked)(Parameters...) = nullptr;

  void operator()(Parameters... arguments) const;
};

/// A loaded and initialized driver. It is never unloaded, and any thread may use it.
class Library {
 public:
  static const Library& open(const std::string& path);

  [[noreturn]] void fail(CUresult result, const char* function) const;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name being declared.
#define TENSORPORT_DECLARE(name, version) Symbol<PFN_##name##_v##version> name{this, #name};
  TENSORPORT_CUDA_SYMBOLS(TENSORPORT_DECLARE)
#undef TENSORPORT_DECLARE

 private:
  explicit Library(void* handle);

  [[nodiscard]] std::string describe(CUresult result) const;
};

template <typename... Parameters>
void Symbol<CUresult (*)(Parameters...)>::operator()(Parameters... arguments) const {
  if (const CUresult result = unchecked(arguments...); result != CUDA_SUCCESS) {
    library->fail(result, name);
  }
}

}  // namespace tensorport::cuda
