#include "parameters.h"

#include <fcntl.h>
#include <iree/io/parameter_index_provider.h>
#include <iree/modules/io/parameters/module.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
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

[[noreturn]] void failToRead() {
  const int reason = errno;
  throw Error(reason == ENOENT ? kNotFound : kBadFile,
              std::generic_category().message(reason) + ".");
}

/// An open regular file. One thread uses it.
class File {
 public:
  explicit File(const std::string& path)
      : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) {
      failToRead();
    }
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(descriptor_); }

  /// Its length and the time of its last write.
  [[nodiscard]] std::tuple<size_t, int64_t, int64_t> version() const {
    struct stat status{};
    if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) {
      throw Error(kBadFile, "it is empty, or not a regular file.");
    }
    return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  }

  /// False if the file ends first.
  [[nodiscard]] bool fill(std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
      const ssize_t count = read(descriptor_, bytes.data(), bytes.size());
      if (count == 0) {
        return false;
      }
      if (count < 0 && errno != EINTR) {
        failToRead();
      }
      bytes = bytes.subspan(count < 0 ? 0 : count);
    }
    return true;
  }

 private:
  int descriptor_;
};

Owned<iree_io_parameter_index_t> createIndex() {
  return create<iree_io_parameter_index_t>(kDeviceError, iree_io_parameter_index_create,
                                           iree_allocator_system());
}

/// How far to move a file's contents for most of their bytes to lie in aligned parameters. IREE
/// uses those in place, and keeps a second copy of the others.
size_t bestShift(iree_io_file_handle_t* file, const GgmlTypes& types) {
  const auto index = createIndex();
  indexParameters(file, index.get(), types);
  std::array<uint64_t, HostMemory::kAlignment> alignedBytes{};
  for (size_t position = 0; position < iree_io_parameter_index_count(index.get()); ++position) {
    const iree_io_parameter_index_entry_t* entry = nullptr;
    check(iree_io_parameter_index_get(index.get(), position, &entry));
    if (entry->type == IREE_IO_PARAMETER_INDEX_ENTRY_STORAGE_TYPE_FILE) {
      alignedBytes.at(-entry->storage.file.offset % HostMemory::kAlignment) += entry->length;
    }
  }
  return std::ranges::max_element(alignedBytes) - alignedBytes.begin();
}

/// A copy, since a mapping would follow the file's changes, and fault once it is cut short.
Owned<iree_io_file_handle_t> readFile(const std::string& path, const GgmlTypes& types) {
  const File file(path);
  const auto version = file.version();
  const size_t size = std::get<0>(version);
  const auto memory = std::make_shared<HostMemory>(size + HostMemory::kAlignment);
  const std::span<std::byte> bytes = memory->bytes().first(size);
  if (!file.fill(bytes) || file.version() != version) {
    throw Error(kBadFile, "it changed while it was read. Load it again.");
  }
  const auto shifted = memory->bytes().subspan(bestShift(asFile(bytes, memory).get(), types), size);
  if (shifted.data() != bytes.data()) {
    std::memmove(shifted.data(), bytes.data(), size);
  }
  return asFile(shifted, memory);
}

void addFile(iree_io_parameter_index_t* index, const std::string& path, const GgmlTypes& types) {
  try {
    indexParameters(readFile(path, types).get(), index, types);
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
  const auto index = createIndex();
  for (const std::string& path : scope.paths) {
    addFile(index.get(), path, scope.ggmlTypes);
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
