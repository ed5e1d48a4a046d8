#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "memory/arenas.h"
#include "schedule/crew.h"
#include "schedule/run.h"

namespace tensorport::cpu {

/// Runs of one program that go through its steps together. A step that joins runs takes them all at
/// once, and any other runs for each alone. It borrows the runs, and lives on its leader's stack.
class Batch {
 public:
  /// Keeps so many calls of `tryAdd` from throwing.
  void reserve(size_t count) { runs_.reserve(count); }

  /// Adds a run if it is the first, or if it gains from going with the others.
  bool tryAdd(Run& run);

  [[nodiscard]] std::span<Run* const> runs() const { return runs_; }

  /// That of its longest run.
  [[nodiscard]] double work() const { return work_; }

  /// Any thread may call this once all runs are added, after it has aborted one.
  void noteAbort();
  [[nodiscard]] const std::atomic<bool>& isAborted() const { return isAborted_; }

  /// Takes each run to its end or its failure.
  void execute(Crew& crew, Arenas& arenas) noexcept;

 private:
  void stepThrough(Crew& crew, std::byte* arena);
  /// `Frame::advance` for each run: side by side where that is brief, and otherwise in turn.
  void advanceEach(size_t begin, size_t end, Crew& crew);
  void join(size_t step, Crew& crew);

  std::vector<Run*> runs_;
  int64_t arenaBytes_ = 0;
  double work_ = 0;
  /// Whether all of its runs are.
  std::atomic<bool> isAborted_ = false;

  // These are only kept so that no step allocates them.
  std::vector<Run*> light_;
  std::vector<Call> calls_;
};

}  // namespace tensorport::cpu
