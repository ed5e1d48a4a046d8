#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "context.h"
#include "tensorport/lane.h"

namespace tensorport::cuda {

class Stream;

/// The first `step` steps of a stream's work.
struct Progress {
  std::shared_ptr<Stream> stream;
  uint64_t step = 0;

  /// Whether the host has seen it finish.
  [[nodiscard]] bool isDone() const;
};

/// A stream that numbers its work, so that an event is recorded only when someone needs to wait.
/// Any thread may use it. Its destructor waits, so it is made with `makeDisposedLater`.
class Stream {
 public:
  explicit Stream(std::shared_ptr<Context> context);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  [[nodiscard]] CUstream handle() const { return handle_; }
  [[nodiscard]] const std::shared_ptr<Context>& context() const { return context_; }

  /// The thread that waits for this stream alone.
  [[nodiscard]] Lane& lane() { return lane_; }

  /// Holds later work until another stream has made `progress`. Needs the context's `order`.
  void waitFor(const Progress& progress);

 private:
  friend struct Progress;
  friend class Step;
  friend class Fence;

  std::shared_ptr<Context> context_;
  CUstream handle_ = nullptr;
  uint64_t id_;
  uint64_t issued_ = 0;
  std::atomic<uint64_t> done_ = 0;
  /// What other streams wait on. A wait takes the state that it has then, so one is enough.
  Event marker_;
  uint64_t marked_ = 0;
  /// How far this stream already waits for others, by their ids.
  std::unordered_map<uint64_t, uint64_t> awaited_;
  Lane lane_;
};

/// The end of the work that a stream had when this was made.
class Fence {
 public:
  explicit Fence(const std::shared_ptr<Stream>& stream);

  /// Blocks, and throws if the context has faulted.
  void wait() const;

 private:
  Progress progress_;
  std::unique_ptr<Event> event_;
};

/// The work that may still be using something. The context's `order` guards it.
struct Usage {
  Progress writer;
  /// The last read on each stream since that write.
  std::vector<Progress> readers;

  [[nodiscard]] std::vector<Progress> pending() const;

  /// Blocks until nothing uses it. Only its last owner may call this.
  void drain() const noexcept;
};

/// One piece of work for a stream. Declare what it uses, then queue it while this lives.
class Step {
 public:
  explicit Step(const std::shared_ptr<Stream>& stream);

  /// Orders it after the last write.
  void reads(Usage& usage);
  /// Orders it after every use.
  void writes(Usage& usage);

  [[nodiscard]] const Library& driver() const { return driver_; }

 private:
  std::lock_guard<std::mutex> lock_;
  const Library& driver_;
  Progress progress_;
};

}  // namespace tensorport::cuda
