#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "file.h"
#include "file_status.h"
#include "lost_pages.h"
#include "tensorport/error.h"
#include "tensorport/host_memory.h"

namespace tensorport::weights {
namespace {

/// macOS refuses a read of 2 GiB or more.
constexpr size_t kLargestRead = size_t{1} << 30;

/// Linux cuts each hint down to the disk's read-ahead window, which is this large by default.
constexpr size_t kLargestHint = size_t{128} << 10;

ErrorCode codeOf(int number) {
  if (number == ENOENT || number == ENOTDIR) return kNotFound;
  if (number == EMFILE || number == ENFILE) return kLimitExceeded;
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

std::string textOf(const timespec& time) {
  return std::to_string(time.tv_sec) + ':' + std::to_string(time.tv_nsec);
}

std::string identityOf(const struct stat& status) {
  return std::to_string(status.st_dev) + ':' + std::to_string(status.st_ino) + ':' +
         std::to_string(status.st_size) + ':' + textOf(modifiedAt(status));
}

std::span<std::byte> mapPages(size_t size, int flags, int descriptor) {
  void* start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | flags, descriptor, 0);
  if (start == MAP_FAILED) throw failure(errno, "mapping", size);
  return {static_cast<std::byte*>(start), size};
}

std::span<std::byte> wholePagesIn(std::span<std::byte> bytes) {
  const auto page = static_cast<size_t>(::sysconf(_SC_PAGESIZE));
  void* start = bytes.data();
  size_t length = bytes.size();
  if (std::align(page, page, start, length) == nullptr) return {};
  return {static_cast<std::byte*>(start), length - (length % page)};
}

}  // namespace

Mapping::~Mapping() {
  if (guard_ != nullptr) guard_->giveBack();
  if (!bytes_.empty()) ::munmap(bytes_.data(), bytes_.size());
}

std::unique_ptr<Mapping> Mapping::blank(size_t size) {
  if (size == 0) return std::make_unique<Mapping>(std::span<std::byte>());
  auto mapping = std::make_unique<Mapping>(mapPages(size, MAP_ANON, -1));
  preferHugePages(mapping->bytes());
  return mapping;
}

bool Mapping::hasLostPages() const { return guard_ != nullptr && guard_->hasLostPages(); }

void guardAgain() { GuardedRange::reinstall(); }

File::File(const std::string& path) : handle_(openForReading(path)) {
  // No destructor runs when a constructor throws.
  try {
    const struct stat status = statusOfRegularFile(static_cast<int>(handle_));
    identity_ = identityOf(status);
    revision_ = identity_ + ':' + textOf(touchedAt(status));
    size_ = static_cast<uint64_t>(status.st_size);
    status_ = std::make_unique<FileStatus>(static_cast<int>(handle_), status);
  } catch (...) {
    ::close(static_cast<int>(handle_));
    throw;
  }
}

File::~File() { ::close(static_cast<int>(handle_)); }

std::unique_ptr<Mapping> File::map() const {
  if (size_ == 0) return std::make_unique<Mapping>(std::span<std::byte>());
  // Without MAP_NORESERVE, Linux refuses a writable private mapping larger than memory and swap.
  const std::span<std::byte> bytes = mapPages(size_, MAP_NORESERVE, static_cast<int>(handle_));
  return std::make_unique<Mapping>(bytes, &GuardedRange::claim(bytes));
}

bool File::hasChanged() { return status_->hasChanged(); }

uint64_t File::holeAt(uint64_t offset) const {
  const off_t data = ::lseek(static_cast<int>(handle_), static_cast<off_t>(offset), SEEK_DATA);
  if (data != -1) return static_cast<uint64_t>(data) - offset;
  return errno == ENXIO ? size_ - offset : 0;
}

void File::read(std::span<std::byte> target, uint64_t offset) const {
  for (size_t done = 0; done < target.size();) {
    const size_t wanted = std::min(target.size() - done, kLargestRead);
    const auto position = static_cast<off_t>(offset + done);
    const ssize_t count = uninterrupted(
        [&] { return ::pread(static_cast<int>(handle_), &target[done], wanted, position); });
    if (count == -1) throw failure(errno, "reading", target.size());
    if (count == 0) {
      throw Error(kBadFile, "it ended after " + std::to_string(offset + done) + " of " +
                                std::to_string(offset + target.size()) + " bytes");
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
  const std::span<std::byte> pages = wholePagesIn(bytes);
  if (!pages.empty()) ::madvise(pages.data(), pages.size(), MADV_DONTNEED);
}

bool spill([[maybe_unused]] std::span<std::byte> bytes,
           [[maybe_unused]] const std::string& folder) noexcept {
#ifdef __linux__
  constexpr uint64_t kSpareBytes = uint64_t{4} << 30;
  const std::span<std::byte> pages = wholePagesIn(bytes);
  struct statfs disk{};
  if (pages.empty() || ::statfs(folder.c_str(), &disk) == -1 || disk.f_type == TMPFS_MAGIC ||
      disk.f_bavail * static_cast<uint64_t>(disk.f_bsize) < pages.size() + kSpareBytes) {
    return false;
  }
  const int descriptor = ::open(folder.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor == -1) return false;
  size_t done = 0;
  while (done < pages.size()) {
    const ssize_t count =
        uninterrupted([&] { return ::write(descriptor, &pages[done], pages.size() - done); });
    if (count <= 0) break;
    done += static_cast<size_t>(count);
  }
  const bool isMoved = done == pages.size() &&
                       replacePages(reinterpret_cast<uintptr_t>(pages.data()), done, descriptor);
  ::close(descriptor);
  return isMoved;
#else
  return false;
#endif
}

}  // namespace tensorport::weights
