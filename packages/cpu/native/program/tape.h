#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "steps/attribute.h"
#include "tensorport/kernels/instruction_set.h"

namespace tensorport::cpu {

/// A program's JSON as src/program/tape.ts writes it. It borrows those bytes, and lasts for one
/// load.
class Tape {
 public:
  enum class Kind : uint32_t { kNothing, kBoolean, kNumber, kText, kArray, kObject };

  /// One value. The entries of an array or an object follow it.
  struct Entry {
    Kind kind;
    /// For a member of an object, which text is its name.
    uint32_t name;
    /// A number, which text it is, or how many entries are inside it.
    double value;
  };

  /// Each of `texts` ends with a zero byte.
  Tape(std::span<const std::byte> entries, std::string_view texts, kernels::InstructionSet set);

  [[nodiscard]] Attribute root() const { return {*this, 0, "the program"}; }
  [[nodiscard]] const Entry& operator[](size_t position) const;
  [[nodiscard]] std::string_view text(size_t index) const { return texts_.at(index); }

  /// The position after an entry and all that is inside it.
  [[nodiscard]] size_t after(size_t position) const;

  [[nodiscard]] int64_t sizeCount() const { return sizeCount_; }
  [[nodiscard]] kernels::InstructionSet instructionSet() const { return instructionSet_; }

 private:
  std::span<const Entry> entries_;
  std::vector<std::string_view> texts_;
  kernels::InstructionSet instructionSet_;
  int64_t sizeCount_ = 0;
};

}  // namespace tensorport::cpu
