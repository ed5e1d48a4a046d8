#include "external_data.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <optional>
#include <set>
#include <system_error>

#include "onnx_fields.h"
#include "tensorport/error.h"
#include "tensorport/memory_limit.h"

namespace tensorport::tensorrt {
namespace {

constexpr uint32_t kTensorExternalData = 13;
constexpr uint32_t kTensorDataLocation = 14;
constexpr uint32_t kEntryKey = 1;
constexpr uint32_t kEntryValue = 2;

/// Whether a name is absolute or climbs out on any system.
bool leavesFolder(std::string location) {
  std::ranges::replace(location, '\\', '/');
  return location.empty() || location[0] == '/' || location.find('\0') != std::string::npos ||
         (location.size() > 1 && location[1] == ':') ||
         ("/" + location + "/").find("/../") != std::string::npos;
}

std::string describePlace(const StoredTensor& tensor) {
  return "the tensor " + inQuotes(tensor.name) + " is stored in " + inQuotes(tensor.location);
}

uint64_t toNumber(std::string_view text, std::string_view tensor) {
  uint64_t number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  if (!text.empty() && (failure != std::errc{} || end != text.end())) {
    throw Malformed("the tensor " + inQuotes(tensor) +
                    " has an offset or a length that is not a size");
  }
  return number;
}

/// Nothing for a tensor that is in the model itself.
std::optional<StoredTensor> placeOf(std::string_view tensor) {
  std::map<std::string_view, std::string_view> entries;
  forEachField(tensor, [&](const Field& field) {
    if (field.number != kTensorExternalData || !field.bytes) {
      return;
    }
    const std::string_view entry = *field.bytes;
    if (!entries.emplace(textAt(entry, kEntryKey), textAt(entry, kEntryValue)).second) {
      throw Malformed("a tensor's external data repeats a key");
    }
  });
  if (entries.empty()) {
    return std::nullopt;
  }
  const std::string_view name = textAt(tensor, kTensorName);
  return StoredTensor{name, entries["location"], toNumber(entries["offset"], name),
                      toNumber(entries["length"], name)};
}

ExternalCopy::Extent findInCopy(const StoredTensor& tensor, const ExternalCopy& copy) {
  const auto found = copy.extents.find(tensor.location);
  if (found == copy.extents.end()) {
    throw Malformed(describePlace(tensor) + ", which is not a name in UTF-8");
  }
  const auto [start, size] = found->second;
  if (tensor.offset > size || tensor.length > size - tensor.offset) {
    throw Malformed(describePlace(tensor) + ", past the end of its " + std::to_string(size) +
                    " bytes");
  }
  return {start + tensor.offset, tensor.length > 0 ? tensor.length : size - tensor.offset};
}

void appendEntry(std::string& out, std::string_view key, const std::string& value) {
  appendField(out, kTensorExternalData, [&] {
    appendField(out, kEntryKey, [&] { out += key; });
    appendField(out, kEntryValue, [&] { out += value; });
  });
}

void appendTensor(std::string& out, std::string_view tensor, const ExternalCopy& copy) {
  const std::optional<StoredTensor> place = placeOf(tensor);
  if (!place) {
    out += tensor;
    return;
  }
  const auto [offset, length] = findInCopy(*place, copy);
  // To the parser a length of 0 means the whole copy, so a tensor with no bytes stays inside.
  forEachField(tensor, [&, isEmpty = length == 0](const Field& field) {
    if (field.number != kTensorExternalData && !(isEmpty && field.number == kTensorDataLocation)) {
      out += field.encoded;
    }
  });
  if (length > 0) {
    appendEntry(out, "location", copy.file->name());
    appendEntry(out, "offset", std::to_string(offset));
    appendEntry(out, "length", std::to_string(length));
  }
}

void appendMessage(std::string& out, Kind kind, std::string_view message,
                   const ExternalCopy& copy) {
  if (kind == Kind::kTensor) {
    appendTensor(out, message, copy);
    return;
  }
  forEachField(message, [&](const Field& field) {
    if (const auto inner = kindOf(kind, field)) {
      appendField(out, field.number,
                  [&] { appendMessage(out, *inner, field.bytes.value_or(""), copy); });
    } else {
      out += field.encoded;
    }
  });
}

int createMemoryFile(uint64_t byteLength) {
  checkFitsInMemory("the model's external data", byteLength);
  const int descriptor = memfd_create("tensorport-external-data", MFD_CLOEXEC);
  if (descriptor >= 0 && ftruncate(descriptor, static_cast<off_t>(byteLength)) == 0) {
    return descriptor;
  }
  const int reason = errno;
  if (descriptor >= 0) {
    close(descriptor);
  }
  throw Error(reason == ENOMEM ? kOutOfMemory : kLimitExceeded,
              "the model's external data cannot be copied into memory: " +
                  std::generic_category().message(reason) + ". Raise the process's limits.");
}

}  // namespace

MemoryFile::MemoryFile(uint64_t byteLength) : descriptor_(createMemoryFile(byteLength)) {}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::vector<StoredTensor> listExternalFiles(std::string_view model) {
  std::vector<StoredTensor> files;
  std::set<std::string_view> known;
  auto visit = [&](const Message& message) {
    const auto place = message.kind == Kind::kTensor ? placeOf(message.bytes) : std::nullopt;
    if (!place || !known.insert(place->location).second) {
      return;
    }
    if (leavesFolder(std::string(place->location))) {
      throw Malformed(describePlace(*place) + ", which is outside the model's folder");
    }
    files.push_back(*place);
  };
  forEachMessage({Kind::kModel, model}, visit);
  return files;
}

std::string relocate(std::string_view model, const ExternalCopy& copy) {
  std::string out;
  out.reserve(model.size());
  appendMessage(out, Kind::kModel, model, copy);
  return out;
}

}  // namespace tensorport::tensorrt
