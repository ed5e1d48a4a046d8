#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "memory/buffer.h"
#include "program/function.h"
#include "program/plan.h"
#include "program/tape.h"

namespace tensorport::cpu {

/// Tensors for some of a program's parameters, whose dtypes they have.
struct Arguments {
  /// They are pinned.
  Buffers buffers;
  std::vector<Origin> origins;
  /// The sizes of each one's axes, one tensor after another.
  std::vector<int64_t> shapes;
  /// The positions of those that a run may overwrite.
  std::vector<size_t> reusable;
};

/// A plan, and what it was made for. It never changes, and its program must outlive it.
struct Layout {
  std::vector<int64_t> sizes;
  std::vector<int64_t> shapes;
  std::vector<size_t> reusable;
  std::vector<Origin> origins;
  std::unique_ptr<const Plan> plan;
  /// What the outputs take, less those that take an input's memory.
  int64_t outputBytes = 0;
};

/// A loaded program with its constants. JavaScript and runs share it, and the last of them frees
/// it.
class Program {
 public:
  /// `constants` are for the last parameters.
  Program(const Tape& tape, Arguments constants, int64_t threadCount);

  [[nodiscard]] const Function& function() const { return function_; }
  [[nodiscard]] const Buffers& constants() const { return constants_; }

  /// Checks a run and plans it. Only the JavaScript thread that loaded the program may call this.
  std::shared_ptr<const Layout> layOut(const Arguments& inputs);

 private:
  /// Describes the parameters from `first` on, and checks that their buffers have their lengths.
  void describeParameters(size_t first, const Arguments& arguments);
  [[nodiscard]] std::span<const int64_t> sizesIn(const Arguments& inputs) const;

  Function function_;
  Buffers constants_;
  size_t sizeCount_;
  int64_t threadCount_;
  std::vector<View> parameters_;
  /// The latest first. Core asks what a run takes before it starts that run, and both need its
  /// plan. Older ones stay if planning is much of their runs' time.
  std::vector<std::shared_ptr<const Layout>> layouts_;
};

}  // namespace tensorport::cpu
