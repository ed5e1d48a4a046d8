#include "builder.h"

#include <NvOnnxParser.h>

#include <string_view>

#include "tensorport/disposal.h"
#include "type_changes.h"

namespace tensorport::tensorrt {
namespace {

template <typename T>
std::unique_ptr<T> own(void* object, const char* what, const LogCapture& log) {
  require(object != nullptr, log, kCompileFailed, std::string("TensorRT cannot make ") + what);
  return std::unique_ptr<T>(static_cast<T*>(object));
}

std::string textOf(const char* text) { return text == nullptr ? "" : text; }

/// A failed assertion reads "Assertion failed: condition: reason".
std::string reasonOf(const nvonnxparser::IParserError& error) {
  std::string text = textOf(error.desc());
  constexpr std::string_view kAssertion = "Assertion failed: ";
  const size_t colon = text.find(": ", kAssertion.size());
  return text.starts_with(kAssertion) && colon != std::string::npos ? text.substr(colon + 2) : text;
}

Error explain(const nvonnxparser::IParser& parser, const std::string& subject,
              const LogCapture& log) {
  using Code = nvonnxparser::ErrorCode;
  if (parser.getNbErrors() == 0) {
    return {kBadFile, "TensorRT cannot read " + subject + ": " + log.firstError()};
  }
  const nvonnxparser::IParserError& error = *parser.getError(0);
  const std::string reason = reasonOf(error);
  const std::string name = textOf(error.nodeName());
  const std::string op = textOf(error.nodeOperator());
  const std::string node =
      "node " + (name.empty() ? std::to_string(error.node()) : "\"" + name + "\"");
  // The parser takes any operator that it does not know for a plugin.
  if (!op.empty() &&
      (!parser.supportsOperator(op.c_str()) || reason.find("Plugin not found") != reason.npos)) {
    return {kUnsupported, "TensorRT does not support the operator " + op + ", which " + node +
                              " uses. Run the model on another backend, or export it without it."};
  }
  if (error.code() == Code::kMEM_ALLOC_FAILED) {
    return {kOutOfMemory, "TensorRT ran out of memory while reading " + subject + "."};
  }
  const std::string place = op.empty() ? subject : op + " in " + node;
  if (error.code() >= Code::kUNSUPPORTED_GRAPH && error.code() <= Code::kUNSUPPORTED_NODE_SHAPE) {
    return {kUnsupported, "TensorRT does not support " + place + ": " + reason};
  }
  return {op.empty() ? kBadFile : kCompileFailed, "TensorRT refuses " + place + ": " + reason};
}

void parse(nvonnxparser::IParser& parser, const BuildRequest& request, const LogCapture& log) {
  const bool isExternal = !request.model->externalFiles().empty();
  const std::string relocated = isExternal ? request.model->relocated(request.external) : "";
  const std::string_view bytes = isExternal ? relocated : request.model->bytes();
  if (!parser.parse(bytes.data(), bytes.size(), isExternal ? MemoryFile::kNeighbour : nullptr)) {
    throw explain(parser, request.model->subject(), log);
  }
}

/// `subject` is the model's bytes, or the network that the parser made of them.
template <typename Subject>
void checkTypes(const Subject& subject, const BuildRequest& request) {
  if (const auto change = request.allowsTypeChanges ? std::nullopt : findTypeChange(subject)) {
    throw Error(kUnsupported, "in " + request.model->subject() + ", " + *change +
                                  ". Run it on another backend, export it in TensorRT's types, or "
                                  "accept other results with allowTypeChanges: true.");
  }
}

void setTargets([[maybe_unused]] nvinfer1::IBuilderConfig& config,
                const std::vector<int32_t>& capabilities) {
  if (capabilities.empty()) {
    return;
  }
  bool isAccepted = false;
#ifdef TENSORPORT_RTX
  isAccepted = config.setNbComputeCapabilities(static_cast<int32_t>(capabilities.size()));
  for (int32_t index = 0; isAccepted && index < std::ssize(capabilities); ++index) {
    isAccepted = config.setComputeCapability(
        static_cast<nvinfer1::ComputeCapability>(capabilities[index]), index);
  }
#endif
  if (!isAccepted) {
    throw Error(kUnsupported, "this TensorRT does not build for those compute capabilities.");
  }
}

void configure(nvinfer1::IBuilderConfig& config, const BuildRequest& request) {
  if (!request.allowsTf32) {
    config.clearFlag(nvinfer1::BuilderFlag::kTF32);
  }
  if (request.workspaceBytes) {
    config.setMemoryPoolLimit(nvinfer1::MemoryPoolType::kWORKSPACE, *request.workspaceBytes);
  }
  if (request.optimizationLevel) {
    config.setBuilderOptimizationLevel(*request.optimizationLevel);
  }
  setTargets(config, request.computeCapabilities);
}

}  // namespace

std::shared_ptr<HostBuffer> buildPlan(const Library& library, const BuildRequest& request,
                                      BuildMonitor& monitor) {
  monitor.throwIfCancelled();
  checkTypes(request.model->bytes(), request);
  const LogCapture log([&](auto severity, auto message) { monitor.log(severity, message); });
  auto* createBuilder = TENSORPORT_ENTRY(library, createInferBuilder_INTERNAL);
  auto* createParser =
      TENSORPORT_ENTRY(SharedObject(request.parserPath), createNvOnnxParser_INTERNAL);

  const auto builder =
      own<nvinfer1::IBuilder>(createBuilder(&logger(), NV_TENSORRT_VERSION), "a builder", log);
  const auto network =
      own<nvinfer1::INetworkDefinition>(builder->createNetworkV2(0), "a network", log);
  // It owns the weights, so it lives until the plan is built.
  const auto parser = own<nvonnxparser::IParser>(
      createParser(network.get(), &logger(), NV_ONNX_PARSER_VERSION), "a parser", log);
  parse(*parser, request, log);
  checkTypes(*network, request);
  monitor.throwIfCancelled();

  const auto config =
      own<nvinfer1::IBuilderConfig>(builder->createBuilderConfig(), "a configuration", log);
  configure(*config, request);
  for (const ShapeRanges& ranges : request.profiles) {
    addProfile(*builder, *network, *config, ranges);
  }
  config->setProgressMonitor(&monitor);
  return makeDisposedLater<HostBuffer>(own<nvinfer1::IHostMemory>(
      builder->buildSerializedNetwork(*network, *config), "a plan", log));
}

}  // namespace tensorport::tensorrt
