#pragma once

// All that differs between POSIX and Windows. It knows nothing of Node, so that it can be tested
// alone. Paths are UTF-8. Every function may block, and throws a `tensorport::Error` that gives the
// system's reason and leaves naming the path to its caller.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace tensorport::weights {

/// A whole file in the address space, copy-on-write: a write changes neither the file nor what
/// other processes see. It holds no descriptor. Any thread may use it and destroy it.
class Mapping {
 public:
  /// Takes over memory that `File::map` mapped.
  explicit Mapping(std::span<std::byte> bytes) : bytes_(bytes) {}
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  /// It starts on a page, unless the file is empty.
  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

/// A regular file, open for reading. Others may still rename or delete it. One thread uses it.
class File {
 public:
  /// Throws NOT_FOUND if there is no such file, and BAD_FILE for a folder, a pipe or a refusal.
  explicit File(const std::string& path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  /// The same for every spelling of the path, and different once the file is replaced or rewritten.
  [[nodiscard]] const std::string& identity() const { return identity_; }
  [[nodiscard]] uint64_t size() const { return size_; }

  /// Reads no page, and reserves no memory where the system allows that.
  [[nodiscard]] std::unique_ptr<Mapping> map() const;

  /// Fills `target` from the start of the file. Throws BAD_FILE if the file ends first.
  void read(std::span<std::byte> target) const;

 private:
  /// A descriptor, or a HANDLE.
  intptr_t handle_;
  std::string identity_;
  uint64_t size_ = 0;
};

/// Asks the system to start reading these bytes, at any alignment. A hint, which never fails.
void prefetch(std::span<const std::byte> bytes) noexcept;

/// Takes the whole pages among these bytes of a `Mapping` out of the process's resident memory.
/// What was written to them may be lost. A hint, which never fails.
void evict(std::span<std::byte> bytes) noexcept;

}  // namespace tensorport::weights
