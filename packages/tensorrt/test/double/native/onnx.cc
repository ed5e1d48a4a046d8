#include "onnx.h"

#include <stdexcept>

namespace tensorrt_double {
namespace {

// The numbers of fields in onnx.proto.
enum { kModelGraph = 7 };
enum { kGraphNode = 1, kGraphInput = 11, kGraphOutput = 12 };
enum { kNodeInput = 1, kNodeOutput = 2, kNodeName = 3, kNodeOperator = 4 };
enum { kValueName = 1, kValueType = 2 };
enum { kTypeTensor = 1 };
enum { kTensorElement = 1, kTensorShape = 2 };
enum { kShapeDimension = 1 };
enum { kDimensionValue = 1 };

std::string_view take(std::string_view& rest, uint64_t length) {
  if (length > rest.size()) throw std::invalid_argument("Failed to parse the ONNX model.");
  std::string_view taken = rest.substr(0, length);
  rest.remove_prefix(length);
  return taken;
}

uint64_t take_varint(std::string_view& rest) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    auto byte = static_cast<uint8_t>(take(rest, 1)[0]);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) break;
  }
  return value;
}

/// The fields of a protobuf message. One that is absent reads as empty.
class Message {
 public:
  explicit Message(std::string_view rest) {
    enum { kVarint = 0, kFixed64 = 1, kDelimited = 2 };
    while (!rest.empty()) {
      uint64_t tag = take_varint(rest);
      if (tag % 8 == kVarint) {
        numbers_[tag / 8] = static_cast<int64_t>(take_varint(rest));
      } else if (tag % 8 == kDelimited) {
        bytes_[tag / 8].push_back(take(rest, take_varint(rest)));
      } else {
        take(rest, tag % 8 == kFixed64 ? 8 : 4);
      }
    }
  }

  std::vector<std::string_view> all(uint64_t field) { return bytes_[field]; }
  std::string text(uint64_t field) { return std::string(last(field)); }
  Message child(uint64_t field) { return Message(last(field)); }
  int64_t number(uint64_t field) { return numbers_.contains(field) ? numbers_[field] : -1; }

 private:
  std::string_view last(uint64_t field) { return all(field).empty() ? "" : all(field).back(); }

  std::map<uint64_t, int64_t> numbers_;
  std::map<uint64_t, std::vector<std::string_view>> bytes_;
};

Type read_type(Message tensor) {
  using enum DataType;
  const std::map<int64_t, DataType> dtypes = {{1, kFLOAT}, {2, kUINT8}, {3, kINT8},
                                              {6, kINT32}, {7, kINT64}, {9, kBOOL},
                                              {10, kHALF}, {16, kBF16}, {17, kFP8}};
  auto dtype = dtypes.find(tensor.number(kTensorElement));
  Shape shape;
  for (auto dimension : tensor.child(kTensorShape).all(kShapeDimension)) {
    shape.push_back(Message(dimension).number(kDimensionValue));
  }
  if (dtype == dtypes.end() || shape.size() > Dims::MAX_DIMS) {
    throw std::invalid_argument("An input has a type that is not supported.");
  }
  return {dtype->second, shape};
}

OnnxNode read_node(Message node) {
  auto inputs = node.all(kNodeInput);
  return {node.text(kNodeName),
          {node.text(kNodeOperator), node.text(kNodeOutput), {inputs.begin(), inputs.end()}}};
}

}  // namespace

OnnxGraph read_onnx(std::string_view model) {
  Message message = Message(model).child(kModelGraph);
  OnnxGraph graph;
  for (auto node : message.all(kGraphNode)) graph.nodes.push_back(read_node(Message(node)));
  for (auto bytes : message.all(kGraphInput)) {
    Message input(bytes);
    graph.inputs.emplace_back(input.text(kValueName),
                              read_type(input.child(kValueType).child(kTypeTensor)));
  }
  for (auto output : message.all(kGraphOutput)) {
    graph.outputs.push_back(Message(output).text(kValueName));
  }
  if (graph.outputs.empty()) throw std::invalid_argument("The ONNX model has no outputs.");
  return graph;
}

}  // namespace tensorrt_double
