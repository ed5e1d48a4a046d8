#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "tensorport/error.h"
#include "tensorport/exit_gate.h"

namespace tensorport {

/// A thread of our own that runs jobs in the order they were posted. The thread starts with the
/// first job and is never joined: it ends by itself once the lane is destroyed and its jobs are
/// done. Any thread may post to a lane or destroy it, its own included.
class Lane {
 public:
  Lane() = default;
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane() { queue_->close(); }

  /// Calls `work` on the lane and then destroys it there. `work` must not throw. If no thread can
  /// be started, this throws `OUT_OF_MEMORY`, and the next call tries again.
  template <typename Work>
  void post(Work work) {
    queue_->push(std::make_unique<JobOf<Work>>(std::move(work)));
  }

  /// Whether the caller is one of this lane's jobs.
  [[nodiscard]] bool isCurrent() const { return currentQueue() == queue_.get(); }

 private:
  struct Job {
    virtual ~Job() = default;
    virtual void run() = 0;
  };

  template <typename Work>
  struct JobOf final : Job {
    explicit JobOf(Work given) : work(std::move(given)) {}
    void run() override { work(); }
    Work work;
  };

  /// Shared by the lane and its thread.
  class Queue : public std::enable_shared_from_this<Queue> {
   public:
    void push(std::unique_ptr<Job> job) {
      {
        const std::lock_guard lock(mutex_);
        if (!hasThread_) {
          startThread();
        }
        jobs_.push_back(std::move(job));
      }
      hasJobs_.store(true, std::memory_order_relaxed);
      changed_.notify_one();
    }

    void close() {
      const std::lock_guard lock(mutex_);
      isClosed_ = true;
      changed_.notify_one();
    }

    /// Waits for the next job. Returns null when there will be no more.
    std::unique_ptr<Job> pop() {
      spin();
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [this] { return isClosed_ || !jobs_.empty(); });
      if (jobs_.empty()) {
        return nullptr;
      }
      auto job = std::move(jobs_.front());
      jobs_.pop_front();
      hasJobs_.store(!jobs_.empty(), std::memory_order_relaxed);
      return job;
    }

   private:
    /// Long enough for JavaScript to take one result and post the next job, which saves a wake-up.
    static constexpr std::chrono::microseconds kSpin{50};

    void startThread() {
      try {
        std::thread(serve, shared_from_this()).detach();
      } catch (const std::system_error& error) {
        throw Error(kOutOfMemory, "no thread could be started: " + error.code().message() +
                                      ". Dispose of clients, or raise the limit on threads.");
      }
      hasThread_ = true;
    }

    void spin() const {
      const auto end = std::chrono::steady_clock::now() + kSpin;
      while (!hasJobs_.load(std::memory_order_relaxed) && std::chrono::steady_clock::now() < end) {
        std::this_thread::yield();
      }
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::unique_ptr<Job>> jobs_;
    std::atomic<bool> hasJobs_ = false;  ///< Only a hint that ends the spin.
    bool hasThread_ = false;
    bool isClosed_ = false;
  };

  static const Queue*& currentQueue() {
    thread_local const Queue* queue = nullptr;
    return queue;
  }

  static void serve(const std::shared_ptr<Queue>& queue) {
    currentQueue() = queue.get();
    while (auto job = queue->pop()) {
      // Even destroying a job calls into a runtime, so during exit the thread just holds on to it.
      while (!ExitGate::instance().enter()) {
        std::this_thread::sleep_for(std::chrono::hours(1));
      }
      job->run();
      job.reset();
      ExitGate::instance().leave();
    }
  }

  std::shared_ptr<Queue> queue_ = std::make_shared<Queue>();
};

}  // namespace tensorport
