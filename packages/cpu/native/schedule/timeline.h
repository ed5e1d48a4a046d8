#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "schedule/crew.h"

namespace tensorport::cpu {

/// The times of one program's steps, while somebody asks for them. Any threads may share it.
class Timeline {
 public:
  /// The clock of Node's `process.hrtime`.
  using Clock = std::chrono::steady_clock;

  /// One step of one run, or of several that took it together.
  struct Entry {
    size_t step = 0;
    /// It is the copies that the step needs first. After the last step, those that make outputs.
    bool isCopy = false;
    /// Those of its matrix products or convolutions.
    double multiplications = 0;
    Clock::time_point start;
    Clock::duration duration{};
    /// The part of `duration` that was divided into tasks.
    Clock::duration divided{};
    int64_t tasks = 0;
    /// How many of them the busiest thread would get, if all threads were as fast.
    int64_t waves = 0;
    /// The thread that led the step, by a number from 1.
    int thread = 0;
  };

  /// Calls `work` with a crew that does what `crew` does, and notes its time while this is on.
  template <typename Work>
  void time(const Entry& entry, Crew& crew, const Work& work) {
    if (isOn.load(std::memory_order_relaxed)) {
      Stopwatch watch(*this, crew, entry);
      work(watch);
    } else {
      work(crew);
    }
  }

  /// Gives what has been noted since the last call.
  std::vector<Entry> take();

  std::atomic<bool> isOn = false;

 private:
  /// Stands in for a crew during one step, which it notes at its own end.
  class Stopwatch final : public Crew {
   public:
    Stopwatch(Timeline& timeline, Crew& crew, Entry entry);
    ~Stopwatch() override;

    [[nodiscard]] int64_t count() const override { return crew_.count(); }
    void pause() override { crew_.pause(); }

   protected:
    void run(int64_t threadCount, int64_t taskCount, Body body) override;

   private:
    Timeline& timeline_;
    Crew& crew_;
    Entry entry_;
  };

  std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace tensorport::cpu
