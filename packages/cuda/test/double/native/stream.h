// Streams, and the one thread that runs their work late and in any order that the API allows.
#pragma once

#include <chrono>
#include <functional>

#include "context.h"

namespace cuda_double {

using Time = std::chrono::steady_clock::time_point;

/// Runs on the device's thread, under the lock. An error becomes the context's sticky one.
using Work = std::function<CUresult(const std::shared_ptr<Step>&)>;

struct Operation {
  std::shared_ptr<Step> step;
  Work work;
  Time due;
};

struct Stream : Resource {
  std::string describe() const override { return "a stream"; }

  bool synchronizes_with_default = false;
  std::shared_ptr<Timeline> timeline = std::make_shared<Timeline>();
  /// All that the next operation waits for.
  Clock clock;
  std::deque<Operation> pending;
};

/// The stream of a handle, which may be a default stream's.
std::shared_ptr<Stream> stream_of(CUstream handle);

/// The same for a call that submits work. The stream must be of the current context.
std::shared_ptr<Stream> stream_for_work(CUstream handle);

/// Enqueues work, which may be empty. It is dropped if the context has a fault when its turn comes.
std::shared_ptr<Step> submit(const std::shared_ptr<Stream>& stream, std::string name, Work work);

/// Blocks, without the lock, until the steps have finished, and observes them.
void wait_for(Clock steps);

/// Waits as a synchronizing call does: it trims the pool, and fails if the context has a fault.
void synchronize(Context& context, const Clock& steps);

/// When the oldest operation that has not finished was submitted.
uint64_t oldest_pending_submission();

/// Makes the device's thread look at the controls again.
void wake_device();

}  // namespace cuda_double
