// The ONNX parser.
#include <stdexcept>

#include "network.h"
#include "onnx.h"
#include "operations.h"

namespace tensorrt_double {
namespace {

using Code = nvonnxparser::ErrorCode;

struct ParserError final : IParserError {
  ParserError(Code kind, std::string reason, int index, OnnxNode source)
      : kind(kind), reason(std::move(reason)), index(index), source(std::move(source)) {}

  Code code() const override { return kind; }
  const char* desc() const override { return reason.c_str(); }
  const char* file() const override { return __FILE__; }
  int line() const override { return __LINE__; }
  const char* func() const override { return "parse"; }
  int node() const override { return index; }
  const char* nodeName() const override { return source.name.c_str(); }
  const char* nodeOperator() const override { return source.node.operation.c_str(); }
  const char* const* localFunctionStack() const override { return nullptr; }
  int32_t localFunctionStackSize() const override { return 0; }

  Code kind;
  std::string reason;
  int index;
  OnnxNode source;
};

class Parser final : public ParserStubs {
 public:
  explicit Parser(Network& network) : network_(network) {}

  bool parse(const void* model, size_t size, const char*) noexcept override {
    count("parse");
    try {
      return import(read_onnx({static_cast<const char*>(model), size}));
    } catch (const std::invalid_argument& error) {
      return refuse(Code::kMODEL_DESERIALIZE_FAILED, error.what());
    }
  }

  bool supportsOperator(const char* name) const noexcept override {
    return std::set<std::string_view>{"Add", "Sub", "Identity", "NonZero"}.contains(name);
  }

  int getNbErrors() const noexcept override { return static_cast<int>(errors_.size()); }

  const IParserError* getError(int index) const noexcept override {
    return index >= 0 && index < getNbErrors() ? &errors_[index] : nullptr;
  }

 private:
  bool import(const OnnxGraph& graph) {
    Plan& plan = network_.plan;
    for (const auto& [name, type] : graph.inputs) {
      network_.inputs.emplace_back(name, type);
      plan.inputs.push_back(name);
      plan.types[name] = type;
    }
    for (const OnnxNode& node : graph.nodes) {
      if (!import(node)) return false;
    }
    for (const std::string& name : graph.outputs) {
      if (!plan.types.contains(name) || plan.is_input(name)) {
        return refuse(Code::kINVALID_GRAPH, "No node gives the output " + name + ".");
      }
    }
    plan.outputs = graph.outputs;
    network_.parser = lifetime_.state;
    return true;
  }

  bool import(const OnnxNode& source) {
    Plan& plan = network_.plan;
    auto index = static_cast<int>(plan.nodes.size());
    if (!supportsOperator(source.node.operation.c_str())) {
      return refuse(Code::kINVALID_NODE, "Plugin not found", index, source);
    }
    std::optional<Type> type = result_type(source.node, plan.types);
    if (!type) return refuse(Code::kINVALID_NODE, "Incompatible inputs", index, source);
    plan.types[source.node.output] = *type;
    plan.nodes.push_back(source.node);
    return true;
  }

  bool refuse(Code code, const std::string& reason, int index = -1, const OnnxNode& source = {}) {
    errors_.emplace_back(code, reason, index, source);
    return fail(reason);
  }

  Lifetime lifetime_{"a parser"};
  Network& network_;
  std::deque<ParserError> errors_;
};

}  // namespace
}  // namespace tensorrt_double

EXPORTED void* createNvOnnxParser_INTERNAL(void* network, void* logger, int version) noexcept {
  using namespace tensorrt_double;
  if (!expect_version("createParser", version, NV_ONNX_PARSER_VERSION)) return nullptr;
  register_logger(logger);
  auto* definition = static_cast<INetworkDefinition*>(network);
  return static_cast<IParser*>(new (std::nothrow) Parser(static_cast<Network&>(*definition)));
}
