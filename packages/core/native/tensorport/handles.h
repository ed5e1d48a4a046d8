#pragma once

#include <napi.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <typeinfo>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tensorport/disposal.h"
#include "tensorport/error.h"

namespace tensorport {

/// The size to give for a client, which is mostly the stacks of its threads. It makes V8 collect
/// forgotten clients in good time.
inline constexpr size_t kClientBytes = size_t{4} << 20;

/// The native objects that one environment's JavaScript holds, by number. A number costs far less
/// than a wrapped object, and core already tracks each one's lifetime. A stale number or one of the
/// wrong type is an error. Only the environment's thread may use the table.
class Handles {
 public:
  explicit Handles(Napi::Env env) : env_(env) {}
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles() {
    if (!entries_.empty()) {
      disposeLater(std::move(entries_));
    }
  }

  /// Shares `object` with JavaScript. V8 counts `byteLength` towards its next garbage collection.
  /// A large one is destroyed on the disposal lane, unless it `isQuickToDestroy`.
  template <typename T>
  Napi::Number add(std::shared_ptr<T> object, size_t byteLength = 0,
                   bool isQuickToDestroy = false) {
    do {
      last_ = (last_ % kMaxHandle) + 1;
    } while (entries_.contains(last_));
    entries_.emplace(last_, Entry{std::move(object), &typeid(T), byteLength, isQuickToDestroy});
    account(static_cast<int64_t>(byteLength + kHandleBytes));
    return Napi::Number::New(env_, last_);
  }

  /// As `add`. If `earlier` is still a handle of the same object, the new one takes over its bytes.
  /// V8 would take them for new ones, and collect its whole heap each time.
  template <typename T>
  Napi::Number addAgain(uint32_t earlier, std::shared_ptr<T> object, size_t byteLength) {
    const auto found = entries_.find(earlier);
    if (found == entries_.end() || found->second.object != object) {
      return add(std::move(object), byteLength);
    }
    const size_t counted = std::exchange(found->second.byteLength, 0);
    const Napi::Number handle = add(std::move(object));
    entries_.at(last_).byteLength = counted;
    return handle;
  }

  template <typename T>
  [[nodiscard]] std::shared_ptr<T> get(Napi::Value handle) {
    const Entry& entry = find(handle)->second;
    if (*entry.type != typeid(T)) {
      throw Error(kInternal, "a native handle is of the wrong kind.");
    }
    return std::static_pointer_cast<T>(entry.object);
  }

  /// `get` for each element of an array.
  template <typename T>
  [[nodiscard]] std::vector<std::shared_ptr<T>> getAll(Napi::Value handles) {
    const auto array = handles.As<Napi::Array>();
    std::vector<std::shared_ptr<T>> objects(array.Length());
    for (uint32_t index = 0; index < objects.size(); ++index) {
      objects[index] = get<T>(array.Get(index));
    }
    return objects;
  }

  /// Stops counting the bytes of a handle, if it is still there, since another one now counts them.
  void discount(uint32_t handle) {
    if (const auto found = entries_.find(handle); found != entries_.end()) {
      account(-static_cast<int64_t>(std::exchange(found->second.byteLength, 0)));
    }
  }

  /// Ends JavaScript's share of an object. It never waits.
  void release(Napi::Value handle) {
    Entry entry = std::move(entries_.extract(find(handle)).mapped());
    account(-static_cast<int64_t>(entry.byteLength + kHandleBytes));
    if (entry.byteLength >= kSlowFreeBytes && !entry.isQuickToDestroy) {
      disposeLater(std::move(entry.object));
    }
  }

 private:
  /// The largest integer that every build of V8 holds without allocating.
  static constexpr uint32_t kMaxHandle = (1U << 30U) - 1;
  /// A runtime spends kilobytes on even the smallest tensor. Unless V8 is told so, it lets hundreds
  /// of thousands of forgotten ones pile up between two collections.
  static constexpr size_t kHandleBytes = 8192;

  struct Entry {
    std::shared_ptr<void> object;
    const std::type_info* type;
    size_t byteLength;
    bool isQuickToDestroy;
  };
  using Entries = std::unordered_map<uint32_t, Entry>;

  Entries::iterator find(Napi::Value handle) {
    const auto found = entries_.find(handle.As<Napi::Number>().Uint32Value());
    if (found == entries_.end()) {
      throw Error(kDisposed, "a native handle was used after its release.");
    }
    return found;
  }

  void account(int64_t change) { Napi::MemoryManagement::AdjustExternalMemory(env_, change); }

  Napi::Env env_;
  Entries entries_;
  uint32_t last_ = 0;
};

}  // namespace tensorport
