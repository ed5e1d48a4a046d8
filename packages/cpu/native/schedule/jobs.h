#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "schedule/job.h"

namespace tensorport::cpu {

/// A scheduler's jobs, one for each batch that is being led. Any thread may call any method.
class Jobs {
 public:
  Jobs(int64_t threadCount, size_t mostAtOnce);

  Job& borrow(double batchWork);
  void giveBack(Job& job) noexcept;

  /// The job that helper number `helper` should join now, if any. It takes no lock.
  ///
  /// The helpers are dealt out evenly, so that each batch's values stay in the caches of its own
  /// cores. One leaves its batch for a much shorter one or, unless it `isPatient`, while its own
  /// offers nothing.
  [[nodiscard]] Job* choose(int64_t helper, bool isPatient, const Job* joined = nullptr) const;

 private:
  [[nodiscard]] Job* homeOf(int64_t helper) const;

  const int64_t threadCount_;
  /// The first `count_` exist and never move.
  std::vector<std::unique_ptr<Job>> all_;
  std::atomic<size_t> count_ = 0;
  std::atomic<int64_t> borrowedCount_ = 0;
  std::mutex mutex_;
  std::vector<Job*> free_;
};

}  // namespace tensorport::cpu
