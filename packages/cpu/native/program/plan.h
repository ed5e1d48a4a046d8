#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "program/function.h"
#include "program/growth.h"
#include "steps/step.h"

namespace tensorport::cpu {

/// Where every value of a function lies, at one set of sizes. It holds no address and never changes
/// once it is made, so runs may share it on any threads. Its function must outlive it.
struct Plan {
  static constexpr size_t kNone = SIZE_MAX;

  /// Memory that one value fills and that views of it share.
  struct Region {
    enum class Home : uint8_t { kArena, kParameter, kOutput, kCache };

    Home home = Home::kArena;
    bool isWritable = true;
    /// Where it starts in the arena, or which parameter or output it is. A cache's is an output.
    int64_t position = 0;
    int64_t byteLength = 0;
    /// The steps during which it is needed.
    size_t firstStep = 0;
    size_t lastStep = 0;
  };

  /// Where a view's `data` is.
  struct Location {
    size_t region = kNone;
    int64_t byteOffset = 0;
  };

  /// From one value to a dense one.
  struct Copy {
    size_t from;
    size_t to;
  };

  /// What one step does besides its own work.
  struct Action {
    /// The copies from the last action's end to this one come first.
    size_t copiesEnd = 0;
    size_t scratch = kNone;
    /// Which of `growths` its result is.
    size_t growth = kNone;
    bool isSkipped = false;
    /// The work of the steps so far, this one included.
    double workSoFar = 0;
    double multiplications = 0;
    std::unique_ptr<const Plan> body;
    /// The region that is the body's arena.
    size_t bodyArena = kNone;
  };

  const Function* function = nullptr;
  /// The function's values, and then the planner's copies.
  std::vector<View> views;
  std::vector<Location> locations;
  std::vector<Region> regions;
  /// The function's, with a copy in place of each operand that needs one.
  std::vector<size_t> operands;
  /// Those after the last action's make outputs.
  std::vector<Copy> copies;
  std::vector<Action> actions;
  /// Each has a region of its own: a cache's, or else it is dense and fills an output's, or a
  /// parameter's that was given up.
  std::vector<size_t> outputs;
  std::vector<Growth> growths;

  int64_t arenaBytes = 0;
  /// In multiplications of a dense product.
  double work = 0;

  [[nodiscard]] const Region& regionOf(size_t value) const {
    return regions[locations[value].region];
  }

  /// The work of the steps from `begin` to before `end`.
  [[nodiscard]] double workBetween(size_t begin, size_t end) const {
    const auto before = [this](size_t step) { return step == 0 ? 0 : actions[step - 1].workSoFar; };
    return before(end) - before(begin);
  }
};

/// What a function is planned for.
struct PlanRequest {
  Sizes sizes;
  /// Their `data` is not read.
  std::span<const View> parameters;
  /// The dense parameters that may be overwritten.
  std::span<const size_t> reusable;
  /// For the first parameters, which are those that a cache may be made of.
  std::span<const Origin> origins;
  int64_t threadCount;
};

/// Checks every step, and places every value. Any thread may call it.
std::unique_ptr<const Plan> makePlan(const Function& function, const PlanRequest& request);

/// Gives a position to each region of the arena, so that none overlaps another that is needed at
/// the same step, and returns the arena's length. The regions come in the order of their first
/// steps.
int64_t placeInArena(std::span<Plan::Region> regions, size_t stepCount);

}  // namespace tensorport::cpu
