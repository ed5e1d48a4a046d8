#include "parameters.h"

#include <fcntl.h>
#include <iree/io/parameter_index_provider.h>
#include <iree/modules/io/parameters/module.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <span>
#include <system_error>
#include <tuple>
#include <utility>

#include "parameter_formats.h"

namespace tensorport::iree {
namespace {

using Keeper = std::shared_ptr<const void>;

/// Host memory as a file, which holds `keeper` for as long as IREE uses it.
Owned<iree_io_file_handle_t> asFile(std::span<std::byte> bytes, Keeper keeper) {
  auto kept = std::make_unique<Keeper>(std::move(keeper));
  const iree_io_file_handle_release_callback_t release{
      .fn = [](void* data,
               iree_io_file_handle_primitive_t /*file*/) { delete static_cast<Keeper*>(data); },
      .user_data = kept.get()};
  auto file = create<iree_io_file_handle_t>(
      kDeviceError, iree_io_file_handle_wrap_host_allocation, IREE_IO_FILE_ACCESS_READ,
      iree_make_byte_span(bytes.data(), bytes.size()), release, iree_allocator_system());
  std::ignore = kept.release();
  return file;
}

/// The pages are private and writable, so a module that writes to one neither faults nor changes
/// the file.
Owned<iree_io_file_handle_t> mapFile(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) {
    const int reason = errno;
    throw Error(reason == ENOENT ? kNotFound : kBadFile,
                std::generic_category().message(reason) + ".");
  }
  struct stat status{};
  const bool isFile = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  const size_t size = isFile ? static_cast<size_t>(status.st_size) : 0;
  void* start =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
  close(descriptor);
  if (start == MAP_FAILED) {
    throw Error(kBadFile,
                size == 0 ? "it is empty, or not a regular file." : "it cannot be mapped.");
  }
  return asFile({static_cast<std::byte*>(start), size},
                std::shared_ptr<void>(start, [size](void* mapped) { munmap(mapped, size); }));
}

void addFile(iree_io_parameter_index_t* index, const std::string& path) {
  try {
    indexParameters(mapFile(path).get(), index);
  } catch (const Error& error) {
    throw Error(error.code(), "the parameter file " + path + " cannot be read: " + error.what());
  }
}

/// IREE takes parameters only from the host, so one on another device passes through it.
Owned<iree_io_file_handle_t> asFile(const Buffer::Shared& constant) {
  if (constant->client().hasHostMemory()) {
    return asFile(constant->hostBytes(), constant);
  }
  const auto copy = std::make_shared<HostMemory>(constant->download(0, constant->byteLength()));
  return asFile(copy->bytes(), copy);
}

void addConstant(iree_io_parameter_index_t* index, const std::string& key,
                 const Buffer::Shared& constant) {
  const auto file = asFile(constant);
  iree_io_parameter_index_entry_t entry{.key = viewOf(key),
                                        .length = constant->byteLength(),
                                        .type = IREE_IO_PARAMETER_INDEX_ENTRY_STORAGE_TYPE_FILE};
  entry.storage.file = {.handle = file.get(), .offset = 0};
  check(iree_io_parameter_index_add(index, &entry));
}

Owned<iree_io_parameter_provider_t> createProvider(const Scope& scope) {
  const auto index = create<iree_io_parameter_index_t>(kDeviceError, iree_io_parameter_index_create,
                                                       iree_allocator_system());
  for (const std::string& path : scope.paths) {
    addFile(index.get(), path);
  }
  for (size_t position = 0; position < scope.constants.size(); ++position) {
    addConstant(index.get(), std::to_string(position), scope.constants[position]);
  }
  return create<iree_io_parameter_provider_t>(
      kDeviceError, iree_io_parameter_index_provider_create, viewOf(scope.name), index.get(),
      IREE_IO_PARAMETER_INDEX_PROVIDER_DEFAULT_MAX_CONCURRENT_OPERATIONS, iree_allocator_system());
}

}  // namespace

Owned<iree_vm_module_t> createParametersModule(const std::vector<Scope>& scopes) {
  std::vector<Owned<iree_io_parameter_provider_t>> owned;
  std::vector<iree_io_parameter_provider_t*> providers;
  providers.reserve(scopes.size());
  for (const Scope& scope : scopes) {
    providers.push_back(owned.emplace_back(createProvider(scope)).get());
  }
  return create<iree_vm_module_t>(kDeviceError, iree_io_parameters_module_create, vmInstance(),
                                  providers.size(), providers.data(), iree_allocator_system());
}

}  // namespace tensorport::iree
