#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>

#include "tensorport/host_memory.h"

namespace tensorport::tensorrt {

HostMemory readOnnxFile(const std::string& path);

/// Throws unless `model` is laid out as ONNX, and all of its external data lies in files under
/// `folder`, which is empty if there is none. `subject` is the model's name in errors.
void checkOnnx(std::span<const std::byte> model, const std::filesystem::path& folder,
               const std::string& subject);

}  // namespace tensorport::tensorrt
