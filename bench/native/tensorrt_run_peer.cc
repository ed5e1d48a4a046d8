// What `tensorrt-run` compares against: TensorRT called directly. Its argument is a folder with a
// file named `plan`, and one named for each input with its bytes at the plan's best shape. The plan
// has one float32 output. It answers "time" with the median milliseconds of a run, and "output"
// with the values.

#include <NvInferRuntime.h>

#include <bit>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iostream>
#include <iterator>
#include <numeric>
#include <string>
#include <vector>

#include "driver_calls.h"

namespace {

class SilentLogger final : public nvinfer1::ILogger {
  void log(Severity /*severity*/, const char* /*message*/) noexcept override {}
};

void require(bool succeeded, const char* what) { check(succeeded ? 0 : 1, what); }

std::string readFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

CUdeviceptr bindNew(nvinfer1::IExecutionContext& context, const char* name, size_t bytes) {
  CUdeviceptr memory = 0;
  CALL(cuMemAlloc, &memory, bytes);
  require(context.setTensorAddress(name, std::bit_cast<void*>(memory)), "setTensorAddress");
  return memory;
}

/// Returns the name of the output.
const char* bindInputs(const nvinfer1::ICudaEngine& engine, nvinfer1::IExecutionContext& context,
                       const std::string& folder, CUstream stream) {
  const char* output = nullptr;
  for (int index = 0; index < engine.getNbIOTensors(); ++index) {
    const char* name = engine.getIOTensorName(index);
    if (engine.getTensorIOMode(name) == nvinfer1::TensorIOMode::kOUTPUT) {
      output = name;
      continue;
    }
    const auto shape = engine.getProfileShape(name, 0, nvinfer1::OptProfileSelector::kOPT);
    require(context.setInputShape(name, shape), "setInputShape");
    const std::string bytes = readFile(folder + "/" + name);
    const CUdeviceptr memory = bindNew(context, name, bytes.size());
    CALL(cuMemcpyHtoDAsync, memory, bytes.data(), bytes.size(), stream);
    CALL(cuStreamSynchronize, stream);
  }
  return output;
}

void print(const std::vector<float>& values) {
  std::cout.precision(9);
  for (size_t index = 0; index < values.size(); ++index) {
    std::cout << (index == 0 ? '[' : ',') << values[index];
  }
  std::cout << ']';
}

}  // namespace

int main(int /*count*/, char** arguments) {
  const std::string folder = arguments[1];
  CUcontext primary = nullptr;
  CUstream stream = nullptr;
  CALL(cuInit, 0);
  CALL(cuDevicePrimaryCtxRetain, &primary, 0);
  CALL(cuCtxSetCurrent, primary);
  CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);

  SilentLogger logger;
  const std::string plan = readFile(folder + "/plan");
  auto* engine =
      nvinfer1::createInferRuntime(logger)->deserializeCudaEngine(plan.data(), plan.size());
  require(engine != nullptr, "deserializeCudaEngine");
  auto* context = engine->createExecutionContext(engine->createRuntimeConfig());
  require(context != nullptr, "createExecutionContext");
  const char* name = bindInputs(*engine, *context, folder, stream);
  const nvinfer1::Dims shape = context->getTensorShape(name);
  std::vector<float> values(
      std::accumulate(shape.d, shape.d + shape.nbDims, int64_t{1}, std::multiplies<>()));
  const CUdeviceptr output = bindNew(*context, name, values.size() * sizeof(float));

  const auto run = [&] {
    require(context->enqueueV3(stream), "enqueueV3");
    CALL(cuStreamSynchronize, stream);
  };
  for (std::string line; std::getline(std::cin, line);) {
    if (line == "\"time\"") {
      std::cout << medianMilliseconds(run);
    } else {
      run();
      CALL(cuMemcpyDtoHAsync, values.data(), output, values.size() * sizeof(float), stream);
      CALL(cuStreamSynchronize, stream);
      print(values);
    }
    std::cout << '\n' << std::flush;
  }
  // The driver frees what is left.
  std::_Exit(0);
}
