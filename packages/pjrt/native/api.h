#pragma once

#include <pjrt_c_api.h>

#include <cstddef>
#include <memory>
#include <type_traits>

#include "tensorport/error.h"

namespace tensorport::pjrt {

/// Checked calls into a plugin's function table. A plugin is never unloaded, so this may be copied
/// freely and used on any thread.
class Api {
 public:
  template <typename Args>
  using Function = PJRT_Error* (*PJRT_Api::*)(Args*);

  explicit Api(const PJRT_Api* table) : table_(table) {}

  [[nodiscard]] const PJRT_Api& table() const { return *table_; }

  /// Whether the plugin has a function. An older plugin's table ends sooner than our header's.
  template <typename Args>
  [[nodiscard]] bool has(Function<Args> function) const {
    static constexpr PJRT_Api kLayout{};
    const auto offset = reinterpret_cast<const std::byte*>(&(kLayout.*function)) -
                        reinterpret_cast<const std::byte*>(&kLayout);
    return offset + sizeof(void*) <= table_->struct_size && table_->*function != nullptr;
  }

  /// Calls a function and returns its arguments, which hold its results. Throws a coded error.
  template <typename Args>
  Args call(Function<Args> function, std::type_identity_t<Args> args) const {
    if (!has(function)) {
      throw missingFunction();
    }
    args.struct_size = sizeof(Args);
    check((table_->*function)(&args));
    return args;
  }

  /// Frees `error` and throws it with a code, unless it is null.
  void check(PJRT_Error* error) const;

  /// Blocks until `event` has happened, frees it, and throws its error if it has one.
  void await(PJRT_Event* event) const;

 private:
  [[nodiscard]] Error missingFunction() const;

  const PJRT_Api* table_;
};

/// The deleter of `Owned`.
struct Destroy {
  Api api;

  void operator()(PJRT_Buffer* buffer) const noexcept;
  void operator()(PJRT_Client* client) const noexcept;
  void operator()(PJRT_Event* event) const noexcept;
  void operator()(PJRT_Executable* executable) const noexcept;
  void operator()(PJRT_LoadedExecutable* executable) const noexcept;
};

/// The sole owner of one of a plugin's objects.
template <typename T>
using Owned = std::unique_ptr<T, Destroy>;

template <typename T>
Owned<T> own(Api api, T* object) {
  return {object, Destroy{api}};
}

}  // namespace tensorport::pjrt
