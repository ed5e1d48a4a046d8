// TensorRT's parser opens and maps whatever a model names, so the names are checked before it runs.

#include "onnx_file.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <fstream>
#include <map>
#include <string_view>
#include <system_error>
#include <utility>

#include "tensorport/error.h"

namespace tensorport::tensorrt {
namespace {

namespace fs = std::filesystem;

constexpr ErrorCode kLimitExceeded{"LIMIT_EXCEEDED"};
/// Protobuf's own limits.
constexpr uintmax_t kMaxModelBytes = INT32_MAX;
constexpr int kMaxDepth = 100;

enum class Kind { kModel, kFunction, kGraph, kNode, kAttribute, kSparse, kTensor };

struct Edge {
  Kind parent;
  uint64_t field;
  Kind child;
};

/// Each field of onnx.proto that can lead to a tensor.
constexpr auto kEdges = std::to_array<Edge>({
    {Kind::kModel, 7, Kind::kGraph},
    {Kind::kModel, 25, Kind::kFunction},
    {Kind::kFunction, 7, Kind::kNode},
    {Kind::kFunction, 11, Kind::kAttribute},
    {Kind::kGraph, 1, Kind::kNode},
    {Kind::kGraph, 5, Kind::kTensor},
    {Kind::kGraph, 15, Kind::kSparse},
    {Kind::kNode, 5, Kind::kAttribute},
    {Kind::kAttribute, 5, Kind::kTensor},
    {Kind::kAttribute, 6, Kind::kGraph},
    {Kind::kAttribute, 10, Kind::kTensor},
    {Kind::kAttribute, 11, Kind::kGraph},
    {Kind::kAttribute, 22, Kind::kSparse},
    {Kind::kAttribute, 23, Kind::kSparse},
    {Kind::kSparse, 1, Kind::kTensor},
    {Kind::kSparse, 2, Kind::kTensor},
});
constexpr uint64_t kTensorName = 8;
constexpr uint64_t kTensorExternalData = 13;

/// Whether a name is absolute or climbs out on any system. Links are followed, because model caches
/// are made of them.
bool leavesFolder(std::string location) {
  std::ranges::replace(location, '\\', '/');
  return location.empty() || location[0] == '/' || location.find('\0') != std::string::npos ||
         (location.size() > 1 && location[1] == ':') ||
         ("/" + location + "/").find("/../") != std::string::npos;
}

class Checker {
 public:
  Checker(fs::path folder, std::string subject)
      : folder_(std::move(folder)), subject_(std::move(subject)) {}

  void checkModel(std::string_view model) {
    if (model.starts_with("version https://git-lfs")) {
      throw Error(kBadFile, subject_ + " is a Git LFS pointer, not the model. Run `git lfs pull`.");
    }
    walk(Kind::kModel, model, 0);
    if (!hasGraph_) {
      refuse("it has no graph");
    }
  }

 private:
  using Entries = std::map<std::string_view, std::string_view>;

  [[noreturn]] void refuse(const std::string& reason) const {
    throw Error(kBadFile, subject_ + " is not a valid ONNX model: " + reason + ".");
  }

  std::string_view take(std::string_view& rest, uint64_t length) const {
    if (length > rest.size()) {
      refuse("it is cut short, or in another format");
    }
    const std::string_view taken = rest.substr(0, length);
    rest.remove_prefix(length);
    return taken;
  }

  uint64_t takeVarint(std::string_view& rest) const {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<uint8_t>(take(rest, 1)[0]);
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) {
        return value;
      }
    }
    refuse("it is in another format");
  }

  /// Calls `visit(number, bytes)` for each field that has a length.
  template <typename Visit>
  void forEachField(std::string_view rest, Visit visit) const {
    enum : uint64_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };
    while (!rest.empty()) {
      // Protobuf drops a tag's upper bits.
      const auto tag = static_cast<uint32_t>(takeVarint(rest));
      const uint64_t type = tag & 7U;
      if (type == kVarint) {
        takeVarint(rest);
      } else if (type == kFixed64 || type == kFixed32) {
        take(rest, type == kFixed64 ? 8 : 4);
      } else if (type == kDelimited) {
        visit(tag >> 3U, take(rest, takeVarint(rest)));
      } else {
        refuse("it is in another format");
      }
    }
  }

  void walk(Kind kind, std::string_view message, int depth) {
    if (depth > kMaxDepth) {
      refuse("its graphs nest too deep");
    }
    hasGraph_ = hasGraph_ || kind == Kind::kGraph;
    if (kind == Kind::kTensor) {
      checkTensor(message);
      return;
    }
    forEachField(message, [&](uint64_t field, std::string_view bytes) {
      for (const Edge& edge : kEdges) {
        if (edge.parent == kind && edge.field == field) {
          walk(edge.child, bytes, depth + 1);
        }
      }
    });
  }

  void checkTensor(std::string_view tensor) const {
    std::string_view name;
    Entries entries;
    forEachField(tensor, [&](uint64_t field, std::string_view bytes) {
      if (field == kTensorName) {
        name = bytes;
      } else if (field == kTensorExternalData) {
        std::array<std::string_view, 2> pair;
        forEachField(bytes, [&](uint64_t part, std::string_view text) {
          if (part == 1 || part == 2) {
            pair[part - 1] = text;
          }
        });
        if (!entries.emplace(pair[0], pair[1]).second) {
          refuse("a tensor's external data repeats a key");
        }
      }
    });
    if (!entries.empty()) {
      checkExternal("the tensor \"" + std::string(name) + "\"", entries);
    }
  }

  void checkExternal(const std::string& tensor, Entries& entries) const {
    const std::string location(entries["location"]);
    const std::string stored =
        tensor + " is stored in \"" + location.substr(0, location.find('\0'));
    if (leavesFolder(location)) {
      refuse(stored + "\", which is outside the model's folder");
    }
    if (folder_.empty()) {
      throw Error(kInvalidArgument, stored + "\". Pass that file's folder as externalData.");
    }
    std::error_code failure;
    const uintmax_t size = fs::file_size(folder_ / location, failure);
    if (failure) {
      throw Error(kNotFound, stored + "\", which cannot be read in " + folder_.string() + ": " +
                                 failure.message() + ".");
    }
    const uint64_t offset = toNumber(entries["offset"], tensor);
    if (offset > size || toNumber(entries["length"], tensor) > size - offset) {
      refuse(stored + "\", past the end of its " + std::to_string(size) + " bytes");
    }
  }

  [[nodiscard]] uint64_t toNumber(std::string_view text, const std::string& tensor) const {
    uint64_t number = 0;
    const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
    if (!text.empty() && (failure != std::errc{} || end != text.end())) {
      refuse(tensor + " has an offset or a length that is not a size");
    }
    return number;
  }

  fs::path folder_;
  std::string subject_;
  bool hasGraph_ = false;
};

void checkSize(uintmax_t size, const std::string& subject) {
  if (size > kMaxModelBytes) {
    throw Error(kLimitExceeded, subject + " has " + std::to_string(size) +
                                    " bytes, and ONNX allows 2 GiB. Save it with external data.");
  }
}

}  // namespace

HostMemory readOnnxFile(const std::string& path) {
  std::error_code failure;
  const uintmax_t size = fs::file_size(path, failure);
  if (failure) {
    const bool isAbsent = failure == std::errc::no_such_file_or_directory;
    throw Error(isAbsent ? kNotFound : kBadFile,
                path + " cannot be read: " + failure.message() + ".");
  }
  checkSize(size, path);
  HostMemory model(size);
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(model.bytes().data()),
                 static_cast<std::streamsize>(size))) {
    throw Error(kBadFile, path + " cannot be read to its end. Check its permissions.");
  }
  return model;
}

void checkOnnx(std::span<const std::byte> model, const fs::path& folder,
               const std::string& subject) {
  checkSize(model.size(), subject);
  Checker(folder, subject).checkModel({reinterpret_cast<const char*>(model.data()), model.size()});
}

}  // namespace tensorport::tensorrt
