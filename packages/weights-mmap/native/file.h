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

class FileStatus;
class GuardedRange;

/// A whole file in the address space, copy-on-write: a write changes neither the file nor what
/// other processes see. It holds no descriptor. Pages that the file has lost read as zeros. Any
/// thread may use it and destroy it.
class Mapping {
 public:
  /// Takes over memory that `File::map` mapped.
  explicit Mapping(std::span<std::byte> bytes, GuardedRange* guard = nullptr)
      : bytes_(bytes), guard_(guard) {}
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  /// Zeros of the process's own, in the place of a file. Unlike the heap, they can be spilled.
  [[nodiscard]] static std::unique_ptr<Mapping> blank(size_t size);

  /// It starts on a page, unless the file is empty.
  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

  /// Whether a read has met a page that the file could not give.
  [[nodiscard]] bool hasLostPages() const;

 private:
  std::span<std::byte> bytes_;
  /// Null where no page can be lost.
  GuardedRange* guard_;
};

/// A regular file, open for reading. Others may still rename or delete it. Any thread may read it,
/// and one at a time may call `hasChanged`.
class File {
 public:
  /// Throws NOT_FOUND if there is no such file, LIMIT_EXCEEDED if there is no descriptor for it,
  /// and BAD_FILE for a folder, a pipe or a refusal.
  explicit File(const std::string& path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  /// The same for every spelling of the path, and different once the file is replaced or rewritten.
  [[nodiscard]] const std::string& identity() const { return identity_; }
  /// Also differs after a rewrite that put the old time back, and after a rename or a `chmod`.
  [[nodiscard]] const std::string& revision() const { return revision_; }
  [[nodiscard]] uint64_t size() const { return size_; }

  /// Whether its contents may differ from those at its opening. Renaming or deleting it is no
  /// change.
  [[nodiscard]] bool hasChanged();

  /// Reads no page, and reserves no memory where the system allows that.
  [[nodiscard]] std::unique_ptr<Mapping> map() const;

  /// Fills `target` from `offset` on. Throws BAD_FILE if the file ends first.
  void read(std::span<std::byte> target, uint64_t offset = 0) const;

  /// How many bytes from `offset` on are known to be a hole, which reads as zeros.
  [[nodiscard]] uint64_t holeAt(uint64_t offset) const;

 private:
  /// A descriptor, or a HANDLE.
  intptr_t handle_;
  std::string identity_;
  std::string revision_;
  uint64_t size_ = 0;
  std::unique_ptr<FileStatus> status_;
};

/// Asks the system to start reading these bytes, at any alignment. A hint, which never fails.
void prefetch(std::span<const std::byte> bytes) noexcept;

/// Takes the whole pages among these bytes of a `Mapping` out of the process's resident memory.
/// What was written to them may be lost. A hint, which never fails.
void evict(std::span<std::byte> bytes) noexcept;

/// Moves the whole pages among these bytes of a blank `Mapping` to a file with no name in `folder`,
/// which `evict` then suits. They keep their addresses and values, and nobody may be writing them.
/// False, with nothing changed, unless `folder` is on a disk of Linux with room to spare.
bool spill(std::span<std::byte> bytes, const std::string& folder) noexcept;

/// Puts the handler that stands in for lost pages back in front, after Node has replaced it.
void guardAgain();

}  // namespace tensorport::weights
