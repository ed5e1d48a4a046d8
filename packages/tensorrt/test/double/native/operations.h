// What the nodes of a plan compute.
#pragma once

#include "plan.h"

namespace tensorrt_double {

struct Value {
  Type type;
  std::vector<char> bytes;
};

using Values = std::map<std::string, Value>;

/// The type of a node's output, or nothing if the double has no such operation on these inputs.
std::optional<Type> result_type(const Node& node, const Types& types);

/// Adds the type of each node's output, or logs the first node that has none.
bool infer_types(const std::vector<Node>& nodes, Types& types);

/// Adds the value of each node's output. The nodes must have passed `infer_types`.
void evaluate(const std::vector<Node>& nodes, Values& values);

}  // namespace tensorrt_double
