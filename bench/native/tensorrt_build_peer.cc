// What `tensorrt-build` compares against: TensorRT called directly. Its arguments are a model, then
// the least, best and greatest shape of its inputs, two sizes each. It answers each line of its
// input with the time and the size of one build.

#include <NvInfer.h>
#include <NvOnnxParser.h>

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <string>

namespace {

class SilentLogger final : public nvinfer1::ILogger {
  void log(Severity /*severity*/, const char* /*message*/) noexcept override {}
};

void check(bool succeeded, const char* what) {
  if (!succeeded) {
    std::cerr << what << " failed\n";
    std::exit(1);
  }
}

std::unique_ptr<nvinfer1::IHostMemory> build(const char* model, char** sizes) {
  static SilentLogger logger;
  const std::unique_ptr<nvinfer1::IBuilder> builder(nvinfer1::createInferBuilder(logger));
  check(builder != nullptr, "createInferBuilder");
  const std::unique_ptr<nvinfer1::INetworkDefinition> network(builder->createNetworkV2(0));
  const std::unique_ptr<nvonnxparser::IParser> parser(nvonnxparser::createParser(*network, logger));
  check(parser->parseFromFile(model, 0), "parseFromFile");

  nvinfer1::IOptimizationProfile* profile = builder->createOptimizationProfile();
  for (int input = 0; input < network->getNbInputs(); ++input) {
    for (int bound = 0; bound < 3; ++bound) {
      const nvinfer1::Dims2 shape(std::stol(sizes[2 * bound]), std::stol(sizes[(2 * bound) + 1]));
      profile->setDimensions(network->getInput(input)->getName(),
                             static_cast<nvinfer1::OptProfileSelector>(bound), shape);
    }
  }
  const std::unique_ptr<nvinfer1::IBuilderConfig> config(builder->createBuilderConfig());
  config->addOptimizationProfile(profile);
  return std::unique_ptr<nvinfer1::IHostMemory>(builder->buildSerializedNetwork(*network, *config));
}

}  // namespace

int main(int count, char** arguments) {
  check(count == 8, "reading the arguments");
  for (std::string line; std::getline(std::cin, line);) {
    const auto start = std::chrono::steady_clock::now();
    const auto plan = build(arguments[1], arguments + 2);
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    check(plan != nullptr, "buildSerializedNetwork");
    std::cout << "{\"ms\":" << time.count() << ",\"size\":" << plan->size() << "}\n" << std::flush;
  }
}
