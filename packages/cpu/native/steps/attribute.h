#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "dtype.h"
#include "steps/dims.h"

namespace tensorport::cpu {

class Function;
class Tape;

/// A `StepSize`: a number, or a position in a run's sizes. `Sizes` gives its value.
struct Size {
  int64_t number = 0;
  bool isPosition = false;
};

/// One JSON value of a step. It borrows from the program's source, which is gone once the step is
/// made, so a step keeps copies. Asking for what it is not throws `COMPILE_FAILED`.
class Attribute {
 public:
  Attribute(const Tape& tape, size_t position, std::string_view name)
      : tape_(&tape), position_(position), name_(name) {}

  [[nodiscard]] bool has(std::string_view name) const;
  /// A member of an object.
  Attribute operator[](std::string_view name) const;
  /// The elements of an array.
  [[nodiscard]] std::vector<Attribute> items() const;

  [[nodiscard]] bool isText() const;
  /// Whether it is `{ at }`.
  [[nodiscard]] bool isPosition() const;

  [[nodiscard]] bool boolean() const;
  /// A number, or one of the strings `NaN`, `Infinity`, `-Infinity` and `-0`.
  [[nodiscard]] double number() const;
  /// A whole number. One beyond the range of int64 becomes the nearest in it.
  [[nodiscard]] int64_t integer() const;
  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] DType dtype() const;
  /// A whole number, or a position that the program's sizes have.
  [[nodiscard]] Size size() const;

  /// An array of at most `kMaxRank` whole numbers.
  [[nodiscard]] Dims integers() const;
  [[nodiscard]] std::vector<Size> sizes() const;

  /// A `StepFunction`, for `Planning::planBody`.
  [[nodiscard]] std::shared_ptr<const Function> function() const;

  /// Throws `COMPILE_FAILED`: this attribute must be `expected`.
  [[noreturn]] void refuse(std::string_view expected) const;

 private:
  const Tape* tape_;
  size_t position_;
  std::string_view name_;
};

}  // namespace tensorport::cpu
