#pragma once

// Reading a mapped page that a truncation took away raises SIGBUS on the thread that reads it. For
// the ranges here the handler puts zeros in its place, and the read goes on. POSIX only.

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>

namespace tensorport::weights {

/// Puts the start of a file, or zeros for a `descriptor` of -1, in the place of whole pages. Other
/// threads may be reading them. A signal's handler may call it.
inline bool replacePages(uintptr_t start, size_t length, int descriptor) noexcept {
  const int flags = MAP_FIXED | MAP_PRIVATE | MAP_NORESERVE | (descriptor == -1 ? MAP_ANON : 0);
  const int access = PROT_READ | PROT_WRITE;
#ifdef __linux__
  // A sanitizer's `mmap` takes locks, and counts as a write to every byte.
  return ::syscall(SYS_mmap, start, length, long{access}, long{flags}, long{descriptor}, 0L) != -1;
#else
  return ::mmap(reinterpret_cast<void*>(start), length, access, flags, descriptor, 0) != MAP_FAILED;
#endif
}

/// The addresses of one mapping. Ranges are reused and never freed, so the handler walks their list
/// with no lock. Any thread may use one, and they belong to no Node environment.
class GuardedRange {
 public:
  static GuardedRange& claim(std::span<const std::byte> bytes) {
    const std::lock_guard lock(mutex());
    install(/*isReplaced=*/false);
    GuardedRange* range = first_;
    while (range != nullptr && range->end_ != 0) range = range->next_;
    if (range == nullptr) first_ = range = new GuardedRange(first_);
    const auto start = reinterpret_cast<uintptr_t>(bytes.data());
    range->hasLostPages_ = false;
    range->start_ = start;
    range->end_ = start + bytes.size();
    return *range;
  }

  /// For when the handler has been replaced by one that passes nothing on, or by none.
  static void reinstall() {
    const std::lock_guard lock(mutex());
    install(/*isReplaced=*/true);
  }

  /// It must come before the addresses are unmapped.
  void giveBack() { end_ = 0; }

  [[nodiscard]] bool hasLostPages() const { return hasLostPages_; }

 private:
  explicit GuardedRange(GuardedRange* next) : next_(next) {}

  static std::mutex& mutex() {
    static auto* const instance = new std::mutex;
    return *instance;
  }

  /// Removing the last listener of a signal makes Node restore the default, so this looks each
  /// time. A handler that came later stays, since it may pass faults on to this one.
  static void install(bool isReplaced) {
    struct sigaction present{};
    ::sigaction(SIGBUS, nullptr, &present);
    const bool isInstalled = pageBytes_ != 0;
    if (present.sa_sigaction == handle) return;
    if (isInstalled && !isReplaced && isFunction(present)) return;
    pageBytes_ = static_cast<uintptr_t>(::sysconf(_SC_PAGESIZE));
    previous_ = present;
    struct sigaction ours{};
    ours.sa_sigaction = handle;
    ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    ::sigaction(SIGBUS, &ours, nullptr);
  }

  static bool isFunction(const struct sigaction& action) {
    return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
  }

  static void handle(int number, siginfo_t* info, void* context) {
    const int saved = errno;
    const bool isFault = info->si_code == BUS_ADRERR || info->si_code == BUS_OBJERR;
    const bool isMended = isFault && mend(reinterpret_cast<uintptr_t>(info->si_addr));
    errno = saved;
    if (isMended) return;
    if (!isFunction(previous_)) {
      if (previous_.sa_handler == SIG_IGN && info->si_code <= 0) return;
      static_cast<void>(::signal(number, SIG_DFL));
      static_cast<void>(::raise(number));
    } else if ((previous_.sa_flags & SA_SIGINFO) != 0) {
      previous_.sa_sigaction(number, info, context);
    } else {
      previous_.sa_handler(number);
    }
  }

  /// All that follows a lost page is lost too, so one fault serves for the rest.
  static bool mend(uintptr_t address) {
    for (GuardedRange* range = first_; range != nullptr; range = range->next_) {
      const uintptr_t start = range->start_;
      const uintptr_t end = range->end_;
      // The range may have gone to another mapping between the two reads.
      if (address < start || address >= end || start != range->start_) continue;
      range->hasLostPages_ = true;
      const uintptr_t page = address - (address % pageBytes_);
      return replacePages(page, end - page, -1);
    }
    return false;
  }

  static inline std::atomic<GuardedRange*> first_ = nullptr;
  static inline std::atomic<uintptr_t> pageBytes_ = 0;
  static inline struct sigaction previous_{};

  GuardedRange* next_;
  std::atomic<uintptr_t> start_ = 0;
  /// Zero while the range is free.
  std::atomic<uintptr_t> end_ = 0;
  std::atomic<bool> hasLostPages_ = false;
};

}  // namespace tensorport::weights
