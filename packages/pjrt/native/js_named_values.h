#pragma once

// Named values as JavaScript gives and takes them, for the environment's thread only.

#include <napi.h>

#include <cstdint>
#include <type_traits>
#include <variant>
#include <vector>

#include "named_values.h"
#include "tensorport/values.h"

namespace tensorport::pjrt {

inline int64_t toInt64(Napi::Value value) {
  bool isLossless = false;
  return value.As<Napi::BigInt>().Int64Value(&isLossless);
}

/// A bigint is an integer, and a number is a float.
inline NamedValue toNamedValue(Napi::Value value) {
  if (value.IsString()) {
    return toString(value);
  }
  if (value.IsBoolean()) {
    return value.As<Napi::Boolean>().Value();
  }
  if (value.IsNumber()) {
    return value.As<Napi::Number>().FloatValue();
  }
  if (value.IsArray()) {
    return toVector(value, toInt64);
  }
  return toInt64(value);
}

/// A number, unless only a bigint can hold it exactly.
inline Napi::Value describeInteger(Napi::Env env, int64_t integer) {
  constexpr int64_t kMaxSafe = (int64_t{1} << 53) - 1;
  if (integer < -kMaxSafe || integer > kMaxSafe) {
    return Napi::BigInt::New(env, integer);
  }
  return Napi::Value::From(env, integer);
}

inline Napi::Object describeNamedValues(Napi::Env env, const NamedValues& values) {
  const auto convert = [env]<typename T>(const T& held) -> Napi::Value {
    if constexpr (std::is_same_v<T, std::vector<int64_t>>) {
      auto list = toArray(env, held, [env](int64_t item) { return describeInteger(env, item); });
      list.Freeze();
      return list;
    } else if constexpr (std::is_same_v<T, int64_t>) {
      return describeInteger(env, held);
    } else {
      return Napi::Value::From(env, held);
    }
  };
  auto result = Napi::Object::New(env);
  for (const auto& [name, value] : values) {
    result.Set(name, std::visit(convert, value));
  }
  result.Freeze();
  return result;
}

}  // namespace tensorport::pjrt
