#include "stream.h"

#include <algorithm>
#include <utility>

namespace tensorport::cuda {
namespace {

constexpr size_t kMaxAwaited = 64;

uint64_t nextId() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

}  // namespace

bool Progress::isDone() const { return !stream || stream->done_ >= step; }

Stream::Stream(std::shared_ptr<Context> context)
    : context_(std::move(context)), id_(nextId()), marker_(context_) {
  context_->enter().cuStreamCreate(&handle_, CU_STREAM_NON_BLOCKING);
}

Stream::~Stream() {
  const Library& driver = context_->enter();
  driver.cuStreamSynchronize.unchecked(handle_);
  driver.cuStreamDestroy.unchecked(handle_);
}

void Stream::waitFor(const Progress& progress) {
  if (progress.stream.get() == this || progress.isDone()) {
    return;
  }
  // Streams come and go, and forgetting one costs only a wait that was not needed.
  if (awaited_.size() >= kMaxAwaited) {
    awaited_.clear();
  }
  Stream& other = *progress.stream;
  uint64_t& awaited = awaited_[other.id_];
  if (awaited >= progress.step) {
    return;
  }
  if (other.marked_ < progress.step) {
    other.marker_.record(other.handle_);
    other.marked_ = other.issued_;
  }
  context_->enter().cuStreamWaitEvent(handle_, other.marker_.handle(), CU_EVENT_WAIT_DEFAULT);
  awaited = other.marked_;
}

Fence::Fence(const std::shared_ptr<Stream>& stream)
    : event_(std::make_unique<Event>(stream->context_)) {
  const std::lock_guard lock(stream->context_->order());
  event_->record(stream->handle_);
  progress_ = {stream, stream->issued_};
}

void Fence::wait() const {
  event_->synchronize();
  Stream& stream = *progress_.stream;
  const std::lock_guard lock(stream.context_->order());
  stream.done_ = std::max(stream.done_.load(), progress_.step);
  stream.awaited_.clear();
}

std::vector<Progress> Usage::pending() const {
  std::vector<Progress> uses = readers;
  std::erase_if(uses, [](const Progress& use) { return use.isDone(); });
  // Every reader comes after the writer, so the writer matters only when there is none.
  if (readers.empty() && !writer.isDone()) {
    uses.push_back(writer);
  }
  return uses;
}

void Usage::drain() const noexcept {
  const auto wait = [](const Progress& use) {
    if (!use.isDone()) {
      use.stream->context()->enter().cuStreamSynchronize.unchecked(use.stream->handle());
    }
  };
  wait(writer);
  std::ranges::for_each(readers, wait);
}

Step::Step(const std::shared_ptr<Stream>& stream)
    : lock_(stream->context_->order()),
      driver_(stream->context_->enter()),
      progress_{stream, ++stream->issued_} {}

void Step::reads(Usage& usage) {
  progress_.stream->waitFor(usage.writer);
  const auto own = std::ranges::find(usage.readers, progress_.stream, &Progress::stream);
  if (own != usage.readers.end()) {
    own->step = progress_.step;
    return;
  }
  std::erase_if(usage.readers, [](const Progress& use) { return use.isDone(); });
  usage.readers.push_back(progress_);
}

void Step::writes(Usage& usage) {
  progress_.stream->waitFor(usage.writer);
  for (const Progress& reader : usage.readers) {
    progress_.stream->waitFor(reader);
  }
  usage.readers.clear();
  usage.writer = progress_;
}

}  // namespace tensorport::cuda
