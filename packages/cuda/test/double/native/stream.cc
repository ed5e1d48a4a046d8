#include "stream.h"

#include <algorithm>
#include <condition_variable>
#include <random>
#include <thread>

namespace cuda_double {
namespace {

class Scheduler {
 public:
  Scheduler() {
    std::thread([this] { run(); }).detach();
  }

  void add(const std::shared_ptr<Stream>& stream, std::shared_ptr<Step> step, Work work) {
    size_t longest = driver().controls.delay_microseconds;
    Time due = longest == 0 ? Time() : now() + std::chrono::microseconds(random_() % longest);
    stream->pending.push_back({std::move(step), std::move(work), due});
    if (stream->pending.size() > 1) return;
    busy.push_back(stream);
    submitted.notify_one();
  }

  /// The streams with pending work, which a destroyed stream may still be among.
  std::vector<std::shared_ptr<Stream>> busy;
  std::condition_variable_any submitted;
  std::condition_variable_any progressed;

 private:
  static Time now() { return std::chrono::steady_clock::now(); }

  [[noreturn]] void run() {
    std::unique_lock lock(driver().mutex);
    for (;;) {
      auto stream = driver().controls.held ? nullptr : first_due();
      if (!stream) {
        submitted.wait(lock);
      } else if (Time due = stream->pending.front().due; due > now()) {
        submitted.wait_until(lock, due);
      } else {
        advance(stream);
      }
    }
  }

  std::shared_ptr<Stream> first_due() const {
    std::shared_ptr<Stream> first;
    for (const auto& stream : busy) {
      const Operation& next = stream->pending.front();
      if (first && first->pending.front().due < next.due) continue;
      if (next.step->after.finished()) first = stream;
    }
    return first;
  }

  void advance(const std::shared_ptr<Stream>& stream) {
    const Operation& operation = stream->pending.front();
    CUresult& error = stream->context->error;
    if (operation.work && error == CUDA_SUCCESS) error = operation.work(operation.step);
    ++stream->timeline->finished;
    stream->pending.pop_front();
    if (stream->pending.empty()) std::erase(busy, stream);
    progressed.notify_all();
  }

  std::minstd_rand random_{std::random_device()()};
};

}  // namespace

std::shared_ptr<Stream> stream_of(CUstream handle) {
  require(handle != CU_STREAM_PER_THREAD, CUDA_ERROR_NOT_SUPPORTED);
  if (handle != nullptr && handle != CU_STREAM_LEGACY) return find_resource<Stream>(handle);
  auto& stream = current_context().default_stream;
  if (!stream) stream = std::make_shared<Stream>();
  return stream;
}

std::shared_ptr<Stream> stream_for_work(CUstream handle) {
  auto stream = stream_of(handle);
  expect_context(current_context(), *stream->context, "stream");
  stream->context->check();
  return stream;
}

std::shared_ptr<Step> submit(const std::shared_ptr<Stream>& stream, std::string name, Work work) {
  Context& context = *stream->context;
  if (stream == context.default_stream) stream->clock.add(context.blocking_work);
  if (stream->synchronizes_with_default && context.default_stream) {
    stream->clock.add(context.default_stream->clock);
  }
  auto step = append_step(stream->timeline, std::move(name), stream->clock);
  stream->clock.add(*step);
  context.all_work.add(stream->clock);
  if (stream->synchronizes_with_default) context.blocking_work.add(stream->clock);
  global<Scheduler>().add(stream, step, std::move(work));
  return step;
}

// The clock is a copy, since other threads add to the caller's while this one waits.
// NOLINTNEXTLINE(performance-unnecessary-value-param)
void wait_for(Clock steps) {
  global<Scheduler>().progressed.wait(driver().mutex, [&] { return steps.finished(); });
  steps.observe();
}

void synchronize(Context& context, const Clock& steps) {
  wait_for(steps);
  for (const auto& pool : context.pools) pool->trim(pool->release_threshold);
  // A destroyed pool goes once its last allocation has.
  std::erase_if(context.pools, [](const auto& pool) { return pool->destroyed && pool->used == 0; });
  context.check();
}

uint64_t oldest_pending_submission() {
  uint64_t oldest = std::numeric_limits<uint64_t>::max();
  for (const auto& stream : global<Scheduler>().busy) {
    oldest = std::min(oldest, stream->pending.front().step->submitted_at);
  }
  return oldest;
}

void wake_device() { global<Scheduler>().submitted.notify_one(); }

}  // namespace cuda_double
