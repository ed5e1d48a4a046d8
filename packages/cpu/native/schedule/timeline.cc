#include "schedule/timeline.h"

#include <algorithm>
#include <new>
#include <utility>

namespace tensorport::cpu {
namespace {

int threadNumber() {
  static std::atomic<int> count = 0;
  thread_local const int number = ++count;
  return number;
}

}  // namespace

Timeline::Stopwatch::Stopwatch(Timeline& timeline, Crew& crew, Entry entry)
    : Crew(crew.isAborted()), timeline_(timeline), crew_(crew), entry_(entry) {
  entry_.thread = threadNumber();
  entry_.start = Clock::now();
}

Timeline::Stopwatch::~Stopwatch() {
  entry_.duration = Clock::now() - entry_.start;
  const std::scoped_lock lock(timeline_.mutex_);
  try {
    timeline_.entries_.push_back(entry_);
  } catch (const std::bad_alloc&) {
    timeline_.isOn = false;
  }
}

void Timeline::Stopwatch::run(int64_t threadCount, int64_t taskCount, Body body) {
  const int64_t seats = std::clamp<int64_t>(threadCount, 1, count());
  const Clock::time_point start = Clock::now();
  crew_.parallelFor(threadCount, taskCount, body);
  entry_.divided += Clock::now() - start;
  entry_.tasks += taskCount;
  entry_.waves += (taskCount + seats - 1) / seats;
}

std::vector<Timeline::Entry> Timeline::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(entries_, {});
}

}  // namespace tensorport::cpu
