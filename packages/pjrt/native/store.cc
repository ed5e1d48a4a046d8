#include "store.h"

#include <algorithm>
#include <chrono>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "tensorport/values.h"

namespace tensorport::pjrt {
namespace {

/// How long one synchronous call may hold up a request before it counts as waiting for it.
constexpr std::chrono::seconds kPatience{2};

Napi::Value toBytes(Napi::Env env, std::string_view text) {
  return copyToUint8Array(env, std::as_bytes(std::span(text)));
}

}  // namespace

const std::shared_ptr<Store::BlockingCount>& Store::blockingOfThisThread() {
  thread_local const auto count = std::make_shared<BlockingCount>(0);
  return count;
}

std::shared_ptr<Store> Store::open(Napi::Function serve) {
  const Napi::Env env = serve.Env();
  auto store = std::make_shared<Store>();
  // Node also calls this when the environment ends, before it frees the function.
  const auto finalize = [](napi_env /*env*/, void* share, void* /*hint*/) {
    const std::unique_ptr<std::shared_ptr<Store>> owner(
        static_cast<std::shared_ptr<Store>*>(share));
    (*owner)->detach();
  };
  const napi_status status = napi_create_threadsafe_function(
      env, serve, nullptr, Napi::String::New(env, "tensorport:store"), 0, 1,
      new std::shared_ptr(store), finalize, store.get(), deliver, &store->function_);
  NAPI_THROW_IF_FAILED(env, status, nullptr);
  napi_unref_threadsafe_function(env, store->function_);
  return store;
}

template <typename Args>
PJRT_Error* Store::onCall(Args* args) noexcept {
  constexpr bool kIsPut = std::is_same_v<Args, PJRT_KeyValuePutCallback_Args>;
  const auto fail = [args](PJRT_Error_Code code, std::string_view message) {
    return (*args->callback_error)(code, message.data(), message.size());
  };
  Request request{.method = "tryGet", .key = {args->key, args->key_size}};
  if constexpr (kIsPut) {
    request.method = "put";
    request.value = {args->value, args->value_size};
  } else if constexpr (std::is_same_v<Args, PJRT_KeyValueGetCallback_Args>) {
    request.method = "get";
    request.timeoutMs = args->timeout_in_ms;
  }
  try {
    const Answer answer = static_cast<Store*>(args->user_arg)->ask(std::move(request));
    if (answer.code != PJRT_Error_Code_OK) {
      return fail(answer.code, answer.bytes);
    }
    if constexpr (!kIsPut) {
      args->value = new char[answer.bytes.size()];
      args->value_size = answer.bytes.size();
      args->value_deleter_callback = [](char* value) { delete[] value; };
      std::ranges::copy(answer.bytes, args->value);
    }
    return nullptr;
  } catch (const std::exception& error) {
    return fail(PJRT_Error_Code_INTERNAL, error.what());
  }
}

void Store::offerTo(PJRT_Client_Create_Args& args) {
  args.kv_get_callback = onCall;
  args.kv_try_get_callback = onCall;
  args.kv_put_callback = onCall;
  args.kv_get_user_arg = args.kv_try_get_user_arg = args.kv_put_user_arg = this;
}

void Store::interrupt(std::weak_ptr<Variables> variables) {
  const std::lock_guard lock(mutex_);
  variables_ = std::move(variables);
}

Store::Answer Store::ask(Request request) {
  std::unique_lock lock(mutex_);
  const std::weak_ptr<Variables> variables = variables_;
  lock.unlock();
  // The key may come from another client of this process, which needs a turn to start.
  if (const auto held = variables.lock()) {
    held->pause();
  }
  Answer answer = await(request);
  if (const auto held = variables.lock()) {
    held->resume();
  }
  return answer;
}

Store::Answer Store::await(Request& request) {
  std::unique_lock lock(mutex_);
  const int64_t id = ++lastId_;
  requests_.emplace(id, &request);
  if (function_ != nullptr && napi_call_threadsafe_function(function_, reinterpret_cast<void*>(id),
                                                            napi_tsfn_nonblocking) != napi_ok) {
    function_ = nullptr;  // The environment is ending, and the call has released the function.
  }
  const auto hasEnded = [&] { return request.answer || function_ == nullptr; };
  for (uint64_t before = *blocking_; !changed_.wait_for(lock, kPatience, hasEnded);) {
    const uint64_t now = *blocking_;
    if (std::exchange(before, now) == now && now % 2 == 1) {
      request.answer = {PJRT_Error_Code_FAILED_PRECONDITION,
                        "the store cannot answer while runSync blocks the event loop. Use run."};
    }
  }
  requests_.erase(id);
  return std::move(request.answer)
      .value_or(Answer{PJRT_Error_Code_CANCELLED, "the client has ended."});
}

void Store::deliver(napi_env env, napi_value serve, void* store, void* id) noexcept {
  // Node passes no `env` for what is still queued at the end, when the store may be gone.
  if (env == nullptr) {
    return;
  }
  auto& self = *static_cast<Store*>(store);
  const auto number = reinterpret_cast<int64_t>(id);
  try {
    std::unique_lock lock(self.mutex_);
    const auto found = self.requests_.find(number);
    if (found == self.requests_.end() || self.function_ == nullptr) {
      return;
    }
    const Request& request = *found->second;
    const std::vector<napi_value> arguments{Napi::Value::From(env, number),
                                            Napi::Value::From(env, request.method),
                                            toBytes(env, request.key), toBytes(env, request.value),
                                            Napi::Value::From(env, request.timeoutMs)};
    lock.unlock();
    Napi::Function(env, serve).Call(arguments);
  } catch (...) {
    self.answer(number, {.code = PJRT_Error_Code_INTERNAL});
  }
}

void Store::answer(int64_t id, Answer answer) {
  const std::lock_guard lock(mutex_);
  if (const auto found = requests_.find(id); found != requests_.end()) {
    found->second->answer = std::move(answer);
    changed_.notify_all();
  }
}

napi_threadsafe_function Store::detach() {
  const std::lock_guard lock(mutex_);
  changed_.notify_all();
  return std::exchange(function_, nullptr);
}

void Store::close() {
  if (napi_threadsafe_function function = detach()) {
    napi_release_threadsafe_function(function, napi_tsfn_release);
  }
}

}  // namespace tensorport::pjrt
