#pragma once

// Where TensorRT has no type or no layer for what a model says, its parser takes another type, and
// at most logs that. Each of these describes the first such place, as in `"x" is float64, …`.

#include <NvInfer.h>

#include <optional>
#include <string>
#include <string_view>

namespace tensorport::tensorrt {

/// Looks through all of a model's graphs and functions. The model must be well formed.
std::optional<std::string> findTypeChange(std::string_view model);

/// Looks for integers that the parser's own layers take through float32 and back.
std::optional<std::string> findTypeChange(const nvinfer1::INetworkDefinition& network);

}  // namespace tensorport::tensorrt
