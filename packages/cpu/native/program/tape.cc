#include "program/tape.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "program/function.h"
#include "tensorport/error.h"

namespace tensorport::cpu {
namespace {

std::optional<size_t> findMember(const Tape& tape, size_t position, std::string_view name) {
  const size_t end = tape[position].kind == Tape::Kind::kObject ? tape.after(position) : 0;
  for (size_t member = position + 1; member < end; member = tape.after(member)) {
    if (tape.text(tape[member].name) == name) {
      return member;
    }
  }
  return std::nullopt;
}

std::optional<double> numberNamed(std::string_view text) {
  using Limits = std::numeric_limits<double>;
  if (text == "NaN") {
    return Limits::quiet_NaN();
  }
  if (text == "Infinity" || text == "-Infinity") {
    return text.front() == '-' ? -Limits::infinity() : Limits::infinity();
  }
  return text == "-0" ? std::optional(-0.0) : std::nullopt;
}

}  // namespace

Tape::Tape(std::span<const std::byte> entries, std::string_view texts, kernels::InstructionSet set)
    : entries_(reinterpret_cast<const Entry*>(entries.data()), entries.size() / sizeof(Entry)),
      instructionSet_(set) {
  for (size_t end = 0; (end = texts.find('\0')) != std::string_view::npos;) {
    texts_.push_back(texts.substr(0, end));
    texts.remove_prefix(end + 1);
  }
  sizeCount_ = root()["sizeCount"].integer();
}

const Tape::Entry& Tape::operator[](size_t position) const {
  if (position >= entries_.size()) {
    throw Error(kInternal, "a program reached the addon cut short.");
  }
  return entries_[position];
}

size_t Tape::after(size_t position) const {
  const Entry& entry = (*this)[position];
  return position + 1 + (entry.kind >= Kind::kArray ? static_cast<size_t>(entry.value) : 0);
}

bool Attribute::has(std::string_view name) const {
  return findMember(*tape_, position_, name).has_value();
}

Attribute Attribute::operator[](std::string_view name) const {
  const auto member = findMember(*tape_, position_, name);
  if (!member) {
    refuse("an object that has " + std::string(name));
  }
  return {*tape_, *member, tape_->text((*tape_)[*member].name)};
}

std::vector<Attribute> Attribute::items() const {
  if ((*tape_)[position_].kind != Tape::Kind::kArray) {
    refuse("an array");
  }
  std::vector<Attribute> items;
  const size_t end = tape_->after(position_);
  for (size_t item = position_ + 1; item < end; item = tape_->after(item)) {
    items.emplace_back(*tape_, item, name_);
  }
  return items;
}

bool Attribute::isText() const { return (*tape_)[position_].kind == Tape::Kind::kText; }

bool Attribute::isPosition() const { return has("at"); }

bool Attribute::boolean() const {
  const Tape::Entry& entry = (*tape_)[position_];
  if (entry.kind != Tape::Kind::kBoolean) {
    refuse("true or false");
  }
  return entry.value != 0;
}

double Attribute::number() const {
  const Tape::Entry& entry = (*tape_)[position_];
  if (entry.kind == Tape::Kind::kNumber) {
    return entry.value;
  }
  const auto named = isText() ? numberNamed(text()) : std::nullopt;
  if (!named) {
    refuse("a number");
  }
  return *named;
}

int64_t Attribute::integer() const {
  const Tape::Entry& entry = (*tape_)[position_];
  if (entry.kind != Tape::Kind::kNumber || entry.value != std::trunc(entry.value)) {
    refuse("a whole number");
  }
  constexpr double kBeyond = 0x1p63;
  return entry.value >= kBeyond ? std::numeric_limits<int64_t>::max()
                                : static_cast<int64_t>(std::max(entry.value, -kBeyond));
}

std::string_view Attribute::text() const {
  if (!isText()) {
    refuse("a string");
  }
  return tape_->text(static_cast<size_t>((*tape_)[position_].value));
}

DType Attribute::dtype() const {
  const auto dtype = dtypeNamed(text());
  if (!dtype) {
    refuse("a dtype");
  }
  return *dtype;
}

Size Attribute::size() const {
  if (!isPosition()) {
    return {.number = integer()};
  }
  const int64_t position = (*this)["at"].integer();
  if (position < 0 || position >= tape_->sizeCount()) {
    refuse("at one of the program's " + std::to_string(tape_->sizeCount()) + " sizes");
  }
  return {.number = position, .isPosition = true};
}

Dims Attribute::integers() const {
  Dims integers;
  for (const Attribute& item : items()) {
    integers.push_back(item.integer());
  }
  return integers;
}

std::vector<Size> Attribute::sizes() const {
  std::vector<Size> sizes;
  for (const Attribute& item : items()) {
    sizes.push_back(item.size());
  }
  return sizes;
}

std::shared_ptr<const Function> Attribute::function() const {
  return std::make_shared<const Function>(*this, tape_->instructionSet());
}

void Attribute::refuse(std::string_view expected) const {
  throw Error(kCompileFailed, std::string(name_) + " must be " + std::string(expected) + ".");
}

}  // namespace tensorport::cpu
