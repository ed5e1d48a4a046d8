#pragma once

// What a descriptor's status says about a change to its file's contents. POSIX only.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <climits>
#include <ctime>
#include <string>
#include <thread>

namespace tensorport::weights {

inline std::chrono::nanoseconds toDuration(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

#ifdef __APPLE__
inline timespec modifiedAt(const struct stat& status) { return status.st_mtimespec; }
inline timespec touchedAt(const struct stat& status) { return status.st_ctimespec; }
#else
inline timespec modifiedAt(const struct stat& status) { return status.st_mtim; }
inline timespec touchedAt(const struct stat& status) { return status.st_ctim; }
#endif

inline bool isSameTime(const timespec& one, const timespec& other) {
  return one.tv_sec == other.tv_sec && one.tv_nsec == other.tv_nsec;
}

/// A file's status as it was last seen. One thread uses it at a time.
///
/// A write moves the time of modification, but `cp -p` and `rsync -t` may put the same one back.
/// Nobody can put back the time of the last change of status. A rename, a new or removed link and
/// a `chmod` move that too, so it means a write only where none of those accounts for it.
class FileStatus {
 public:
  FileStatus(int descriptor, const struct stat& status)
      : descriptor_(descriptor), seen_(status), name_(nameOf(descriptor)) {
    outlastTick();
    // A write stamps the file before it copies. This waits for one that is under way, since ext4
    // and others look for data under the lock that a write holds.
    ::lseek(descriptor, 0, SEEK_DATA);
  }

  [[nodiscard]] bool hasChanged() {
    // A rename sets the time before the name, so a look that falls between the two is repeated.
    for (int look = 0; look < 3; ++look) {
      if (look > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      struct stat now{};
      if (::fstat(descriptor_, &now) == -1) return true;
      if (now.st_size != seen_.st_size || !isSameTime(modifiedAt(now), modifiedAt(seen_))) break;
      if (isSameTime(touchedAt(now), touchedAt(seen_))) return false;
      std::string name = nameOf(descriptor_);
      if (name != name_ || now.st_nlink != seen_.st_nlink || now.st_mode != seen_.st_mode ||
          now.st_uid != seen_.st_uid || now.st_gid != seen_.st_gid || now.st_nlink == 0) {
        seen_ = now;
        name_ = std::move(name);
        return false;
      }
    }
    return true;
  }

 private:
  /// The file's present path, or nothing where the system does not tell.
  static std::string nameOf(int descriptor) {
    std::array<char, PATH_MAX + 1> name{};
#ifdef __APPLE__
    const bool isKnown = ::fcntl(descriptor, F_GETPATH, name.data()) != -1;
#else
    const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
    const bool isKnown = ::readlink(link.c_str(), name.data(), PATH_MAX) != -1;
#endif
    return isKnown ? name.data() : "";
  }

  /// Before 6.13, Linux stamps files with a clock that ticks every few milliseconds. A write within
  /// the tick of the last one would leave no trace.
  void outlastTick() const {
#ifdef CLOCK_REALTIME_COARSE
    timespec tick{};
    timespec now{};
    ::clock_getres(CLOCK_REALTIME_COARSE, &tick);
    ::clock_gettime(CLOCK_REALTIME_COARSE, &now);
    if (isSameTime(now, touchedAt(seen_))) std::this_thread::sleep_for(toDuration(tick));
#endif
  }

  int descriptor_;
  struct stat seen_;
  std::string name_;
};

}  // namespace tensorport::weights
