#include "schedule/jobs.h"

#include <algorithm>
#include <span>

#include "schedule/overtaking.h"

namespace tensorport::cpu {

Jobs::Jobs(int64_t threadCount, size_t mostAtOnce) : threadCount_(threadCount), all_(mostAtOnce) {
  free_.reserve(mostAtOnce);
}

Job& Jobs::borrow(double batchWork) {
  const std::lock_guard lock(mutex_);
  if (free_.empty()) {
    all_[count_] = std::make_unique<Job>(threadCount_);
    free_.push_back(all_[count_++].get());
  }
  Job& job = *free_.back();
  free_.pop_back();
  job.batchWork = batchWork;
  ++borrowedCount_;
  return job;
}

void Jobs::giveBack(Job& job) noexcept {
  const std::lock_guard lock(mutex_);
  job.batchWork = kEndlessWork;
  --borrowedCount_;
  free_.push_back(&job);
}

Job* Jobs::choose(int64_t helper, bool isPatient, const Job* joined) const {
  const auto isOpen = [joined](const Job* job) { return job == joined || job->hasRoom(); };
  Job* shortest = nullptr;
  for (const std::unique_ptr<Job>& job : std::span(all_).first(count_)) {
    if (isOpen(job.get()) && (shortest == nullptr || job->batchWork < shortest->batchWork)) {
      shortest = job.get();
    }
  }
  Job* home = homeOf(helper);
  if (shortest == nullptr || home == nullptr || overtakes(shortest->batchWork, home->batchWork)) {
    return shortest;
  }
  if (isOpen(home)) {
    return home;
  }
  return isPatient ? nullptr : shortest;
}

Job* Jobs::homeOf(int64_t helper) const {
  int64_t place = helper % std::max<int64_t>(borrowedCount_, 1);
  for (const std::unique_ptr<Job>& job : std::span(all_).first(count_)) {
    if (job->batchWork < kEndlessWork && place-- == 0) {
      return job.get();
    }
  }
  return nullptr;
}

}  // namespace tensorport::cpu
