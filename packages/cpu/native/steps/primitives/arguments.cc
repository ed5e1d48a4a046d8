#include "steps/primitives/arguments.h"

#include <charconv>
#include <cmath>
#include <string_view>

#include "elements/conversion.h"

namespace tensorport::cpu {
namespace {

template <typename Integer>
bool parseWhole(std::string_view text, Integer& integer) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), integer);
  return error == std::errc{} && end == text.data() + text.size();
}

}  // namespace

uint64_t maskOfAxes(const Dims& axes, size_t rank) {
  uint64_t mask = 0;
  for (const int64_t axis : axes) {
    const uint64_t bit = uint64_t{1} << axisWithin(axis, rank);
    require((mask & bit) == 0, "an axis is named twice");
    mask |= bit;
  }
  return mask;
}

Operation reducerOf(const Attribute& name, DType dtype) {
  using enum Operation;
  const Operation reducer = operationNamed(name.text()).value_or(kSelect);
  const bool grows = reducer == kAdd || reducer == kMaximum;
  if (!grows && reducer != kMultiply && reducer != kMinimum) {
    name.refuse("add, multiply, maximum or minimum");
  }
  if (dtype != DType::kBool) return reducer;
  return grows ? kOr : kAnd;
}

Bytes<kMaxWidth> elementOf(const Attribute& number, DType dtype) {
  const auto from = [dtype](DType own, auto value) {
    alignas(kMaxWidth) Bytes<kMaxWidth> element{};
    Conversion(own, dtype)(&value, element.data(), 1);
    return element;
  };
  if (number.isText() && number.text() != "-0") {
    if (int64_t whole = 0; parseWhole(number.text(), whole)) return from(DType::kInt64, whole);
    if (uint64_t whole = 0; parseWhole(number.text(), whole)) return from(DType::kUint64, whole);
  }
  const double real = number.number();
  const bool wraps = isInteger(dtype) && std::abs(real) < 0x1p63;
  return wraps ? from(DType::kInt64, static_cast<int64_t>(real)) : from(DType::kFloat64, real);
}

}  // namespace tensorport::cpu
