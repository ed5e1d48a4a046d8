#include "schedule/line.h"

#include <algorithm>
#include <mutex>
#include <utility>

namespace tensorport::cpu {

void Line::add(std::unique_ptr<Run> run) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(run));
  publish();
}

Runs Line::take(Batch& batch, std::optional<double> aheadOf) {
  const std::lock_guard lock(mutex_);
  Runs taken;
  // Nothing may throw once a run has left the line.
  taken.reserve(waiting_.size());
  batch.reserve(waiting_.size());
  started_.reserve(started_.size() + 1);
  for (auto run = aheadOf ? firstUrgent(*aheadOf) : waiting_.begin(); run != waiting_.end();
       ++run) {
    if (batch.tryAdd(**run)) {
      taken.push_back(std::move(*run));
    }
  }
  if (!taken.empty()) {
    std::erase(waiting_, nullptr);
    counts_.overtakes += aheadOf && !started_.empty() ? 1 : 0;
    startLocked(batch);
  }
  return taken;
}

void Line::start(Batch& batch) {
  const std::lock_guard lock(mutex_);
  startLocked(batch);
}

void Line::end(Batch& batch) noexcept {
  const std::lock_guard lock(mutex_);
  std::erase(started_, &batch);
  publish();
}

Runs Line::abort(std::optional<int64_t> id) {
  const auto mark = [id](Run& run) {
    if (id.value_or(run.id) == run.id) {
      run.isAborted = true;
    }
    return run.isAborted.load();
  };
  const std::lock_guard lock(mutex_);
  for (Batch* batch : started_) {
    for (Run* run : batch->runs()) {
      mark(*run);
    }
    batch->noteAbort();
  }
  Runs dropped;
  dropped.reserve(waiting_.size());
  for (std::unique_ptr<Run>& run : waiting_) {
    if (mark(*run)) {
      dropped.push_back(std::move(run));
    }
  }
  std::erase(waiting_, nullptr);
  publish();
  return dropped;
}

Line::Counts Line::counts() const {
  const std::lock_guard lock(mutex_);
  return counts_;
}

Runs::iterator Line::firstUrgent(double aheadOf) {
  for (const Batch* batch : started_) {
    aheadOf = std::min(aheadOf, batch->work());
  }
  return std::find_if(waiting_.begin(), waiting_.end(), [&](const std::unique_ptr<Run>& run) {
    return started_.empty() || overtakes(run->plan().work, aheadOf);
  });
}

void Line::startLocked(Batch& batch) {
  started_.push_back(&batch);
  counts_.runs += static_cast<int64_t>(batch.runs().size());
  ++counts_.batches;
  publish();
}

void Line::publish() {
  hasWaiting_ = !waiting_.empty();
  hasStarted_ = !started_.empty();
  hasUrgent_ = firstUrgent(kEndlessWork) != waiting_.end();
  double least = kEndlessWork;
  for (const std::unique_ptr<Run>& run : waiting_) {
    least = std::min(least, run->plan().work);
  }
  leastWaitingWork_ = least;
}

}  // namespace tensorport::cpu
