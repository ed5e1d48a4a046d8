#include "compiler.h"

#include <dlfcn.h>

#include <memory>

#include "signals.h"
#include "tensorport/error.h"

/// A function of the library, with its type from the header.
#define NVRTC(function) find<decltype(function)>(#function)

namespace tensorport::cuda {
namespace {

void* openLibrary(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    throw Error(kRuntimeNotFound, dlerror());
  }
  return library;
}

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) {
    throw Error(result == NVRTC_ERROR_OUT_OF_MEMORY ? kOutOfMemory : kInternal,
                "NVRTC failed with the code " + std::to_string(result) + ".");
  }
}

/// One of a program's results, by the pair of functions that give its size and its bytes.
std::string fetch(nvrtcProgram program, nvrtcResult (*getSize)(nvrtcProgram, size_t*),
                  nvrtcResult (*getBytes)(nvrtcProgram, char*)) {
  size_t size = 0;
  check(getSize(program, &size));
  std::string bytes(size, '\0');
  if (size > 0) {
    check(getBytes(program, bytes.data()));
  }
  return bytes;
}

std::string withoutTerminator(const std::string& text) { return text.substr(0, text.find('\0')); }

}  // namespace

template <typename Function>
Function* Nvrtc::find(const char* name) const {
  void* function = dlsym(library_, name);
  if (function == nullptr) {
    throw Error(kRuntimeNotFound, std::string("it has no function ") + name);
  }
  return reinterpret_cast<Function*>(function);
}

Nvrtc::Nvrtc(const std::string& path, const std::vector<std::string>& dependencies) {
  for (const std::string& dependency : dependencies) {
    openLibrary(dependency);
  }
  library_ = openLibrary(path);
  keepFromSignals(library_);
}

std::string Nvrtc::version() const {
  int major = 0;
  int minor = 0;
  check(NVRTC(nvrtcVersion)(&major, &minor));
  return std::to_string(major) + "." + std::to_string(minor);
}

std::vector<int> Nvrtc::architectures() const {
  int count = 0;
  check(NVRTC(nvrtcGetNumSupportedArchs)(&count));
  std::vector<int> architectures(count);
  check(NVRTC(nvrtcGetSupportedArchs)(architectures.data()));
  return architectures;
}

Compiled Nvrtc::compile(const std::string& source, const std::string& name,
                        const std::vector<std::string>& flags) const {
  std::vector<const char*> options;
  options.reserve(flags.size());
  for (const std::string& flag : flags) {
    options.push_back(flag.c_str());
  }
  nvrtcProgram program = nullptr;
  auto* destroy = NVRTC(nvrtcDestroyProgram);
  check(NVRTC(nvrtcCreateProgram)(&program, source.c_str(), name.c_str(), 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(destroy)> owner(&program, destroy);

  Compiled compiled{.result = NVRTC(nvrtcCompileProgram)(program, static_cast<int>(options.size()),
                                                         options.data())};
  if (compiled.result == NVRTC_ERROR_OUT_OF_MEMORY) {
    check(compiled.result);
  }
  compiled.log =
      withoutTerminator(fetch(program, NVRTC(nvrtcGetProgramLogSize), NVRTC(nvrtcGetProgramLog)));
  if (compiled.result == NVRTC_SUCCESS) {
    compiled.ptx = withoutTerminator(fetch(program, NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX)));
    compiled.cubin = fetch(program, NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN));
  }
  return compiled;
}

}  // namespace tensorport::cuda
