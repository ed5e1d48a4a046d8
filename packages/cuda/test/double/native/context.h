// Devices, their primary contexts, and the resources that a context owns.
#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "call.h"
#include "order.h"

namespace cuda_double {

struct Stream;

/// A memory pool, which its allocations share. It keeps freed memory until a synchronization trims
/// it.
struct Pool {
  size_t used = 0;
  size_t reserved = 0;
  cuuint64_t release_threshold = 0;
  bool destroyed = false;
  /// Whether it may make one stream wait for another, to reuse what that one frees.
  bool adds_dependencies = true;
  /// The frees that may not have run yet, with their sizes.
  std::vector<std::pair<std::shared_ptr<Step>, size_t>> frees;

  void trim(size_t keep) { reserved = std::max(used, std::min(reserved, keep)); }
};

/// A device with its primary context. It lives as long as the process.
struct Context {
  CUdevice device;
  /// The compute capability, as in sm_90.
  int architecture;
  int retained = 0;
  /// A kernel's fault, which every call gives until the last release.
  CUresult error = CUDA_SUCCESS;
  size_t unpooled_bytes = 0;
  /// The default pool comes first.
  std::vector<std::shared_ptr<Pool>> pools{std::make_shared<Pool>()};
  std::shared_ptr<Stream> default_stream;
  Clock all_work;
  /// The work on streams that synchronize with the default stream.
  Clock blocking_work;

  size_t total(size_t Pool::* bytes) const {
    size_t sum = unpooled_bytes;
    for (const auto& pool : pools) sum += (*pool).*bytes;
    return sum;
  }

  void check() const { require(error == CUDA_SUCCESS, error); }
};

/// The two differ, so that code which is compiled for the wrong device fails to load.
struct Devices {
  std::array<Context, 2> contexts{{{0, 90}, {1, 86}}};
};

inline thread_local std::vector<Context*> context_stack;

Context& context_of(CUdevice device);
Context& context_of(CUcontext handle);
/// The calling thread's context, which must be retained.
Context& current_context();
/// Rejects a thing that belongs to another context than `expected`.
void expect_context(const Context& expected, const Context& actual, const char* thing);

/// Something that the program must give back. Pending work may share it with the registry.
struct Resource {
  explicit Resource(Context& owner = current_context()) : context(&owner) {}
  virtual ~Resource() = default;
  virtual std::string describe() const = 0;

  Context* context;
};

/// Resources by handle or by address. No handle comes twice, so a stale one is always caught.
struct Registry {
  std::map<uintptr_t, std::shared_ptr<Resource>> resources;
  uintptr_t last_handle = 0;
};

inline auto& resources() { return global<Registry>().resources; }

template <typename Handle>
Handle add_resource(std::shared_ptr<Resource> resource) {
  // No mapping has such an address, and it is clear of the default streams' handles.
  uintptr_t handle = (uintptr_t{1} << 62) + ++global<Registry>().last_handle;
  resources()[handle] = std::move(resource);
  return reinterpret_cast<Handle>(handle);
}

template <typename T>
std::shared_ptr<T> find_resource(const void* handle) {
  auto found = resources().find(reinterpret_cast<uintptr_t>(handle));
  auto resource =
      found == resources().end() ? nullptr : std::dynamic_pointer_cast<T>(found->second);
  if (!resource) reject(CUDA_ERROR_INVALID_HANDLE, "the handle is destroyed or invalid");
  return resource;
}

template <typename T>
std::shared_ptr<T> take_resource(const void* handle) {
  auto resource = find_resource<T>(handle);
  resources().erase(reinterpret_cast<uintptr_t>(handle));
  return resource;
}

}  // namespace cuda_double
