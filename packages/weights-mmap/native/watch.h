#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "file.h"

namespace tensorport::weights {

/// Tells whether a file changed while it was mapped. JavaScript and the `WatchedMapping` share it,
/// and any thread may ask. It keeps its answer once the mapping has ended, and nothing else.
class Watch {
 public:
  Watch(std::unique_ptr<File> file, const Mapping& mapping)
      : file_(std::move(file)), mapping_(&mapping) {}

  [[nodiscard]] bool hasChanged() {
    const std::lock_guard lock(mutex_);
    look();
    return hasChanged_;
  }

  /// Only for one who holds the mapping.
  [[nodiscard]] const File& file() const { return *file_; }

 private:
  friend class WatchedMapping;

  void look() {
    hasChanged_ = hasChanged_ || (file_ && (mapping_->hasLostPages() || file_->hasChanged()));
  }

  /// Closing a deleted file is slow, so the caller does that outside the lock.
  std::unique_ptr<File> end() {
    const std::lock_guard lock(mutex_);
    look();
    return std::move(file_);
  }

  std::mutex mutex_;
  std::unique_ptr<File> file_;
  const Mapping* mapping_;
  bool hasChanged_ = false;
};

/// A mapping, with its file kept open: a name may come to mean another file, but a descriptor shows
/// a change under any name. Regions share it, and the last one ends it, on any thread.
class WatchedMapping {
 public:
  explicit WatchedMapping(std::unique_ptr<File> file)
      : mapping_(file->map()), watch_(std::make_shared<Watch>(std::move(file), *mapping_)) {}
  WatchedMapping(const WatchedMapping&) = delete;
  WatchedMapping& operator=(const WatchedMapping&) = delete;
  ~WatchedMapping() { watch_->end(); }

  [[nodiscard]] std::span<std::byte> bytes() const { return mapping_->bytes(); }
  [[nodiscard]] const std::shared_ptr<Watch>& watch() const { return watch_; }

 private:
  std::unique_ptr<Mapping> mapping_;
  std::shared_ptr<Watch> watch_;
};

}  // namespace tensorport::weights
