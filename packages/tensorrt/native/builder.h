#pragma once

#include <NvInfer.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "build_monitor.h"
#include "build_profile.h"
#include "library.h"
#include "onnx_file.h"

namespace tensorport::tensorrt {

/// Owns TensorRT's host memory, which outlives its builder. Any thread may read it or destroy it.
class HostBuffer {
 public:
  explicit HostBuffer(std::unique_ptr<nvinfer1::IHostMemory> memory)
      : memory_(std::move(memory)),
        bytes_(static_cast<std::byte*>(memory_->data()), memory_->size()) {}

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::unique_ptr<nvinfer1::IHostMemory> memory_;
  std::span<std::byte> bytes_;
};

struct BuildRequest {
  std::string parserPath;
  std::shared_ptr<OnnxModel> model;
  /// Has no file if the model has no external data.
  ExternalCopy external;
  std::vector<ShapeRanges> profiles;
  std::optional<size_t> workspaceBytes;
  std::optional<int32_t> optimizationLevel;
  /// Such as 89.
  std::vector<int32_t> computeCapabilities;
  bool allowsTf32;
  bool allowsTypeChanges;
};

/// Takes seconds or minutes, unless the monitor is cancelled.
std::shared_ptr<HostBuffer> buildPlan(const Library& library, const BuildRequest& request,
                                      BuildMonitor& monitor);

}  // namespace tensorport::tensorrt
