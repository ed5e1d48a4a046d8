#pragma once

#include <napi.h>

#include <array>
#include <exception>
#include <memory>

#include "tensorport/completions.h"
#include "tensorport/error.h"
#include "tensorport/exit_gate.h"
#include "tensorport/handles.h"
#include "tensorport/memory_limit.h"

namespace tensorport {

/// What an addon keeps for one Node environment: the main thread's, or a worker's. Node owns it,
/// and only that environment's thread may touch it.
class Environment {
 public:
  /// Call first in an addon's initializer. It exports `useErrorFactory`, `limitMemory` and
  /// `release`.
  static void install(Napi::Env env, Napi::Object exports) {
    ExitGate::guardThisThread();
    auto* environment = new Environment(env);
    env.SetInstanceData(environment);
    // Hooks run newest first, so this one comes before that of the thread-safe function.
    env.AddCleanupHook([completions = environment->completions_] { completions->close(); });
    define<useErrorFactory>(exports, "useErrorFactory");
    define<limitMemory>(exports, "limitMemory");
    define<release>(exports, "release");
  }

  static Environment& of(Napi::Env env) { return *env.GetInstanceData<Environment>(); }

  /// Exports a function, whose exceptions reach JavaScript as `TensorportError`s.
  template <Napi::Value (*kFunction)(const Napi::CallbackInfo&)>
  static void define(Napi::Object exports, const char* name) {
    exports.Set(name, Napi::Function::New<guarded<kFunction>>(exports.Env(), name));
  }

  [[nodiscard]] Handles& handles() { return handles_; }
  [[nodiscard]] const std::shared_ptr<Completions>& completions() const { return completions_; }

  /// The `TensorportError` for an exception, or null if the environment can run no more JavaScript.
  [[nodiscard]] napi_value errorFor(const std::exception_ptr& thrown) const noexcept {
    try {
      const Error error = Error::from(thrown);
      const Napi::Env env = errorFactory_.Env();
      const std::array<napi_value, 2> arguments{Napi::String::New(env, error.code().name),
                                                Napi::String::New(env, error.what())};
      napi_value result = nullptr;
      napi_call_function(env, env.Undefined(), errorFactory_.Value(), arguments.size(),
                         arguments.data(), &result);
      return result;
    } catch (...) {
      return nullptr;
    }
  }

 private:
  explicit Environment(Napi::Env env)
      : handles_(env), completions_(std::make_shared<Completions>(env)) {}

  template <Napi::Value (*kFunction)(const Napi::CallbackInfo&)>
  static Napi::Value guarded(const Napi::CallbackInfo& info) {
    try {
      return kFunction(info);
    } catch (...) {
      napi_throw(info.Env(), of(info.Env()).errorFor(std::current_exception()));
      return {};
    }
  }

  static Napi::Value useErrorFactory(const Napi::CallbackInfo& info) {
    of(info.Env()).errorFactory_ = Napi::Persistent(info[0].As<Napi::Function>());
    return {};
  }

  static Napi::Value limitMemory(const Napi::CallbackInfo& info) {
    memoryLimit = static_cast<size_t>(info[0].As<Napi::Number>().Int64Value());
    if (info[1].ToBoolean()) {
      returnFreedBlocks();
    }
    return {};
  }

  static Napi::Value release(const Napi::CallbackInfo& info) {
    of(info.Env()).handles_.release(info[0]);
    return {};
  }

  Handles handles_;
  std::shared_ptr<Completions> completions_;
  Napi::FunctionReference errorFactory_;
};

inline Handles& handlesOf(Napi::Env env) { return Environment::of(env).handles(); }

/// The object behind the handle that is argument `position`.
template <typename T>
std::shared_ptr<T> argument(const Napi::CallbackInfo& info, size_t position) {
  return handlesOf(info.Env()).get<T>(info[position]);
}

}  // namespace tensorport
