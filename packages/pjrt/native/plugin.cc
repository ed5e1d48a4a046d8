#include "plugin.h"

#include <dlfcn.h>

#include <cstdint>
#include <map>
#include <string_view>

namespace tensorport::pjrt {
namespace {

struct RegisterHandlerArgs {
  size_t structSize;
  const char* target;
  size_t targetSize;
  void* handler;
  const char* platform;
  size_t platformSize;
  uint32_t traits;
};

/// The FFI extension as API 0.81 lays it out.
struct FfiExtension {
  PJRT_Extension_Base base;
  void* registerType;
  void* addUserData;
  PJRT_Error* (*registerHandler)(RegisterHandlerArgs* args);
};

const FfiExtension* findFfiExtension(const PJRT_Api& table) {
  for (const auto* extension = table.extension_start; extension != nullptr;
       extension = extension->next) {
    if (extension->type == PJRT_Extension_Type_FFI &&
        extension->struct_size >= sizeof(FfiExtension)) {
      return reinterpret_cast<const FfiExtension*>(extension);
    }
  }
  return nullptr;
}

const PJRT_Api* loadTable(const std::string& path) {
  void* library = loadLibrary(path);
  const auto getApi = reinterpret_cast<const PJRT_Api* (*)()>(dlsym(library, "GetPjrtApi"));
  const PJRT_Api* table = getApi == nullptr ? nullptr : getApi();
  if (table == nullptr || table->struct_size < PJRT_STRUCT_SIZE(PJRT_Api, PJRT_Error_GetCode)) {
    throw Error(kBadFile, path + " is not a PJRT plugin: it has no GetPjrtApi that gives an API.");
  }
  const int major = table->pjrt_api_version.major_version;
  if (major != PJRT_API_MAJOR) {
    throw Error(kUnsupported, path + " must have major version " + std::to_string(PJRT_API_MAJOR) +
                                  " of the PJRT API, but has " + std::to_string(major) + ".");
  }
  return table;
}

}  // namespace

void* loadLibrary(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library != nullptr) {
    return library;
  }
  const std::string reason = dlerror();
  // A program has the same ELF header as a library.
  throw Error(reason.ends_with("executable") ? kBadFile : kRuntimeNotFound, reason);
}

std::shared_ptr<Plugin> Plugin::load(const std::string& path) {
  struct Registry {
    std::mutex mutex;
    std::map<const PJRT_Api*, std::shared_ptr<Plugin>> plugins;
  };
  static auto* const registry = new Registry;

  const std::lock_guard lock(registry->mutex);
  const PJRT_Api* table = loadTable(path);
  std::shared_ptr<Plugin>& plugin = registry->plugins[table];
  if (!plugin) {
    plugin = std::make_shared<Plugin>(Api(table));
  }
  return plugin;
}

Plugin::Plugin(Api api) : api_(api) {
  api.call(&PJRT_Api::PJRT_Plugin_Initialize, {});
  const auto listed = api.call(&PJRT_Api::PJRT_Plugin_Attributes, {});
  attributes_ = copyNamedValues({listed.attributes, listed.num_attributes});
}

const std::vector<kernels::Kernel>& Plugin::registerKernels() {
  constexpr std::string_view kPlatform = "Host";
  const std::lock_guard lock(kernelsMutex_);
  const FfiExtension* extension = findFfiExtension(api_.table());
  if (!kernels_.empty() || extension == nullptr) {
    return kernels_;
  }
  std::vector<kernels::Kernel> supported = kernels::supportedKernels();
  for (const kernels::Kernel& kernel : supported) {
    RegisterHandlerArgs args{.structSize = PJRT_STRUCT_SIZE(RegisterHandlerArgs, traits),
                             .target = kernel.target.data(),
                             .targetSize = kernel.target.size(),
                             .handler = kernel.handler,
                             .platform = kPlatform.data(),
                             .platformSize = kPlatform.size()};
    api_.check(extension->registerHandler(&args));
  }
  kernels_ = std::move(supported);
  return kernels_;
}

}  // namespace tensorport::pjrt
