#include "onnx_file.h"

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "onnx_fields.h"
#include "tensorport/error.h"

namespace tensorport::tensorrt {
namespace {

void checkSize(uintmax_t size, const std::string& subject) {
  // Protobuf's own limit.
  if (size > INT32_MAX) {
    throw Error(kLimitExceeded, subject + " has " + std::to_string(size) +
                                    " bytes, and ONNX allows 2 GiB. Save it with external data.");
  }
}

std::shared_ptr<HostMemory> readOnnxFile(const std::string& path) {
  std::error_code failure;
  const uintmax_t size = std::filesystem::file_size(path, failure);
  if (failure) {
    const bool isAbsent = failure == std::errc::no_such_file_or_directory;
    throw Error(isAbsent ? kNotFound : kBadFile,
                path + " cannot be read: " + failure.message() + ".");
  }
  checkSize(size, path);
  auto model = std::make_shared<HostMemory>(size);
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw Error(kBadFile,
                path + " cannot be read: " + std::generic_category().message(errno) + ".");
  }
  if (!file.read(reinterpret_cast<char*>(model->bytes().data()),
                 static_cast<std::streamsize>(size))) {
    throw Error(kBadFile, path + " cannot be read to its end. Build again once it is complete.");
  }
  return model;
}

void checkLayout(std::string_view model) {
  bool hasGraph = false;
  auto visit = [&](const Message& message) { hasGraph |= message.kind == Kind::kGraph; };
  forEachMessage({Kind::kModel, model}, visit);
  if (!hasGraph) {
    throw Malformed("it has no graph");
  }
}

}  // namespace

template <typename Work>
auto OnnxModel::blamingModel(Work work) const {
  try {
    return work();
  } catch (const Malformed& reason) {
    throw Error(kBadFile, subject_ + " is not a valid ONNX model: " + reason.what() + ".");
  }
}

OnnxModel::OnnxModel(const std::string& path) : OnnxModel(readOnnxFile(path), path) {}

OnnxModel::OnnxModel(std::shared_ptr<const HostMemory> memory, std::string subject)
    : memory_(std::move(memory)), subject_(std::move(subject)) {
  checkSize(bytes().size(), subject_);
  if (bytes().starts_with("version https://git-lfs")) {
    throw Error(kBadFile, subject_ + " is a Git LFS pointer, not the model. Run `git lfs pull`.");
  }
  externalFiles_ = blamingModel([this] {
    checkLayout(bytes());
    return listExternalFiles(bytes());
  });
}

std::string_view OnnxModel::bytes() const {
  return {reinterpret_cast<const char*>(memory_->bytes().data()), memory_->bytes().size()};
}

std::string OnnxModel::relocated(const ExternalCopy& copy) const {
  std::string model = blamingModel([&] { return relocate(bytes(), copy); });
  checkSize(model.size(), subject_);
  return model;
}

}  // namespace tensorport::tensorrt
