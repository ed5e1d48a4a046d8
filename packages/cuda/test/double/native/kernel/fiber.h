#pragma once

#include <setjmp.h>
#include <ucontext.h>

#include <cstddef>
#include <memory>

namespace cuda_double {

/// A stack on which `body` runs again and again. Only the device's thread touches it.
/// It switches with `_longjmp`, since `swapcontext` makes a system call each time.
class Fiber {
 public:
  static constexpr size_t kStackSize = size_t{256} << 10;

  /// Runs `body` from its start, until it returns or suspends. What was suspended is abandoned.
  void start(void (*body)()) {
    body_ = body;
    if (_setjmp(caller_)) return;
    if (entered_) _longjmp(top_, 1);
    entered_ = true;
    entering = this;
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {.ss_sp = stack_.get(), .ss_flags = 0, .ss_size = kStackSize};
    makecontext(&context, enter, 0);
    setcontext(&context);
  }

  void resume() {
    if (!_setjmp(caller_)) _longjmp(suspended_, 1);
  }

  void suspend() {
    if (!_setjmp(suspended_)) _longjmp(caller_, 1);
  }

  const std::byte* stack() const { return stack_.get(); }

 private:
  static void enter() {
    Fiber* volatile fiber = entering;
    _setjmp(fiber->top_);
    fiber->body_();
    _longjmp(fiber->caller_, 1);
  }

  static inline Fiber* entering = nullptr;
  std::unique_ptr<std::byte[]> stack_ = std::make_unique_for_overwrite<std::byte[]>(kStackSize);
  void (*body_)() = nullptr;
  bool entered_ = false;
  jmp_buf caller_, top_, suspended_;
};

}  // namespace cuda_double
