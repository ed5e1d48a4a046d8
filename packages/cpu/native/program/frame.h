#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "program/plan.h"
#include "schedule/crew.h"
#include "steps/step.h"

namespace tensorport::cpu {

/// What a run does around a step whose result lies in a cache.
class Growing {
 public:
  /// Sets the `data` of the growth's output.
  virtual void beginGrowth(const Growth& growth, bool keepsPast) = 0;
  virtual void endGrowth(const Growth& growth, size_t step) = 0;

 protected:
  ~Growing() = default;
};

/// A plan on the memory of one run. It borrows both, and one thread at a time uses it.
class Frame {
 public:
  /// A body has no growths, and so needs no `growing`.
  Frame(const Plan& plan, Sizes sizes, std::byte* arena, Growing* growing = nullptr)
      : plan_(plan), sizes_(sizes), arena_(arena), growing_(growing) {}

  /// Gives it the `data` of each parameter and output. The spans must last while it runs.
  void bind(std::span<std::byte* const> parameters, std::span<std::byte* const> outputs);

  /// Runs the steps from `begin` to before `end`. Then it makes the copies that the step at `end`
  /// needs, or after the last one those that make outputs.
  void advance(size_t begin, size_t end, Crew& crew);

  /// For a caller that runs the step at `end` itself. The call lasts until the frame is next used.
  Call callOf(size_t step, Crew& crew);

 private:
  friend Call;

  [[nodiscard]] std::span<std::byte> bytesOf(size_t region) const;
  void run(size_t step, Crew& crew);
  void fill(View& view, size_t value);
  /// Notes that the present step touches a region.
  void touch(size_t region);
  void endStep();
  void copyFor(size_t step, Crew& crew);

  const Plan& plan_;
  Sizes sizes_;
  std::byte* arena_;
  Growing* growing_;
  std::span<std::byte* const> parameters_;
  std::span<std::byte* const> outputs_;

  // These are the present step's.
  std::vector<View> views_;
  std::vector<size_t> touched_;
  std::unique_ptr<Frame> body_;

  /// In a body's frame, the threads of the step that runs it.
  Crew* crew_ = nullptr;
};

}  // namespace tensorport::cpu
