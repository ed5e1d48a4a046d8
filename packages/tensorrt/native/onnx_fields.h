#pragma once

// The layout of an ONNX file: protobuf's encoding, and how the messages of onnx.proto nest.

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tensorport::tensorrt {

/// Says why some bytes are no model. Whoever knows the model's name turns it into an `Error`.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One field of a message. Its views are of the message's bytes.
struct Field {
  uint32_t number = 0;
  /// Set for a varint.
  std::optional<uint64_t> integer;
  /// Set for a string or a message.
  std::optional<std::string_view> bytes;
  /// The whole field, with its tag.
  std::string_view encoded;
};

inline std::string_view takeBytes(std::string_view& rest, uint64_t length) {
  if (length > rest.size()) {
    throw Malformed("it is cut short, or in another format");
  }
  const std::string_view taken = rest.substr(0, length);
  rest.remove_prefix(length);
  return taken;
}

inline uint64_t takeVarint(std::string_view& rest) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(takeBytes(rest, 1)[0]);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) {
      return value;
    }
  }
  throw Malformed("it is in another format");
}

enum WireType : uint32_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

/// Calls `visit(field)` for each field of a message, in order.
template <typename Visit>
void forEachField(std::string_view rest, Visit visit) {
  while (!rest.empty()) {
    const std::string_view start = rest;
    // Protobuf drops a tag's upper bits.
    const auto tag = static_cast<uint32_t>(takeVarint(rest));
    const uint32_t type = tag & 7U;
    Field field{.number = tag >> 3U};
    if (type == kVarint) {
      field.integer = takeVarint(rest);
    } else if (type == kFixed64 || type == kFixed32) {
      takeBytes(rest, type == kFixed64 ? 8 : 4);
    } else if (type == kDelimited) {
      field.bytes = takeBytes(rest, takeVarint(rest));
    } else {
      throw Malformed("it is in another format");
    }
    field.encoded = start.substr(0, start.size() - rest.size());
    visit(field);
  }
}

/// The value of a string field, where the last one counts.
inline std::string_view textAt(std::string_view message, uint32_t number) {
  std::string_view text;
  forEachField(message, [&](const Field& field) {
    text = field.number == number ? field.bytes.value_or(text) : text;
  });
  return text;
}

/// The value of a field that holds a 32-bit integer, or 0.
inline int32_t integerAt(std::string_view message, uint32_t number) {
  uint64_t value = 0;
  forEachField(message, [&](const Field& field) {
    value = field.number == number ? field.integer.value_or(value) : value;
  });
  return static_cast<int32_t>(value);
}

/// Appends a string or a message, whose bytes `write()` appends. The tag and the length each take
/// five bytes whatever their value, so that nothing has to move once the length is known.
template <typename Write>
void appendField(std::string& out, uint32_t number, Write write) {
  constexpr size_t kWidth = 5;
  const auto put = [&](size_t at, uint64_t value) {
    for (size_t index = 0; index < kWidth; ++index, value >>= 7U) {
      out[at + index] = static_cast<char>((value & 0x7FU) | (index + 1 < kWidth ? 0x80U : 0U));
    }
  };
  const size_t start = out.size();
  out.append(2 * kWidth, '\0');
  write();
  put(start, (number << 3U) | kDelimited);
  put(start + kWidth, out.size() - start - (2 * kWidth));
}

enum class Kind {
  kModel,
  kFunction,
  kGraph,
  kNode,
  kAttribute,
  kSparse,
  kTensor,
  kValue,
  kType,
  kContainerType,
  kTensorType,
};

/// The kind of message that a field holds, if it can lead to a tensor or to a type.
inline std::optional<Kind> kindOf(Kind parent, const Field& field) {
  struct Edge {
    Kind parent;
    uint32_t field;
    Kind child;
  };
  using enum Kind;
  static constexpr auto kEdges = std::to_array<Edge>({
      {kModel, 7, kGraph},         {kModel, 25, kFunction},    {kFunction, 7, kNode},
      {kFunction, 11, kAttribute}, {kFunction, 12, kValue},    {kGraph, 1, kNode},
      {kGraph, 5, kTensor},        {kGraph, 11, kValue},       {kGraph, 12, kValue},
      {kGraph, 13, kValue},        {kGraph, 15, kSparse},      {kNode, 5, kAttribute},
      {kAttribute, 5, kTensor},    {kAttribute, 6, kGraph},    {kAttribute, 10, kTensor},
      {kAttribute, 11, kGraph},    {kAttribute, 22, kSparse},  {kAttribute, 23, kSparse},
      {kSparse, 1, kTensor},       {kSparse, 2, kTensor},      {kValue, 2, kType},
      {kType, 1, kTensorType},     {kType, 4, kContainerType}, {kType, 8, kTensorType},
      {kType, 9, kContainerType},  {kContainerType, 1, kType},
  });
  for (const Edge& edge : kEdges) {
    if (field.bytes && edge.parent == parent && edge.field == field.number) {
      return edge.child;
    }
  }
  return std::nullopt;
}

/// A message, and the chain of those around it.
struct Message {
  Kind kind;
  std::string_view bytes;
  const Message* parent = nullptr;
  /// Its number in the parent.
  uint32_t field = 0;
};

/// Calls `visit(message)` for a message and then for all that `kindOf` finds in it, however deep.
template <typename Visit>
void forEachMessage(const Message& message, Visit& visit, int depth = 0) {
  // Protobuf's own limit.
  constexpr int kMaxDepth = 100;
  if (depth > kMaxDepth) {
    throw Malformed("its graphs nest too deep");
  }
  visit(message);
  forEachField(message.bytes, [&](const Field& field) {
    if (const auto kind = kindOf(message.kind, field)) {
      forEachMessage({*kind, field.bytes.value_or(""), &message, field.number}, visit, depth + 1);
    }
  });
}

inline constexpr uint32_t kTensorName = 8;

/// A name from a file as an error shows it.
inline std::string inQuotes(std::string_view name) {
  return "\"" + std::string(name.substr(0, name.find('\0'))) + "\"";
}

}  // namespace tensorport::tensorrt
