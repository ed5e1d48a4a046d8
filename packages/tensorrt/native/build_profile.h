#pragma once

#include <NvInfer.h>

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace tensorport::tensorrt {

/// The least, the best and the greatest shape, in the order of `OptProfileSelector`.
using ShapeRange = std::array<std::vector<int64_t>, 3>;
/// By input name.
using ShapeRanges = std::map<std::string, ShapeRange>;

/// Adds a profile to `config`. Throws, naming the input, unless `ranges` suit the network.
void addProfile(nvinfer1::IBuilder& builder, const nvinfer1::INetworkDefinition& network,
                nvinfer1::IBuilderConfig& config, const ShapeRanges& ranges);

}  // namespace tensorport::tensorrt
