#include "type_changes.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "onnx_fields.h"

namespace tensorport::tensorrt {
namespace {

using Name = std::string_view;
using Change = std::optional<std::string>;

// Values of TensorProto.DataType.
constexpr int32_t kUint8 = 2;
constexpr int32_t kFloat64 = 11;

// The numbers of fields in onnx.proto.
constexpr uint32_t kGraphOutput = 12;
constexpr uint32_t kFunctionOutput = 5;
constexpr uint32_t kNodeInput = 1;
constexpr uint32_t kNodeOutput = 2;
constexpr uint32_t kNodeName = 3;
constexpr uint32_t kNodeOperator = 4;
constexpr uint32_t kNodeAttribute = 5;
constexpr uint32_t kAttributeName = 1;
constexpr uint32_t kAttributeInteger = 3;
constexpr uint32_t kAttributeReference = 21;
constexpr uint32_t kValueName = 1;
constexpr uint32_t kTensorDataType = 2;
constexpr uint32_t kTypeElement = 1;

bool isAmong(Name name, std::initializer_list<Name> names) {
  return std::ranges::find(names, name) != names.end();
}

std::vector<Name> textsAt(std::string_view message, uint32_t number) {
  std::vector<Name> texts;
  forEachField(message, [&](const Field& field) {
    if (field.number == number && field.bytes) {
      texts.push_back(*field.bytes);
    }
  });
  return texts;
}

std::string describeNode(std::string_view node) {
  const Name name = textAt(node, kNodeName);
  return std::string(textAt(node, kNodeOperator)) +
         (name.empty() ? " with the output " + inQuotes(textAt(node, kNodeOutput))
                       : " in node " + inQuotes(name));
}

/// Names the innermost thing around a message that has a name.
std::string describe(const Message& message) {
  const bool isInAttribute = message.parent != nullptr && message.parent->kind == Kind::kAttribute;
  if (message.kind == Kind::kTensor && !isInAttribute) {
    return "the tensor " + inQuotes(textAt(message.bytes, kTensorName));
  }
  if (message.kind == Kind::kValue) {
    return "the value " + inQuotes(textAt(message.bytes, kValueName));
  }
  if (message.kind == Kind::kAttribute) {
    const bool isDefault = message.parent->kind == Kind::kFunction;
    return "the attribute " + inQuotes(textAt(message.bytes, kAttributeName)) + " of " +
           (isDefault ? "a function" : describeNode(message.parent->bytes));
  }
  return message.parent == nullptr ? "the model" : describe(*message.parent);
}

/// The element type of a tensor or of a declared value, and otherwise 0.
int32_t typeOf(const Message& message) {
  if (message.kind == Kind::kTensor) {
    return integerAt(message.bytes, kTensorDataType);
  }
  return message.kind == Kind::kTensorType ? integerAt(message.bytes, kTypeElement) : 0;
}

/// `start`, and all that `next` leads to from there.
std::set<Name> reachable(std::vector<Name> start, const std::multimap<Name, Name>& next) {
  std::set<Name> found;
  while (!start.empty()) {
    const Name name = start.back();
    start.pop_back();
    if (!found.insert(name).second) {
      continue;
    }
    for (auto [edge, end] = next.equal_range(name); edge != end; ++edge) {
      start.push_back(edge->second);
    }
  }
  return found;
}

/// The attributes that name a type, and those of functions that stand for one of them.
std::set<Name> typeAttributesOf(const Message& model) {
  std::multimap<Name, Name> references;
  auto visit = [&](const Message& message) {
    if (message.kind != Kind::kAttribute) {
      return;
    }
    if (const Name outer = textAt(message.bytes, kAttributeReference); !outer.empty()) {
      references.emplace(textAt(message.bytes, kAttributeName), outer);
    }
  };
  forEachMessage(model, visit);
  return reachable({"to", "dtype", "output_dtype", "output_datatype", "stash_type", "precision",
                    "softmax_precision"},
                   references);
}

Change findFloat64(const Message& model) {
  const std::set<Name> typeAttributes = typeAttributesOf(model);
  Change change;
  auto visit = [&](const Message& message) {
    const bool namesType = message.kind == Kind::kAttribute &&
                           typeAttributes.contains(textAt(message.bytes, kAttributeName));
    const int32_t type = namesType ? integerAt(message.bytes, kAttributeInteger) : typeOf(message);
    if (type == kFloat64 && !change) {
      change = describe(message) + " is float64, which TensorRT would turn into float32";
    }
  };
  forEachMessage(model, visit);
  return change;
}

/// The values that are uint8 constants, or only move one's elements. The parser makes them int32.
std::set<Name> uint8ConstantsOf(const Message& model) {
  std::vector<Name> constants;
  std::multimap<Name, Name> moves;
  auto visit = [&](const Message& message) {
    if (message.kind == Kind::kNode &&
        isAmong(textAt(message.bytes, kNodeOperator),
                {"Identity", "Gather", "GatherElements", "GatherND", "Reshape", "Flatten",
                 "Squeeze", "Unsqueeze", "Transpose", "Slice", "Expand", "Tile", "Concat"})) {
      for (const Name input : textsAt(message.bytes, kNodeInput)) {
        moves.emplace(input, textAt(message.bytes, kNodeOutput));
      }
    }
    if (message.kind == Kind::kTensor && typeOf(message) == kUint8) {
      const Message& owner = *message.parent;
      const bool isInNode = owner.kind == Kind::kAttribute && owner.parent->kind == Kind::kNode;
      constants.push_back(isInNode ? textAt(owner.parent->bytes, kNodeOutput)
                                   : textAt(message.bytes, kTensorName));
    }
  };
  forEachMessage(model, visit);
  std::set<Name> found = reachable(std::move(constants), moves);
  // It stands for an absent input.
  found.erase("");
  return found;
}

/// With no zero point and no type, ONNX quantizes to uint8.
bool quantizesToUint8(std::string_view node, const std::set<Name>& uint8Constants) {
  if (textAt(node, kNodeOperator) != "QuantizeLinear") {
    return false;
  }
  const std::vector<Name> inputs = textsAt(node, kNodeInput);
  if (inputs.size() > 2 && !inputs[2].empty()) {
    return uint8Constants.contains(inputs[2]);
  }
  return std::ranges::none_of(textsAt(node, kNodeAttribute), [](std::string_view attribute) {
    return textAt(attribute, kAttributeName) == "output_dtype" &&
           (integerAt(attribute, kAttributeInteger) != 0 ||
            !textAt(attribute, kAttributeReference).empty());
  });
}

/// The names that a message uses in a way that tells uint8 from int32, or that lead out of sight.
std::vector<Name> typedUsesOf(const Message& message, const std::set<Name>& uint8Constants) {
  if (message.kind == Kind::kFunction) {
    return textsAt(message.bytes, kFunctionOutput);
  }
  if (message.kind == Kind::kValue && message.parent->kind == Kind::kGraph &&
      message.field == kGraphOutput) {
    return {textAt(message.bytes, kValueName)};
  }
  if (message.kind != Kind::kNode || uint8Constants.contains(textAt(message.bytes, kNodeOutput))) {
    return {};
  }
  const Name op = textAt(message.bytes, kNodeOperator);
  if (isAmong(op, {"Cast", "Shape", "Size", "DequantizeLinear", "MatMulNBits"})) {
    return {};
  }
  std::vector<Name> inputs = textsAt(message.bytes, kNodeInput);
  if (op == "CastLike" && !inputs.empty()) {
    inputs.erase(inputs.begin());
  }
  return inputs;
}

Change findUint8(const Message& model) {
  const std::set<Name> constants = uint8ConstantsOf(model);
  Change change;
  auto visit = [&](const Message& message) {
    if (!change && message.kind == Kind::kNode && quantizesToUint8(message.bytes, constants)) {
      change = describeNode(message.bytes) + " gives uint8, which TensorRT would turn into int8";
    }
    for (const Name name : typedUsesOf(message, constants)) {
      if (!change && constants.contains(name)) {
        change =
            "the constant " + inQuotes(name) +
            " is uint8 and is used before any Cast, so TensorRT would compute with it in int32";
      }
    }
  };
  forEachMessage(model, visit);
  return change;
}

bool isWideInteger(const nvinfer1::ITensor& tensor) {
  return tensor.getType() == nvinfer1::DataType::kINT32 ||
         tensor.getType() == nvinfer1::DataType::kINT64;
}

}  // namespace

Change findTypeChange(std::string_view model) {
  const Message root{Kind::kModel, model};
  const Change change = findFloat64(root);
  return change ? change : findUint8(root);
}

Change findTypeChange(const nvinfer1::INetworkDefinition& network) {
  using nvinfer1::LayerType;
  // Each float that stands for integers, with the tensor that they came from.
  std::map<const nvinfer1::ITensor*, const nvinfer1::ITensor*> origins;
  for (int32_t index = 0; index < network.getNbLayers(); ++index) {
    const nvinfer1::ILayer& layer = *network.getLayer(index);
    const LayerType type = layer.getType();
    const bool isOwnCast =
        type == LayerType::kCAST && Name(layer.getName()).starts_with("ONNXTRT_castHelper");
    if (!isOwnCast && type != LayerType::kELEMENTWISE && type != LayerType::kSELECT &&
        type != LayerType::kSHUFFLE) {
      continue;
    }
    const nvinfer1::ITensor* output = layer.getOutput(0);
    for (int32_t position = 0; position < layer.getNbInputs(); ++position) {
      const nvinfer1::ITensor* input = layer.getInput(position);
      const auto origin = origins.find(input);
      if (origin != origins.end() && isOwnCast && isWideInteger(*output)) {
        return "the integers " + inQuotes(origin->second->getName()) +
               " go into an operator that TensorRT would compute in float32";
      }
      if (origin != origins.end()) {
        origins.emplace(output, origin->second);
      } else if (isOwnCast && isWideInteger(*input) &&
                 output->getType() == nvinfer1::DataType::kFLOAT) {
        origins.emplace(output, input);
      }
    }
  }
  return std::nullopt;
}

}  // namespace tensorport::tensorrt
