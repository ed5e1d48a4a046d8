#pragma once

#include <napi.h>

#include <exception>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "tensorport/completions.h"
#include "tensorport/disposal.h"
#include "tensorport/environment.h"
#include "tensorport/lane.h"

namespace tensorport {

/// Settles a promise with what a job returned or threw. A lane fills it and then sends it.
template <typename Result, typename Finish>
class Settlement final : public Completion {
 public:
  Settlement(napi_deferred deferred, Finish finish)
      : deferred_(deferred), finish_(std::move(finish)) {}

  template <typename Work>
  void fill(Work& work) noexcept {
    try {
      result_.emplace(work());
    } catch (...) {
      thrown_ = std::current_exception();
    }
  }

  void deliver(Napi::Env env) noexcept override {
    try {
      if (result_) {
        napi_resolve_deferred(env, deferred_, finish_(env, std::move(*result_)));
        return;
      }
    } catch (...) {
      thrown_ = std::current_exception();
    }
    if (napi_value error = Environment::of(env).errorFor(thrown_)) {
      napi_reject_deferred(env, deferred_, error);
    }
  }

 private:
  napi_deferred deferred_;
  Finish finish_;
  std::optional<Result> result_;
  std::exception_ptr thrown_;
};

/// Calls `work()` on `lane`, then `finish(env, result)` on the event loop, and returns a promise of
/// what that gives. An exception from either rejects it. Neither may capture a JavaScript value or
/// its memory: if the environment ends first, the result is dropped on whichever thread has it.
template <typename Work, typename Finish>
Napi::Value submit(Napi::Env env, Lane& lane, Work work, Finish finish) {
  napi_deferred deferred = nullptr;
  napi_value promise = nullptr;
  NAPI_THROW_IF_FAILED(env, napi_create_promise(env, &deferred, &promise), {});
  auto settlement = std::make_unique<Settlement<std::invoke_result_t<Work&>, Finish>>(
      deferred, std::move(finish));
  const std::shared_ptr<Completions>& completions = Environment::of(env).completions();
  lane.post([completions, work = std::optional<Work>(std::move(work)),
             settlement = std::move(settlement)]() mutable {
    settlement->fill(*work);  // NOLINT(bugprone-unchecked-optional-access)
    // It lets go of what it holds before JavaScript hears of it. A move would leave const captures.
    work.reset();
    completions->send(std::move(settlement));
  });
  completions->expect(env);
  return {env, promise};
}

/// The same for `work` that returns nothing. The promise gives undefined.
template <typename Work>
Napi::Value submit(Napi::Env env, Lane& lane, Work work) {
  auto withResult = [work = std::move(work)]() mutable {
    work();
    return true;
  };
  return submit(env, lane, std::move(withResult),
                [](Napi::Env env, bool /*done*/) { return env.Undefined(); });
}

/// For an addon to export: a promise that all that was released before the call has been freed,
/// unless a job or a lease still holds it.
inline Napi::Value disposalsDone(const Napi::CallbackInfo& info) {
  return submit(info.Env(), disposalLane(), [] {});
}

}  // namespace tensorport
