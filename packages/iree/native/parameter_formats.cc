// IREE's parsers trust parts of a file. What would make them fault or loop is refused here first.

#include "parameter_formats.h"

#include <iree/io/formats/irpa/irpa_parser.h>
#include <iree/io/formats/safetensors/safetensors_parser.h>
#include <iree/schemas/parameter_archive.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace tensorport::iree {
namespace {

void require(bool holds, const std::string& problem) {
  if (!holds) {
    throw Error(kBadFile, problem);
  }
}

/// Reads through bytes, and never past their end.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(uint64_t count, uint64_t width = 1) {
    require(count <= rest_.size() / width, "it is cut short, or a size in it is wrong.");
    const std::string_view taken = rest_.substr(0, count * width);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <typename T>
  T read() {
    T value;
    const std::string_view bytes = take(sizeof(T));
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  [[nodiscard]] size_t remaining() const { return rest_.size(); }

 private:
  std::string_view rest_;
};

std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t length) {
  if (length == 0) {
    return {};
  }
  Cursor cursor(bytes);
  cursor.take(offset);
  return cursor.take(length);
}

void checkArchive(std::string_view file) {
  const auto header = Cursor(file).read<iree_io_parameter_archive_header_v0_t>();
  // IREE reads a later header's segments from the first one.
  require(header.prefix.next_header_offset == 0,
          "it chains several archives. Pass each as a file.");
  const auto metadata = slice(file, header.metadata_segment.offset, header.metadata_segment.length);
  auto entries = slice(file, header.entry_segment.offset, header.entry_segment.length);
  for (uint64_t count = 0; count < header.entry_count; ++count) {
    const auto entry = Cursor(entries).read<iree_io_parameter_archive_entry_header_t>();
    require(entry.entry_size >= sizeof(entry) && entry.entry_size <= entries.size(),
            "an entry has a wrong size.");
    slice(metadata, entry.name.offset, entry.name.length);
    slice(metadata, entry.metadata.offset, entry.metadata.length);
    const uint64_t stride =
        iree_align_uint64(entry.entry_size, IREE_IO_PARAMETER_ARCHIVE_ENTRY_ALIGNMENT);
    entries.remove_prefix(std::min<uint64_t>(stride, entries.size()));
  }
}

void skipGgufValues(Cursor& cursor, uint32_t type, uint64_t count) {
  constexpr uint32_t kString = 8;
  constexpr std::array<uint64_t, 13> kWidths{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};
  if (type == kString) {
    for (; count > 0; --count) {
      cursor.take(cursor.read<uint64_t>());
    }
    return;
  }
  require(type < kWidths.size() && kWidths.at(type) > 0, "its metadata has an unknown type.");
  cursor.take(count, kWidths.at(type));
}

/// Reads past a GGUF file's metadata, and gives the alignment of its tensors.
uint64_t readGgufAlignment(Cursor& cursor, uint64_t values) {
  constexpr uint32_t kUint32 = 4;
  constexpr uint32_t kArray = 9;
  constexpr uint64_t kDefaultAlignment = 32;
  uint64_t alignment = kDefaultAlignment;
  for (; values > 0; --values) {
    const std::string_view key = cursor.take(cursor.read<uint64_t>());
    const auto type = cursor.read<uint32_t>();
    if (key == "general.alignment") {
      alignment = cursor.read<uint32_t>();
      require(type == kUint32 && std::has_single_bit(alignment), "its alignment is wrong.");
      continue;
    }
    const auto elementType = type == kArray ? cursor.read<uint32_t>() : type;
    skipGgufValues(cursor, elementType, type == kArray ? cursor.read<uint64_t>() : 1);
  }
  return alignment;
}

struct GgufTensor {
  std::string_view name;
  /// From the start of the file's data.
  uint64_t offset;
  uint64_t byteLength;
};

uint64_t product(uint64_t left, uint64_t right) {
  uint64_t result = 0;
  require(!__builtin_mul_overflow(left, right, &result), "a tensor is too large.");
  return result;
}

GgufTensor readGgufTensor(Cursor& cursor, const GgmlTypes& types) {
  const std::string_view name = cursor.take(cursor.read<uint64_t>());
  const auto rank = cursor.read<uint32_t>();
  const uint64_t rowLength = rank > 0 ? cursor.read<uint64_t>() : 1;
  uint64_t elements = rowLength;
  for (uint32_t axis = 1; axis < rank; ++axis) {
    elements = product(elements, cursor.read<uint64_t>());
  }
  const auto code = cursor.read<uint32_t>();
  const auto type = std::ranges::find(types, code, &GgmlType::code);
  require(type != types.end(), "a tensor has the unknown type " + std::to_string(code) + ".");
  require(rowLength % type->blockElements == 0, "a tensor's rows are not whole blocks.");
  return {.name = name,
          .offset = cursor.read<uint64_t>(),
          .byteLength = product(elements / type->blockElements, type->blockBytes)};
}

/// IREE's own parser lacks GGML's later types, such as BF16, and has old codes for its integers.
void indexGguf(iree_io_file_handle_t* file, std::string_view bytes,
               iree_io_parameter_index_t* index, const GgmlTypes& types) {
  Cursor cursor(bytes);
  cursor.read<uint32_t>();
  const auto version = cursor.read<uint32_t>();
  require(version == 2 || version == 3,
          "its version is " + std::to_string(version) + ", and not 2 or 3.");
  const auto count = cursor.read<uint64_t>();
  const uint64_t alignment = readGgufAlignment(cursor, cursor.read<uint64_t>());
  std::vector<GgufTensor> tensors;
  while (tensors.size() < count) {
    tensors.push_back(readGgufTensor(cursor, types));
  }
  const uint64_t dataOffset = iree_align_uint64(bytes.size() - cursor.remaining(), alignment);
  for (const auto& [name, offset, byteLength] : tensors) {
    require(offset <= bytes.size(), "it is cut short, or an offset in it is wrong.");
    const iree_io_parameter_index_entry_t entry{
        .key = iree_make_string_view(name.data(), name.size()),
        .length = byteLength,
        .type = IREE_IO_PARAMETER_INDEX_ENTRY_STORAGE_TYPE_FILE,
        .storage = {.file = {.handle = file, .offset = dataOffset + offset}}};
    check(iree_io_parameter_index_add(index, &entry));
  }
}

void checkEntry(const iree_io_parameter_index_entry_t& entry, std::string_view file) {
  if (entry.type == IREE_IO_PARAMETER_INDEX_ENTRY_STORAGE_TYPE_FILE) {
    slice(file, entry.storage.file.offset, entry.length);
  } else {
    require(std::has_single_bit(entry.storage.splat.pattern_length), "a fill has a wrong width.");
  }
}

}  // namespace

void indexParameters(iree_io_file_handle_t* file, iree_io_parameter_index_t* index,
                     const GgmlTypes& types) {
  const iree_byte_span_t mapped = iree_io_file_handle_value(file).host_allocation;
  const std::string_view bytes(reinterpret_cast<const char*>(mapped.data), mapped.data_length);
  const size_t first = iree_io_parameter_index_count(index);
  if (bytes.starts_with("IRPA")) {
    checkArchive(bytes);
    check(iree_io_parse_irpa_index(file, index, iree_allocator_system()), kBadFile);
  } else if (bytes.starts_with("GGUF")) {
    indexGguf(file, bytes, index, types);
  } else {
    require(bytes.size() > sizeof(uint64_t) && bytes[sizeof(uint64_t)] == '{',
            "it is not a parameter archive, a safetensors file or a GGUF file.");
    check(iree_io_parse_safetensors_index(file, index, iree_allocator_system()), kBadFile);
  }
  for (size_t position = first; position < iree_io_parameter_index_count(index); ++position) {
    const iree_io_parameter_index_entry_t* entry = nullptr;
    check(iree_io_parameter_index_get(index, position, &entry));
    checkEntry(*entry, bytes);
  }
}

}  // namespace tensorport::iree
