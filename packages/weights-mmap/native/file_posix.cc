#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "file.h"
#include "tensorport/error.h"

namespace tensorport::weights {
namespace {

/// macOS refuses a read of 2 GiB or more.
constexpr size_t kLargestRead = size_t{1} << 30;

/// Linux cuts each hint down to the disk's read-ahead window, which is this large by default.
constexpr size_t kLargestHint = size_t{128} << 10;

ErrorCode codeOf(int number) {
  if (number == ENOENT || number == ENOTDIR) return kNotFound;
  return number == ENOMEM ? kOutOfMemory : kBadFile;
}

std::string reasonOf(int number) { return std::generic_category().message(number); }

Error failure(int number) { return {codeOf(number), reasonOf(number)}; }

Error failure(int number, const char* action, uint64_t size) {
  return {codeOf(number), std::string(action) + " its " + std::to_string(size) +
                              " bytes failed: " + reasonOf(number)};
}

template <typename Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result == -1 && errno == EINTR) result = call();
  return result;
}

int openForReading(const std::string& path) {
  if (path.find('\0') != std::string::npos) {
    throw Error(kInvalidArgument, "the path holds a NUL character");
  }
  // Without O_NONBLOCK, opening a pipe waits for a writer. Reads of a regular file ignore the flag.
  const int descriptor = uninterrupted(
      [&] { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY); });
  if (descriptor == -1) throw failure(errno);
  return descriptor;
}

struct stat statusOfRegularFile(int descriptor) {
  struct stat status{};
  if (uninterrupted([&] { return ::fstat(descriptor, &status); }) == -1) throw failure(errno);
  if (S_ISDIR(status.st_mode)) throw failure(EISDIR);
  if (!S_ISREG(status.st_mode)) throw Error(kBadFile, "it is a pipe or a device, not a file");
  return status;
}

std::string identityOf(const struct stat& status) {
#ifdef __APPLE__
  const timespec modified = status.st_mtimespec;
#else
  const timespec modified = status.st_mtim;
#endif
  return std::to_string(status.st_dev) + ':' + std::to_string(status.st_ino) + ':' +
         std::to_string(status.st_size) + ':' + std::to_string(modified.tv_sec) + ':' +
         std::to_string(modified.tv_nsec);
}

}  // namespace

Mapping::~Mapping() {
  if (!bytes_.empty()) ::munmap(bytes_.data(), bytes_.size());
}

File::File(const std::string& path) : handle_(openForReading(path)) {
  // No destructor runs when a constructor throws.
  try {
    const struct stat status = statusOfRegularFile(static_cast<int>(handle_));
    identity_ = identityOf(status);
    size_ = static_cast<uint64_t>(status.st_size);
  } catch (...) {
    ::close(static_cast<int>(handle_));
    throw;
  }
}

File::~File() { ::close(static_cast<int>(handle_)); }

std::unique_ptr<Mapping> File::map() const {
  if (size_ == 0) return std::make_unique<Mapping>(std::span<std::byte>());
  // Without MAP_NORESERVE, Linux refuses a writable private mapping larger than memory and swap.
  void* start = ::mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                       static_cast<int>(handle_), 0);
  if (start == MAP_FAILED) throw failure(errno, "mapping", size_);
  return std::make_unique<Mapping>(std::span(static_cast<std::byte*>(start), size_));
}

void File::read(std::span<std::byte> target) const {
  for (size_t done = 0; done < target.size();) {
    const size_t wanted = std::min(target.size() - done, kLargestRead);
    const ssize_t count = uninterrupted([&] {
      return ::pread(static_cast<int>(handle_), &target[done], wanted, static_cast<off_t>(done));
    });
    if (count == -1) throw failure(errno, "reading", target.size());
    if (count == 0) {
      throw Error(kBadFile, "it ended after " + std::to_string(done) + " of " +
                                std::to_string(target.size()) + " bytes");
    }
    done += static_cast<size_t>(count);
  }
}

void prefetch(std::span<const std::byte> bytes) noexcept {
  if (bytes.empty()) return;
  const auto page = static_cast<uintptr_t>(::sysconf(_SC_PAGESIZE));
  const auto start = reinterpret_cast<uintptr_t>(bytes.data());
  const uintptr_t end = start + bytes.size();
  for (uintptr_t next = start - start % page; next < end; next += kLargestHint) {
    ::madvise(reinterpret_cast<void*>(next), std::min<size_t>(end - next, kLargestHint),
              MADV_WILLNEED);
  }
}

void evict(std::span<std::byte> bytes) noexcept {
  const auto page = static_cast<size_t>(::sysconf(_SC_PAGESIZE));
  void* start = bytes.data();
  size_t length = bytes.size();
  if (std::align(page, page, start, length) != nullptr) {
    ::madvise(start, length - (length % page), MADV_DONTNEED);
  }
}

}  // namespace tensorport::weights
