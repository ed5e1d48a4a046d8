#pragma once

#include <pjrt_c_api.h>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace tensorport::pjrt {

/// A plugin's attributes or a client's options, in memory of our own.
using NamedValue = std::variant<std::string, int64_t, std::vector<int64_t>, float, bool>;
using NamedValues = std::map<std::string, NamedValue>;

/// Leaves out values of any type that is newer than our header.
inline NamedValues copyNamedValues(std::span<const PJRT_NamedValue> values) {
  NamedValues copy;
  for (const PJRT_NamedValue& value : values) {
    const std::string name(value.name, value.name_size);
    switch (value.type) {
      case PJRT_NamedValue_kString:
        copy[name] = std::string(value.string_value, value.value_size);
        break;
      case PJRT_NamedValue_kInt64:
        copy[name] = value.int64_value;
        break;
      case PJRT_NamedValue_kInt64List:
        copy[name] =
            std::vector(value.int64_array_value, value.int64_array_value + value.value_size);
        break;
      case PJRT_NamedValue_kFloat:
        copy[name] = value.float_value;
        break;
      case PJRT_NamedValue_kBool:
        copy[name] = value.bool_value;
        break;
    }
  }
  return copy;
}

/// The result points into its arguments.
inline PJRT_NamedValue viewNamedValue(const std::string& name, const NamedValue& value) {
  PJRT_NamedValue view{
      .struct_size = sizeof(view), .name = name.data(), .name_size = name.size(), .value_size = 1};
  if (const auto* text = std::get_if<std::string>(&value)) {
    view.type = PJRT_NamedValue_kString;
    view.string_value = text->data();
    view.value_size = text->size();
  } else if (const auto* list = std::get_if<std::vector<int64_t>>(&value)) {
    view.type = PJRT_NamedValue_kInt64List;
    view.int64_array_value = list->data();
    view.value_size = list->size();
  } else if (const auto* integer = std::get_if<int64_t>(&value)) {
    view.type = PJRT_NamedValue_kInt64;
    view.int64_value = *integer;
  } else if (const auto* real = std::get_if<float>(&value)) {
    view.type = PJRT_NamedValue_kFloat;
    view.float_value = *real;
  } else {
    view.type = PJRT_NamedValue_kBool;
    view.bool_value = std::get<bool>(value);
  }
  return view;
}

}  // namespace tensorport::pjrt
