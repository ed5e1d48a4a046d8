// A network, which a parser fills and a builder turns into a plan.
#pragma once

#include <deque>

#include "plan.h"

namespace tensorrt_double {

struct NetworkInput final : Object<ITensor, TensorStubs> {
  NetworkInput(std::string name, Type type) : name(std::move(name)), type(std::move(type)) {}

  const char* getName() const noexcept override { return name.c_str(); }
  Dims getDimensions() const noexcept override { return to_dims(type.shape); }
  DataType getType() const noexcept override { return type.dtype; }
  bool isShapeTensor() const noexcept override { return false; }

  std::string name;
  Type type;
};

struct Network final : Object<INetworkDefinition, NetworkDefinitionStubs> {
  int32_t getNbInputs() const noexcept override { return static_cast<int32_t>(inputs.size()); }

  ITensor* getInput(int32_t index) const noexcept override {
    return index >= 0 && index < getNbInputs() ? &inputs[index] : nullptr;
  }

  /// The double's plans are made of nodes, and have no layers.
  int32_t getNbLayers() const noexcept override { return 0; }

  Lifetime lifetime{"a network"};
  mutable std::deque<NetworkInput> inputs;
  /// It has no profiles.
  Plan plan;
  /// That of the parser, which owns the weights. It is null until a model is parsed.
  std::shared_ptr<Lifetime::State> parser;
};

}  // namespace tensorrt_double
