// Reads as much of an ONNX model as a plan of the double can hold.
#pragma once

#include "plan.h"

namespace tensorrt_double {

struct OnnxNode {
  std::string name;
  Node node;
};

struct OnnxGraph {
  std::vector<OnnxNode> nodes;
  std::vector<std::pair<std::string, Type>> inputs;
  std::vector<std::string> outputs;
};

/// Throws std::invalid_argument if the bytes are no model, or if an input's type is not TensorRT's.
OnnxGraph read_onnx(std::string_view model);

}  // namespace tensorrt_double
