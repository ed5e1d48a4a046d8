#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "schedule/batch.h"
#include "schedule/overtaking.h"
#include "schedule/run.h"

namespace tensorport::cpu {

using Runs = std::vector<std::unique_ptr<Run>>;

/// A scheduler's runs that wait, and its batches that have started. Any thread may use it.
class Line {
 public:
  /// How often things have happened.
  struct Counts {
    int64_t runs = 0;
    int64_t batches = 0;
    int64_t overtakes = 0;
  };

  void add(std::unique_ptr<Run> run);

  /// Whether any run waits. Like the next three, it may be outdated by the time it is used.
  [[nodiscard]] bool hasWaiting() const { return hasWaiting_.load(); }
  [[nodiscard]] bool hasStarted() const { return hasStarted_.load(); }

  /// Whether a waiting run overtakes all that have started, of which there may be none.
  [[nodiscard]] bool hasUrgent() const { return hasUrgent_.load(); }

  /// The least work of a waiting run, or infinity.
  [[nodiscard]] double leastWaitingWork() const { return leastWaitingWork_.load(); }

  /// Fills `batch` and counts it as started, until `end`. It begins with the oldest run, or with
  /// `aheadOf`, the oldest that is urgent and also overtakes that much work. Returns the batch's
  /// runs, of which there may be none.
  Runs take(Batch& batch, std::optional<double> aheadOf);

  /// Counts a batch as started that never waited.
  void start(Batch& batch);
  void end(Batch& batch) noexcept;

  /// Marks the run with this `id` as aborted, or with none, all. Returns those that still waited.
  Runs abort(std::optional<int64_t> id);

  [[nodiscard]] Counts counts() const;

 private:
  [[nodiscard]] Runs::iterator firstUrgent(double aheadOf);
  void startLocked(Batch& batch);
  void publish();

  std::atomic<bool> hasWaiting_ = false;
  std::atomic<bool> hasStarted_ = false;
  std::atomic<bool> hasUrgent_ = false;
  std::atomic<double> leastWaitingWork_ = kEndlessWork;

  mutable std::mutex mutex_;
  /// The oldest first. Core keeps it short.
  Runs waiting_;
  std::vector<Batch*> started_;
  Counts counts_;
};

}  // namespace tensorport::cpu
