#include "schedule/batch.h"

#include <algorithm>
#include <exception>

#include "schedule/overtaking.h"

namespace tensorport::cpu {
namespace {

/// Beyond some hundreds of rows a product gains no more, and the values leave the cache.
constexpr int64_t kMostBatchBytes = int64_t{8} << 20;
constexpr size_t kMostBatchRuns = 64;

/// About a millisecond: as much as one task may be.
constexpr double kMostTaskWork = 5e7;
/// Steps of less gain little from more than one thread.
constexpr double kLeastSharedWork = 1e6;

bool isLive(const Run& run) {
  return !run.hasFailed() && !run.isAborted.load(std::memory_order_relaxed);
}

void advance(Run& run, size_t begin, size_t end, Crew& crew) noexcept {
  run.attempt([&] { run.frame().advance(begin, end, crew); });
}

}  // namespace

bool Batch::tryAdd(Run& run) {
  const Plan& plan = run.plan();
  if (!runs_.empty()) {
    const Plan& first = runs_.front()->plan();
    const bool isAlike = !overtakes(plan.work, work_) && !overtakes(first.work, plan.work);
    if (plan.function != first.function || plan.function->joiningSteps.empty() || !isAlike ||
        runs_.size() == kMostBatchRuns || plan.arenaBytes > kMostBatchBytes - arenaBytes_) {
      return false;
    }
  }
  runs_.push_back(&run);
  arenaBytes_ += plan.arenaBytes;
  work_ = std::max(work_, plan.work);
  return true;
}

void Batch::noteAbort() {
  const auto isAborted = [](const Run* run) { return run->isAborted.load(); };
  isAborted_ = std::all_of(runs_.begin(), runs_.end(), isAborted);
}

void Batch::execute(Crew& crew, Arenas& arenas) noexcept {
  try {
    const Arenas::Loan arena(arenas, static_cast<size_t>(arenaBytes_));
    stepThrough(crew, arena.data());
  } catch (...) {
    for (Run* run : runs_) {
      run->attempt([] { throw; });
    }
  }
}

void Batch::stepThrough(Crew& crew, std::byte* arena) {
  for (Run* run : runs_) {
    run->attempt([&] {
      run->open(arena);
      run->touchPages(crew);
    });
    arena += run->plan().arenaBytes;
  }
  const Function& function = runs_.front()->program().function();
  if (runs_.size() == 1) {
    advance(*runs_.front(), 0, function.nodes.size(), crew);
    return;
  }
  size_t begin = 0;
  for (const size_t step : function.joiningSteps) {
    advanceEach(begin, step, crew);
    join(step, crew);
    begin = step + 1;
  }
  advanceEach(begin, function.nodes.size(), crew);
}

void Batch::advanceEach(size_t begin, size_t end, Crew& crew) {
  const bool fillsCrew = static_cast<int64_t>(runs_.size()) >= crew.count();
  double lightWork = 0;
  light_.clear();
  for (Run* run : runs_) {
    const double work = run->plan().workBetween(begin, end);
    if (!isLive(*run)) {
      continue;
    }
    if (work <= (fillsCrew ? kMostTaskWork : kLeastSharedWork)) {
      light_.push_back(run);
      lightWork += work;
    } else {
      crew.watch(run->isAborted);
      advance(*run, begin, end, crew);
      crew.watch(isAborted_);
    }
  }
  const auto count = static_cast<int64_t>(light_.size());
  crew.parallelFor(crew.countFor(lightWork), count, [&](int64_t task, int64_t /*nextTask*/) {
    Run& run = *light_[static_cast<size_t>(task)];
    Crew alone(run.isAborted);
    advance(run, begin, end, alone);
  });
}

void Batch::join(size_t step, Crew& crew) {
  crew.pause();
  const auto joins = [step](const Run* run) {
    return isLive(*run) && !run->plan().actions[step].isSkipped;
  };
  Timeline::Entry entry{.step = step};
  for (const Run* run : runs_) {
    entry.multiplications += joins(run) ? run->plan().actions[step].multiplications : 0;
  }
  const Function& function = runs_.front()->program().function();
  const Function::Node& node = function.nodes[step];
  try {
    function.timeline.time(entry, crew, [&](Crew& own) {
      calls_.clear();
      for (Run* run : runs_) {
        if (joins(run)) {
          calls_.push_back(run->frame().callOf(step, own));
        }
      }
      if (!calls_.empty()) {
        node.step->runTogether(calls_);
      }
    });
  } catch (const Error&) {
    node.blame();
  }
}

}  // namespace tensorport::cpu
