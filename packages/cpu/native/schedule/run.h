#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "memory/buffer.h"
#include "program/frame.h"
#include "program/program.h"

namespace tensorport::cpu {

/// One request to run a program. It keeps all that it reads. The scheduler owns it from `submit` to
/// `finish`, and one thread at a time works on it, though any may set `isAborted`.
class Run : private Growing {
 public:
  Run(std::shared_ptr<const Program> program, std::shared_ptr<const Layout> layout, Buffers inputs)
      : program_(std::move(program)), layout_(std::move(layout)), inputs_(std::move(inputs)) {}
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  virtual ~Run() = default;

  [[nodiscard]] const Program& program() const { return *program_; }
  [[nodiscard]] const Plan& plan() const { return *layout_->plan; }

  /// Allocates the outputs, and gives the frame the memory for its temporaries.
  void open(std::byte* arena);
  /// After `open`: has the system clear the huge pages of small outputs, each on one thread.
  /// Threads that meet on such a page in a step would each clear one, and all but one for nothing.
  void touchPages(kernels::Threads& threads);
  [[nodiscard]] Frame& frame() { return *frame_; }

  /// Does `work` unless the run has failed. What that throws becomes the run's failure.
  template <typename Work>
  void attempt(const Work& work) noexcept {
    try {
      if (!hasFailed()) {
        work();
      }
    } catch (...) {
      fail(std::current_exception());
    }
  }

  void fail(const std::exception_ptr& failure) noexcept { failure_ = failure; }
  [[nodiscard]] bool hasFailed() const { return failure_ != nullptr; }

  /// Lets go of the inputs. Then it gives the outputs, or throws why there are none.
  Buffers takeOutputs();

  /// The scheduler calls it once, on any thread, when the run has ended in any way.
  virtual void finish() noexcept {}

  /// What `Scheduler::abort` knows it by.
  int64_t id = 0;
  std::atomic<bool> isAborted = false;

 private:
  void beginGrowth(const Growth& growth, bool keepsPast) final;
  void endGrowth(const Growth& growth, size_t step) final;

  std::shared_ptr<const Program> program_;
  std::shared_ptr<const Layout> layout_;
  Buffers inputs_;
  Buffers outputs_;
  /// The `data` of the parameters, and then of the outputs.
  std::vector<std::byte*> addresses_;
  /// A byte of each huge page for `touchPages`.
  std::vector<std::byte*> freshPages_;
  std::unique_ptr<Frame> frame_;
  /// The present step's.
  std::optional<Extension> extension_;
  std::exception_ptr failure_;
};

}  // namespace tensorport::cpu
