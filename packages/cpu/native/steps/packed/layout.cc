#include "steps/packed/layout.h"

#include <bit>
#include <cstdint>
#include <string_view>

#include "tensorport/kernels/array.h"

namespace tensorport::cpu {
namespace {

/// It keeps one panel's task brief, and ggml counts in `int`.
constexpr int64_t kMostPackedDepth = int64_t{1} << 24;

}  // namespace

PackedLayout::PackedLayout(const Attribute& attributes)
    : depth_(attributes["depth"].integer()), ggml_(findGgmlType(attributes["coding"].text())) {
  require(depth_ > 0 && depth_ <= kMostPackedDepth, "its depth must be from 1 to 16777216");
  const std::string_view name = attributes["coding"].text();
  if (ggml_ != nullptr) {
    takeGgml();
  } else if (name == "float16" || name == "bfloat16") {
    blocks_ = {.coding = name == "float16" ? LaneCoding::kFloat16 : LaneCoding::kBfloat16,
               .size = 32,
               .byteLength = 64};
    cells_ = {{.pitch = 64, .width = 2, .count = 32}};
  } else {
    require(name == "nBits" || name == "table4", "its coding is unknown");
    blocks_.coding = name == "nBits" ? LaneCoding::kBits : LaneCoding::kTable;
    takeScaled(attributes);
  }
  blocks_.count = kernels::divideRoundingUp(depth_, blocks_.size);
}

void PackedLayout::takeGgml() {
  const GgmlType& type = *ggml_;
  require(depth_ % type.size == 0, "its depth must be whole blocks");
  blocks_ = {.coding = type.coding,
             .size = type.size,
             .byteLength = type.byteLength,
             .values = type.values};
  if (type.coding == LaneCoding::kNone) return;
  const auto add = [&](int64_t start, int64_t end, int64_t width) {
    if (end > start) cells_.push_back({0, start, type.byteLength, width, (end - start) / width});
  };
  const int64_t tail = type.byteLength - type.tailBytes;
  add(0, type.headBytes, type.headBytes == 1 ? 1 : 2);
  add(type.headBytes, tail, 4);
  add(tail, type.byteLength, 2);
}

void PackedLayout::takeScaled(const Attribute& attributes) {
  const bool hasTable = blocks_.coding == LaneCoding::kTable;
  const int64_t size = attributes["blockSize"].integer();
  const int64_t bits = hasTable ? 4 : attributes["bits"].integer();
  const int64_t zeroBytes = hasTable ? 0 : attributes["zeroBytes"].integer();
  require(
      size >= 16 && size <= kMostPackedDepth && std::has_single_bit(static_cast<uint64_t>(size)),
      "its blockSize must be a power of two from 16 to 16777216");
  require(bits == 2 || bits == 4 || bits == 8, "its bits must be 2, 4 or 8");
  require(zeroBytes == 0 || zeroBytes == 1 || zeroBytes == 4, "its zeroBytes must be 0, 1 or 4");
  const int64_t codeBytes = size * bits / 8;
  blocks_.size = size;
  blocks_.byteLength = 4 + codeBytes + zeroBytes;
  blocks_.bits = bits;
  blocks_.zeroBytes = zeroBytes;
  cells_ = {{1, 0, 4, 4, 1}, {0, 0, codeBytes, 4, codeBytes / 4}};
  if (zeroBytes > 0) cells_.push_back({2, 0, zeroBytes, zeroBytes, 1});
}

Dims PackedLayout::shapeFor(int64_t matrices, int64_t rows) const {
  return {matrices, kernels::divideRoundingUp(rows, kPanelColumns), panelBytes() / 4};
}

int64_t PackedLayout::fifthBitsAt() const {
  const bool hasThem = blocks_.coding == LaneCoding::kQ50 || blocks_.coding == LaneCoding::kQ51;
  return hasThem ? ggml_->headBytes : 0;
}

}  // namespace tensorport::cpu
