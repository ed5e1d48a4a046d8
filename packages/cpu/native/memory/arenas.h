#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "memory/block.h"

namespace tensorport::cpu {

/// The memory for runs' temporaries, kept between runs so that a warm one touches no new page. A
/// scheduler owns it, and any thread may use it.
class Arenas {
  using Clock = std::chrono::steady_clock;

  struct Arena {
    Block block;
    /// The most that any run has used, and so at most what is resident.
    size_t usedBytes = 0;
    /// When a run last used a good part of that. Small runs do not keep a large arena alive.
    Clock::time_point lastNeed;
  };

 public:
  /// For how long an arena is kept that no run needs.
  static constexpr std::chrono::seconds kKeptFor{1};

  /// The use of one arena, which must end before its `Arenas` does.
  class Loan {
   public:
    Loan(Arenas& owner, size_t byteLength);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

    [[nodiscard]] std::byte* data() const { return arena_.block.bytes().data(); }

   private:
    Arenas* owner_ = nullptr;
    Arena arena_;
    bool isNeeded_ = false;
  };

  /// The bytes in arenas that no run is using.
  [[nodiscard]] size_t keptBytes() const;

  /// Frees those that have not been needed for `age`.
  void trim(Clock::duration age) noexcept;

 private:
  Arena take(size_t byteLength);
  void keep(Arena arena) noexcept;

  mutable std::mutex mutex_;
  std::vector<Arena> kept_;
  size_t keptBytes_ = 0;
};

}  // namespace tensorport::cpu
