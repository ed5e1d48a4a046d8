#include "operations.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace tensorrt_double {
namespace {

constexpr int64_t kSlowElements = 256;

template <typename T>
std::vector<T> elements_of(const Value& value) {
  std::vector<T> elements(value.type.elements());
  std::ranges::copy(value.bytes, reinterpret_cast<char*>(elements.data()));
  return elements;
}

template <typename T>
Value make_value(Type type, const std::vector<T>& elements) {
  const auto* bytes = reinterpret_cast<const char*>(elements.data());
  return {std::move(type), {bytes, bytes + elements.size() * sizeof(T)}};
}

std::optional<Type> elementwise_type(Type a, const Type& b) {
  bool supported =
      a.dtype == DataType::kFLOAT || a.dtype == DataType::kINT32 || a.dtype == DataType::kINT64;
  if (!supported || a.dtype != b.dtype || a.shape.size() != b.shape.size()) return std::nullopt;
  for (size_t axis = 0; axis < a.shape.size(); ++axis) {
    if (a.shape[axis] == -1) a.shape[axis] = b.shape[axis];
    if (b.shape[axis] != -1 && b.shape[axis] != a.shape[axis]) return std::nullopt;
  }
  return a;
}

template <typename T, typename Operation>
Value combine(const Value& a, const Value& b, Operation operation) {
  std::vector<T> result = elements_of<T>(a);
  std::vector<T> other = elements_of<T>(b);
  other.resize(result.size());  // Sizes that depend on data are not compared beforehand.
  std::ranges::transform(result, other, result.begin(), operation);
  return make_value(a.type, result);
}

template <typename Operation>
Value elementwise(const Value& a, const Value& b, Operation operation) {
  if (a.type.dtype == DataType::kFLOAT) return combine<float>(a, b, operation);
  if (a.type.dtype == DataType::kINT32) return combine<uint32_t>(a, b, operation);
  return combine<uint64_t>(a, b, operation);
}

bool is_zero(const Value& x, size_t index) {
  DataType dtype = x.type.dtype;
  size_t size = x.type.element_bits() / 8;
  uint64_t bits = 0;
  std::memcpy(&bits, &x.bytes[index * size], size);
  bool has_negative_zero = dtype == DataType::kFLOAT || dtype == DataType::kHALF ||
                           dtype == DataType::kBF16 || dtype == DataType::kFP8;
  return bits == 0 || (has_negative_zero && bits == uint64_t{1} << (8 * size - 1));
}

Value non_zero(const Value& x) {
  std::vector<int64_t> found;
  for (size_t index = 0; index < x.type.elements(); ++index) {
    if (!is_zero(x, index)) found.push_back(static_cast<int64_t>(index));
  }
  std::vector<int64_t> coordinates;
  auto stride = static_cast<int64_t>(x.type.elements());
  for (int64_t size : x.type.shape) {
    stride /= std::max<int64_t>(size, 1);
    for (int64_t index : found) coordinates.push_back(index / stride % size);
  }
  return make_value({DataType::kINT64, {std::ssize(x.type.shape), std::ssize(found)}}, coordinates);
}

Value slow(const Value& steps) {
  std::vector<float> x(kSlowElements);
  std::iota(x.begin(), x.end(), 0.0F);
  for (int32_t left = elements_of<int32_t>(steps)[0]; left > 0; --left) {
    for (float& element : x) element = std::cos(element);
  }
  return make_value({DataType::kFLOAT, {kSlowElements}}, x);
}

Value apply(const std::string& operation, const Value& first, const Value& last) {
  if (operation == "Add") return elementwise(first, last, std::plus());
  if (operation == "Sub") return elementwise(first, last, std::minus());
  if (operation == "NonZero") return non_zero(first);
  return operation == "Slow" ? slow(first) : first;
}

}  // namespace

std::optional<Type> result_type(const Node& node, const Types& types) {
  const std::string& operation = node.operation;
  bool binary = operation == "Add" || operation == "Sub";
  bool known = std::ranges::all_of(node.inputs, [&](auto& name) { return types.contains(name); });
  if (!known || node.inputs.size() != (binary ? 2 : 1)) return std::nullopt;
  const Type& x = types.at(node.inputs[0]);
  if (binary) return elementwise_type(x, types.at(node.inputs[1]));
  if (operation == "Identity" || operation == "Fail" || operation == "Fault") return x;
  if (operation == "NonZero" && x.element_bits() >= 8) {
    return Type{DataType::kINT64, {std::ssize(x.shape), -1}};
  }
  if (operation == "Slow" && x.dtype == DataType::kINT32 && x.shape == Shape{1}) {
    return Type{DataType::kFLOAT, {kSlowElements}};
  }
  return std::nullopt;
}

bool infer_types(const std::vector<Node>& nodes, Types& types) {
  for (const Node& node : nodes) {
    std::optional<Type> type = result_type(node, types);
    if (!type) return fail("The inputs of " + node.operation + " are not compatible.");
    types[node.output] = *type;
  }
  return true;
}

void evaluate(const std::vector<Node>& nodes, Values& values) {
  for (const auto& [operation, output, inputs] : nodes) {
    values[output] = apply(operation, values.at(inputs.front()), values.at(inputs.back()));
  }
}

}  // namespace tensorrt_double
