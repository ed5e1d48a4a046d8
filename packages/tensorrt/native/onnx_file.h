#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "external_data.h"
#include "tensorport/host_memory.h"

namespace tensorport::tensorrt {

/// Bytes that are laid out as ONNX. They never change, and any thread may read them.
class OnnxModel {
 public:
  explicit OnnxModel(const std::string& path);
  /// `subject` is the model's name in errors.
  OnnxModel(std::shared_ptr<const HostMemory> memory, std::string subject);

  [[nodiscard]] std::string_view bytes() const;
  [[nodiscard]] const std::string& subject() const { return subject_; }

  /// One tensor for each location that the model names. None of them climbs out of its folder.
  [[nodiscard]] const std::vector<StoredTensor>& externalFiles() const { return externalFiles_; }

  /// The same model, with its external tensors in `copy`.
  [[nodiscard]] std::string relocated(const ExternalCopy& copy) const;

 private:
  template <typename Work>
  auto blamingModel(Work work) const;

  std::shared_ptr<const HostMemory> memory_;
  std::string subject_;
  std::vector<StoredTensor> externalFiles_;
};

}  // namespace tensorport::tensorrt
