#include <windows.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <string_view>
#include <system_error>

#include "file.h"
#include "tensorport/error.h"

namespace tensorport::weights {
namespace {

/// `ReadFile` counts in 32 bits, and a network drive may refuse much less than that.
constexpr size_t kLargestRead = size_t{16} << 20;

/// Lifts the limit of 260 characters, and turns off all tidying of the path that follows.
constexpr std::wstring_view kVerbatim = LR"(\\?\)";

struct Close {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using OwnedHandle = std::unique_ptr<void, Close>;

HANDLE asHandle(intptr_t handle) { return reinterpret_cast<HANDLE>(handle); }

uint64_t join(DWORD high, DWORD low) { return (uint64_t{high} << 32) | low; }

ErrorCode codeOf(DWORD number) {
  switch (number) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_DIRECTORY:
      return kNotFound;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_NO_SYSTEM_RESOURCES:
    case ERROR_COMMITMENT_LIMIT:
      return kOutOfMemory;
    case ERROR_TOO_MANY_OPEN_FILES:
      return kLimitExceeded;
    default:
      return kBadFile;
  }
}

std::string toUtf8(std::wstring_view text) {
  // A UTF-16 unit takes at most three bytes.
  std::string utf8(text.size() * 3, '\0');
  utf8.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                  utf8.data(), static_cast<int>(utf8.size()), nullptr, nullptr));
  return utf8;
}

/// `std::system_category` gives this text in the local code page, and JavaScript reads UTF-8.
std::string reasonOf(DWORD number) {
  constexpr DWORD kFlags =
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
  std::wstring text(1024, L'\0');
  text.resize(FormatMessageW(kFlags, nullptr, number, 0, text.data(),
                             static_cast<DWORD>(text.size()), nullptr));
  text.erase(text.find_last_not_of(L". \r\n") + 1);
  return text.empty() ? "Windows error " + std::to_string(number) : toUtf8(text);
}

Error failure(DWORD number) { return {codeOf(number), reasonOf(number)}; }

Error failure(DWORD number, const char* action, uint64_t size) {
  return {codeOf(number), std::string(action) + " its " + std::to_string(size) +
                              " bytes failed: " + reasonOf(number)};
}

std::wstring toUtf16(const std::string& path) {
  std::wstring wide(path.size(), L'\0');
  const int length = static_cast<int>(path.size());
  wide.resize(
      MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path.data(), length, wide.data(), length));
  if (wide.empty()) throw Error(kInvalidArgument, "the path is not valid UTF-8");
  return wide;
}

/// Resolves the working folder, `.`, `..` and forward slashes.
std::wstring absolute(const std::wstring& path) {
  std::wstring full(MAX_PATH, L'\0');
  while (true) {
    const auto room = static_cast<DWORD>(full.size());
    const DWORD length = GetFullPathNameW(path.c_str(), room, full.data(), nullptr);
    if (length == 0) throw failure(GetLastError());
    full.resize(length);
    if (length < room) return full;
  }
}

std::wstring verbatim(const std::wstring& path) {
  if (path.starts_with(kVerbatim)) return path;
  std::wstring full = absolute(path);
  if (full.starts_with(kVerbatim) || full.starts_with(LR"(\\.\)")) return full;
  if (full.starts_with(LR"(\\)")) full.replace(0, 1, L"UNC");
  return std::wstring(kVerbatim) + full;
}

OwnedHandle openForReading(const std::string& path) {
  if (path.find('\0') != std::string::npos) {
    throw Error(kInvalidArgument, "the path holds a NUL character");
  }
  if (path.empty()) throw failure(ERROR_PATH_NOT_FOUND);
  const std::wstring name = verbatim(toUtf16(path));
  // Without the last flag a folder fails as "Access is denied", which misleads.
  HANDLE handle = CreateFileW(name.c_str(), GENERIC_READ,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (handle == INVALID_HANDLE_VALUE) throw failure(GetLastError());
  return OwnedHandle(handle);
}

BY_HANDLE_FILE_INFORMATION statusOfRegularFile(HANDLE handle) {
  if (GetFileType(handle) != FILE_TYPE_DISK) {
    throw Error(kBadFile, "it is a pipe or a device, not a file");
  }
  BY_HANDLE_FILE_INFORMATION status{};
  if (!GetFileInformationByHandle(handle, &status)) throw failure(GetLastError());
  if (status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) {
    throw Error(kBadFile, std::generic_category().message(EISDIR));
  }
  return status;
}

/// On ReFS only the 128-bit number is unique, and FAT and some network drives have none.
std::string volumeAndNumberOf(HANDLE handle, const BY_HANDLE_FILE_INFORMATION& status) {
  FILE_ID_INFO id{};
  if (GetFileInformationByHandleEx(handle, FileIdInfo, &id, sizeof id)) {
    const auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(id.FileId);
    if (low != 0 || high != 0) {
      return std::to_string(id.VolumeSerialNumber) + ':' + std::to_string(high) + ':' +
             std::to_string(low);
    }
  }
  return std::to_string(status.dwVolumeSerialNumber) + ':' +
         std::to_string(join(status.nFileIndexHigh, status.nFileIndexLow));
}

std::string sizeAndTimeOf(const BY_HANDLE_FILE_INFORMATION& status) {
  const FILETIME modified = status.ftLastWriteTime;
  return ':' + std::to_string(join(status.nFileSizeHigh, status.nFileSizeLow)) + ':' +
         std::to_string(join(modified.dwHighDateTime, modified.dwLowDateTime));
}

/// `sectionSize` is 0 for all of a file.
std::unique_ptr<Mapping> mapSection(HANDLE file, DWORD protection, uint64_t sectionSize,
                                    DWORD access, uint64_t size) {
  if (size == 0) return std::make_unique<Mapping>(std::span<std::byte>());
  // The view keeps the section alive, so its handle closes here.
  const OwnedHandle section(CreateFileMappingW(file, nullptr, protection,
                                               static_cast<DWORD>(sectionSize >> 32),
                                               static_cast<DWORD>(sectionSize), nullptr));
  if (!section) throw failure(GetLastError(), "mapping", size);
  void* start = MapViewOfFile(section.get(), access, 0, 0, size);
  if (start == nullptr) throw failure(GetLastError(), "mapping", size);
  return std::make_unique<Mapping>(std::span(static_cast<std::byte*>(start), size));
}

}  // namespace

/// The identity says all that is known here.
class FileStatus {};

Mapping::~Mapping() {
  if (!bytes_.empty()) UnmapViewOfFile(bytes_.data());
}

std::unique_ptr<Mapping> Mapping::blank(size_t size) {
  return mapSection(INVALID_HANDLE_VALUE, PAGE_READWRITE, size, FILE_MAP_WRITE, size);
}

// Windows refuses to truncate a mapped file.
bool Mapping::hasLostPages() const { return false; }

void guardAgain() {}

File::File(const std::string& path) {
  OwnedHandle handle = openForReading(path);
  const BY_HANDLE_FILE_INFORMATION status = statusOfRegularFile(handle.get());
  size_ = join(status.nFileSizeHigh, status.nFileSizeLow);
  identity_ = volumeAndNumberOf(handle.get(), status) + sizeAndTimeOf(status);
  revision_ = identity_;
  handle_ = reinterpret_cast<intptr_t>(handle.release());
}

File::~File() { CloseHandle(asHandle(handle_)); }

std::unique_ptr<Mapping> File::map() const {
  // Windows counts the whole of a copy-on-write view against the commit limit, written or not.
  return mapSection(asHandle(handle_), PAGE_WRITECOPY, 0, FILE_MAP_COPY, size_);
}

bool File::hasChanged() {
  BY_HANDLE_FILE_INFORMATION status{};
  return !GetFileInformationByHandle(asHandle(handle_), &status) ||
         !identity_.ends_with(sizeAndTimeOf(status));
}

uint64_t File::holeAt(uint64_t /*offset*/) const { return 0; }

void File::read(std::span<std::byte> target, uint64_t offset) const {
  for (size_t done = 0; done < target.size();) {
    const auto wanted = static_cast<DWORD>(std::min<size_t>(target.size() - done, kLargestRead));
    OVERLAPPED position{};
    position.Offset = static_cast<DWORD>(offset + done);
    position.OffsetHigh = static_cast<DWORD>((offset + done) >> 32);
    DWORD count = 0;
    if (!ReadFile(asHandle(handle_), &target[done], wanted, &count, &position)) {
      const DWORD number = GetLastError();
      if (number != ERROR_HANDLE_EOF) throw failure(number, "reading", target.size());
    }
    if (count == 0) {
      throw Error(kBadFile, "it ended after " + std::to_string(offset + done) + " of " +
                                std::to_string(offset + target.size()) + " bytes");
    }
    done += count;
  }
}

void prefetch(std::span<const std::byte> bytes) noexcept {
  if (bytes.empty()) return;
  WIN32_MEMORY_RANGE_ENTRY range{const_cast<std::byte*>(bytes.data()), bytes.size()};
  PrefetchVirtualMemory(GetCurrentProcess(), 1, &range, 0);
}

void evict(std::span<std::byte> bytes) noexcept {
  // Unlocking pages that are not locked removes them from the working set.
  VirtualUnlock(bytes.data(), bytes.size());
}

bool spill(std::span<std::byte> /*bytes*/, const std::string& /*folder*/) noexcept { return false; }

}  // namespace tensorport::weights
