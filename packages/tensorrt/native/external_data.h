#pragma once

// TensorRT's parser opens and maps whatever a model names. So it never sees those names: it gets a
// model whose tensors all lie in one private copy of the files, which nobody else can change.

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tensorport::tensorrt {

/// A file of zeros that exists only in this process's memory. Any thread may use it or destroy it.
class MemoryFile {
 public:
  /// The parser looks for external data beside this name, and never opens it.
  static constexpr const char* kNeighbour = "/proc/self/fd/model.onnx";

  explicit MemoryFile(uint64_t byteLength);
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  /// Its name in the folder of `kNeighbour`.
  [[nodiscard]] std::string name() const { return std::to_string(descriptor_); }
  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + name(); }

 private:
  int descriptor_;
};

/// A model's external files, one after another.
struct ExternalCopy {
  struct Extent {
    uint64_t offset;
    uint64_t length;
  };

  std::shared_ptr<MemoryFile> file;
  /// By location.
  std::map<std::string, Extent, std::less<>> extents;
};

/// Where a tensor's bytes are. Its views are of the model.
struct StoredTensor {
  std::string_view name;
  std::string_view location;
  uint64_t offset;
  /// 0 stands for the rest of the file.
  uint64_t length;
};

/// The first tensor in each file. Throws `Malformed` if any tensor's place is not well formed.
std::vector<StoredTensor> listExternalFiles(std::string_view model);

/// Rewrites a model that `listExternalFiles` took. Throws `Malformed` if `copy` lacks a tensor.
std::string relocate(std::string_view model, const ExternalCopy& copy);

}  // namespace tensorport::tensorrt
