#include "build_profile.h"

#include <algorithm>
#include <span>

#include "logger.h"
#include "tensorport/error.h"

namespace tensorport::tensorrt {
namespace {

using Sizes = std::span<const int64_t>;

std::string format(Sizes sizes) {
  std::string text;
  for (const int64_t size : sizes) {
    text += (text.empty() ? "" : ", ") + (size < 0 ? "?" : std::to_string(size));
  }
  return "[" + text + "]";
}

std::string describe(const nvinfer1::ITensor& input) {
  return std::string("input \"") + input.getName() + "\"";
}

std::vector<int64_t> shapeOf(const nvinfer1::ITensor& input) {
  const nvinfer1::Dims dims = input.getDimensions();
  return {dims.d, dims.d + std::max(dims.nbDims, 0)};
}

bool isDynamic(const nvinfer1::ITensor& input) {
  return std::ranges::any_of(shapeOf(input), [](int64_t size) { return size < 0; });
}

bool setShape(nvinfer1::IOptimizationProfile& profile, const nvinfer1::ITensor& input,
              nvinfer1::OptProfileSelector selector, Sizes sizes) {
  const std::vector<int64_t> declared = shapeOf(input);
  const auto fits = [](int64_t wanted, int64_t size) { return wanted < 0 || wanted == size; };
  if (!std::ranges::equal(declared, sizes, fits)) {
    throw Error(kInvalidArgument, describe(input) + " has the shape " + format(declared) +
                                      ", but its range has " + format(sizes) + ".");
  }
  nvinfer1::Dims dims{.nbDims = static_cast<int32_t>(sizes.size())};
  std::ranges::copy(sizes, dims.d);
  return profile.setDimensions(input.getName(), selector, dims);
}

bool setValues(nvinfer1::IOptimizationProfile& profile, const nvinfer1::ITensor& input,
               nvinfer1::OptProfileSelector selector, Sizes values) {
  int64_t count = 1;
  for (const int64_t size : shapeOf(input)) {
    count *= size;
  }
  if (count != std::ssize(values)) {
    throw Error(kInvalidArgument, describe(input) + " holds a shape, so its range gives its " +
                                      std::to_string(count) + " values, but it has " +
                                      format(values) + ".");
  }
  return profile.setShapeValuesV2(input.getName(), selector, values.data(),
                                  static_cast<int32_t>(count));
}

void setRange(nvinfer1::IOptimizationProfile& profile, const nvinfer1::ITensor& input,
              const ShapeRange& range) {
  const LogCapture log;
  const auto set = input.isShapeTensor() ? setValues : setShape;
  for (size_t index = 0; index < range.size(); ++index) {
    if (!set(profile, input, static_cast<nvinfer1::OptProfileSelector>(index), range[index])) {
      throw Error(kInvalidArgument,
                  "TensorRT refuses the range of " + describe(input) + ": " + log.firstError());
    }
  }
}

void checkNames(const nvinfer1::INetworkDefinition& network, ShapeRanges unknown) {
  std::string names;
  for (int32_t index = 0; index < network.getNbInputs(); ++index) {
    const char* name = network.getInput(index)->getName();
    unknown.erase(name);
    names += std::string(index == 0 ? "\"" : ", \"") + name + "\"";
  }
  if (!unknown.empty()) {
    throw Error(kInvalidArgument, "shapes names \"" + unknown.begin()->first +
                                      "\", but the model's inputs are " + names + ".");
  }
}

}  // namespace

void addProfile(nvinfer1::IBuilder& builder, const nvinfer1::INetworkDefinition& network,
                nvinfer1::IBuilderConfig& config, const ShapeRanges& ranges) {
  checkNames(network, ranges);
  // The builder owns it.
  nvinfer1::IOptimizationProfile* profile = builder.createOptimizationProfile();
  if (profile == nullptr) {
    throw Error(kOutOfMemory, "TensorRT cannot make a profile.");
  }
  for (int32_t index = 0; index < network.getNbInputs(); ++index) {
    const nvinfer1::ITensor& input = *network.getInput(index);
    if (const auto range = ranges.find(input.getName()); range != ranges.end()) {
      setRange(*profile, input, range->second);
    } else if (input.isShapeTensor() || isDynamic(input)) {
      const std::string trait = input.isShapeTensor()
                                    ? " holds a shape"
                                    : " has the dynamic shape " + format(shapeOf(input));
      throw Error(kInvalidArgument, describe(input) + trait +
                                        ", but has no range. Give its min, opt and max in shapes.");
    }
  }
  if (config.addOptimizationProfile(profile) < 0) {
    throw Error(kInvalidArgument, "TensorRT refuses a profile of shapes.");
  }
}

}  // namespace tensorport::tensorrt
