// Uses the double as a plain C++ caller does. The arguments are a scenario and a plan or a model.
#include <NvOnnxParser.h>
#include <cuda.h>

#include <cstdio>
#include <fstream>
#include <functional>
#include <iostream>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include "cuda_double.h"

using namespace nvinfer1;

namespace {

struct Logger : ILogger {
  void log(Severity, const char* message) noexcept override { std::puts(message); }
} logger;

std::string file;

void* upload(const std::vector<float>& values) {
  CUdeviceptr address = 0;
  cuMemAlloc(&address, 1024);
  cuMemcpyHtoDAsync(address, values.data(), values.size() * sizeof(float), nullptr);
  cuCtxSynchronize();
  return reinterpret_cast<void*>(address);
}

template <typename T>
void print(void* address, size_t count) {
  std::vector<T> values(count);
  cuCtxSynchronize();
  cuMemcpyDtoHAsync(values.data(), reinterpret_cast<CUdeviceptr>(address), count * sizeof(T), 0);
  for (T value : values) std::cout << value << ' ';
}

CUstream make_stream() {
  CUstream stream = nullptr;
  cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
  return stream;
}

void use_device(CUdevice device) {
  CUcontext context = nullptr;
  cuDevicePrimaryCtxRetain(&context, device);
  cuCtxSetCurrent(context);
}

struct Allocator : IOutputAllocator {
  void* reallocateOutputAsync(const char*, void*, uint64_t size, uint64_t alignment,
                              cudaStream_t) override {
    CUdeviceptr address = 0;
    cuMemAlloc(&address, size + alignment);
    memory = reinterpret_cast<void*>((address + alignment - 1) / alignment * alignment);
    return memory;
  }
  void notifyShape(const char*, const Dims& dims) noexcept override { shape = dims; }

  void* memory = nullptr;
  Dims shape{};
};

/// A context that is ready to run on a = [5, 0, 7] and b = [1, 2, 3].
struct Ready {
  explicit Ready(ICudaEngine& engine) : context(engine.createExecutionContext()) {
    for (const auto& [name, address] : tensors) context->setTensorAddress(name.c_str(), address);
    for (const char* name : {"a", "b"}) context->setInputShape(name, Dims{1, {3}});
  }

  bool run() const { return context->enqueueV3(stream); }

  IExecutionContext* context;
  CUstream stream = make_stream();
  std::map<std::string, void*> tensors = {{"a", upload({5, 0, 7})},
                                          {"b", upload({1, 2, 3})},
                                          {"output0", upload({0})},
                                          {"output1", upload({0})}};
};

/// Replaces the model in `file` with its plan.
bool build() {
  IBuilder* builder = createInferBuilder(logger);
  INetworkDefinition* network = builder->createNetworkV2(0);
  if (!nvonnxparser::createParser(*network, logger)->parse(file.data(), file.size())) return false;
  IOptimizationProfile* profile = builder->createOptimizationProfile();
  for (int index = 0; index < network->getNbInputs(); ++index) {
    const char* name = network->getInput(index)->getName();
    profile->setDimensions(name, OptProfileSelector::kMIN, Dims{1, {1}});
    profile->setDimensions(name, OptProfileSelector::kOPT, Dims{1, {2}});
    profile->setDimensions(name, OptProfileSelector::kMAX, Dims{1, {4}});
  }
  IBuilderConfig* config = builder->createBuilderConfig();
  config->addOptimizationProfile(profile);
  IHostMemory* plan = builder->buildSerializedNetwork(*network, *config);
  file.assign(static_cast<char*>(plan->data()), plan->size());
  return true;
}

IRuntime* runtime;
ICudaEngine* engine;

void print_both_outputs(Ready& ready) {
  if (!ready.run()) return;
  for (const char* name : {"output0", "output1"}) print<float>(ready.tensors[name], 3);
  delete ready.context;
  delete engine;
  delete runtime;
}

void print_allocated_output(Ready& ready) {
  Allocator allocator;
  ready.context->setOutputAllocator("output0", &allocator);
  ready.run();
  print<int64_t>(allocator.memory, allocator.shape.d[0] * allocator.shape.d[1]);
}

void run_beside(Ready& ready, int profile) {
  Ready other(*engine);
  other.context->setOptimizationProfileAsync(profile, other.stream);
  for (const char* name : {"a", "b"}) other.context->setInputShape(name, Dims{1, {3}});
  cudaDoubleHold(1);
  std::cout << ready.run() << other.run();
}

const std::map<std::string, std::function<void(Ready&)>> kScenarios = {
    {"a run", print_both_outputs},
    {"an allocator", print_allocated_output},
    {"two profiles", [](Ready& ready) { run_beside(ready, 1); }},
    {"a shared profile", [](Ready& ready) { run_beside(ready, 0); }},
    {"a runtime that goes first", [](Ready&) { delete runtime; }},
    {"an engine that goes first", [](Ready&) { delete engine; }},
    {"a method that it lacks", [](Ready&) { engine->getNbLayers(); }},
    {"a misaligned address",
     [](Ready& ready) {
       ready.context->setTensorAddress("a", static_cast<char*>(ready.tensors["a"]) + 128);
     }},
    {"a missing address",
     [](Ready& ready) {
       ready.context->setTensorAddress("output1", nullptr);
       ready.run();
     }},
    {"a run after a refused shape",
     [](Ready& ready) {
       ready.context->setInputShape("a", Dims{1, {5}});
       ready.run();
     }},
    {"another device",
     [](Ready& ready) {
       use_device(1);
       ready.run();
     }},
    {"a second stream",
     [](Ready& ready) {
       cudaDoubleHold(1);
       ready.run();
       ready.context->enqueueV3(make_stream());
     }},
    {"a context that goes under its work",
     [](Ready& ready) {
       cudaDoubleHold(1);
       ready.run();
       delete ready.context;
     }},
#ifdef TRT_MAJOR_RTX
    {"a cache that goes first",
     [](Ready&) {
       IRuntimeConfig* config = engine->createRuntimeConfig();
       IRuntimeCache* cache = config->createRuntimeCache();
       config->setRuntimeCache(*cache);
       engine->createExecutionContext(config);
       delete cache;
     }},
#endif
};

}  // namespace

int main(int, char** arguments) {
  std::ifstream stream(arguments[2], std::ios::binary);
  file.assign(std::istreambuf_iterator<char>(stream), {});
  if (std::string(arguments[2]).ends_with(".onnx") && !build()) return 0;
  cuInit(0);
  use_device(0);
  runtime = createInferRuntime(logger);
  engine = runtime->deserializeCudaEngine(file.data(), file.size());
  if (!engine) return 0;
  Ready ready(*engine);
  kScenarios.at(arguments[1])(ready);
}
