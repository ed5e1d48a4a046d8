#pragma once

#include <napi.h>
#include <pjrt_c_api.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "variables.h"

namespace tensorport::pjrt {

/// Carries a plugin's key-value calls to a JavaScript function, and makes the calling thread wait
/// for the answer. JavaScript keeps the time limits, and this ends the waits that it cannot. A
/// store never keeps the event loop alive. Its client and its environment own it together.
class Store {
 public:
  struct Answer {
    PJRT_Error_Code code;
    /// The value if `code` is OK, and otherwise a message.
    std::string bytes;
  };

  /// Says, while it lives, that the event loop is waiting for a plugin and so cannot answer it.
  class Blocking {
   public:
    Blocking() { ++*blockingOfThisThread(); }
    Blocking(const Blocking&) = delete;
    Blocking& operator=(const Blocking&) = delete;
    ~Blocking() { ++*blockingOfThisThread(); }
  };

  /// `serve` is a `StoreServer`; see src/addon.ts.
  static std::shared_ptr<Store> open(Napi::Function serve);

  /// Sets the callbacks of `args`, whose client the store must outlive.
  void offerTo(PJRT_Client_Create_Args& args);

  /// Has each later wait give up the turn that `variables` hold.
  void interrupt(std::weak_ptr<Variables> variables);

  /// Does nothing if the request has ended.
  void answer(int64_t id, Answer answer);

  /// Fails every request, now and later. Only the environment's thread may call this.
  void close();

 private:
  struct Request {
    const char* method;
    std::string_view key;
    std::string_view value;
    int timeoutMs = 0;
    std::optional<Answer> answer;
  };

  /// Odd while its thread is in a `Blocking` scope, and different for each such scope.
  using BlockingCount = std::atomic<uint64_t>;
  static const std::shared_ptr<BlockingCount>& blockingOfThisThread();

  template <typename Args>
  static PJRT_Error* onCall(Args* args) noexcept;
  static void deliver(napi_env env, napi_value serve, void* store, void* id) noexcept;

  Answer ask(Request request);
  Answer await(Request& request);
  /// Returns the thread-safe function, which no thread will call again.
  napi_threadsafe_function detach();

  std::shared_ptr<BlockingCount> blocking_ = blockingOfThisThread();
  std::mutex mutex_;
  std::condition_variable changed_;
  napi_threadsafe_function function_ = nullptr;
  std::weak_ptr<Variables> variables_;
  /// Each lies on the stack of the thread that waits for it.
  std::map<int64_t, Request*> requests_;
  int64_t lastId_ = 0;
};

}  // namespace tensorport::pjrt
