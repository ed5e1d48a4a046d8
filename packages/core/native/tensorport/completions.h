#pragma once

#include <napi.h>

#include <cstddef>
#include <memory>
#include <mutex>

namespace tensorport {

/// The end of a job. It holds no JavaScript value, because it may be dropped on any thread.
class Completion {
 public:
  virtual ~Completion() = default;

  /// Runs on the environment's thread.
  virtual void deliver(Napi::Env env) noexcept = 0;
};

/// Carries completions to one environment's event loop, which it keeps alive only while some are
/// expected. The environment and its jobs own it together, so it outlasts a terminated worker.
class Completions {
 public:
  explicit Completions(Napi::Env env) {
    const napi_status status =
        napi_create_threadsafe_function(env, nullptr, nullptr, Napi::String::New(env, "tensorport"),
                                        0, 1, nullptr, nullptr, this, receive, &function_);
    NAPI_THROW_IF_FAILED_VOID(env, status);
    napi_unref_threadsafe_function(env, function_);
  }

  Completions(const Completions&) = delete;
  Completions& operator=(const Completions&) = delete;

  /// Announces one `send`. Only the environment's thread may call this.
  void expect(Napi::Env env) {
    if (expected_++ == 0 && function_ != nullptr) {
      napi_ref_threadsafe_function(env, function_);
    }
  }

  /// Any thread may call this. After `close`, it drops the completion.
  void send(std::unique_ptr<Completion> completion) {
    const std::lock_guard lock(mutex_);
    if (function_ == nullptr) {
      return;
    }
    Completion* sent = completion.release();
    if (napi_call_threadsafe_function(function_, sent, napi_tsfn_nonblocking) != napi_ok) {
      completion.reset(sent);
    }
  }

  /// The environment calls this as it ends, before Node frees the thread-safe function.
  void close() {
    const std::lock_guard lock(mutex_);
    function_ = nullptr;
  }

 private:
  /// Node passes no `env` for what is still queued when the environment ends.
  static void receive(napi_env env, napi_value /*callback*/, void* context, void* data) {
    const std::unique_ptr<Completion> completion(static_cast<Completion*>(data));
    auto* self = static_cast<Completions*>(context);
    if (env == nullptr || self->function_ == nullptr) {
      return;
    }
    if (--self->expected_ == 0) {
      napi_unref_threadsafe_function(env, self->function_);
    }
    completion->deliver(env);
  }

  std::mutex mutex_;
  /// Only the environment's thread writes it, so that thread reads it without the mutex.
  napi_threadsafe_function function_ = nullptr;
  size_t expected_ = 0;
};

}  // namespace tensorport
