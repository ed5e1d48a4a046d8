#pragma once

#include <ucontext.h>

#include <cstddef>
#include <memory>

namespace cuda_double {

/// A stack on which `body` runs again and again. Only the device's thread touches it.
/// It switches with the compiler's own jumps, since `swapcontext` makes a system call each time,
/// and a sanitizer takes over `longjmp` and expects one stack.
class Fiber {
 public:
  static constexpr size_t kStackSize = size_t{256} << 10;

  /// Runs `body` from its start, until it returns or suspends. What was suspended is abandoned.
  void start(void (*body)()) {
    body_ = body;
    if (__builtin_setjmp(caller_)) return;
    if (entered_) jump(top_);
    entered_ = true;
    entering = this;
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {.ss_sp = stack_.get(), .ss_flags = 0, .ss_size = kStackSize};
    makecontext(&context, enter, 0);
    setcontext(&context);
  }

  void resume() {
    if (!__builtin_setjmp(caller_)) jump(suspended_);
  }

  void suspend() {
    if (!__builtin_setjmp(suspended_)) jump(caller_);
  }

  const std::byte* stack() const { return stack_.get(); }

 private:
  using Place = void* [5];

  /// The jump may not be in the function that saved the place.
  [[noreturn, gnu::noinline]] static void jump(Place place) { __builtin_longjmp(place, 1); }

  static void enter() {
    Fiber* volatile fiber = entering;
    __builtin_setjmp(fiber->top_);
    fiber->body_();
    jump(fiber->caller_);
  }

  static inline Fiber* entering = nullptr;
  std::unique_ptr<std::byte[]> stack_ = std::make_unique_for_overwrite<std::byte[]>(kStackSize);
  void (*body_)() = nullptr;
  bool entered_ = false;
  Place caller_, top_, suspended_;
};

}  // namespace cuda_double
