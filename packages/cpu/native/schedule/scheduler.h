#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "memory/arenas.h"
#include "schedule/jobs.h"
#include "schedule/line.h"
#include "schedule/run.h"
#include "schedule/workers.h"

namespace tensorport::cpu {

/// One client's pool of threads. The client and the threads own it together, and any thread may
/// call any method.
///
/// A thread either leads a batch through its steps, or helps with the tasks that a leader offers.
/// Batches start in their order of arrival, whenever one ends, a thread has nothing to help with,
/// or there are enough threads for each to have `kThreadsPerBatch` of its own. A run that is much
/// shorter than all that have started goes ahead at the next end of a task: on a helper if there is
/// one, and otherwise on a leader, whose own batch then waits.
class Scheduler : public std::enable_shared_from_this<Scheduler> {
 public:
  struct Statistics {
    Line::Counts counts;
    int64_t threads;
    size_t keptBytes;
  };

  explicit Scheduler(int64_t threadCount);

  [[nodiscard]] int64_t threadCount() const { return threadCount_; }

  /// Calls the run's `finish` later, unless this throws.
  void submit(std::unique_ptr<Run> run);

  /// Leads a run on the calling thread. Only one thread at a time may do so.
  void runHere(Run& run);

  /// Stops the run with this `id`, if it has not finished, at the end of its present tasks. With
  /// none, it stops all.
  void abort(std::optional<int64_t> id);

  /// Aborts all runs, lets the threads end, and frees the arenas. No run may follow.
  void close();

  [[nodiscard]] Statistics statistics() const;

 private:
  class Leader;

  /// How many batches one thread's stack holds at most.
  static constexpr int kMostDepth = 4;

  /// A step spreads over this many threads with little loss, and over more with a growing one.
  static constexpr int64_t kThreadsPerBatch = 4;

  /// `helper` numbers the thread.
  void serve(int64_t helper) noexcept;
  /// Whether another batch can start with cores of its own.
  [[nodiscard]] bool hasCoresToSpare() const;
  /// Leads the batch that `Line::take` gives. Returns its work, or nothing if there is none.
  std::optional<double> leadNext(std::optional<double> aheadOf, int depth) noexcept;
  void lead(Batch& batch, int depth) noexcept;
  /// Does tasks of the job that `Jobs::choose` gives. Returns whether there was one.
  bool help(int64_t helper, bool isPatient, uint64_t news) noexcept;
  /// Called between tasks. While runs wait the pool never rests, and the event loop and the
  /// collector would each wait whole time slices for a core.
  void offerCore() const noexcept;
  /// Wakes some of the helpers that are missing for a job. Each of them wakes more.
  void recruit(int64_t helpers) noexcept;

  const int64_t threadCount_;
  Workers workers_;
  Line line_;
  Arenas arenas_;
  /// The pool's threads that lead a batch.
  std::atomic<int64_t> leaders_ = 0;
  std::atomic<int64_t> helpersNumbered_ = 0;
  Jobs jobs_;
};

}  // namespace tensorport::cpu
