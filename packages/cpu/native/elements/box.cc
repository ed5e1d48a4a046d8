#include "elements/box.h"

#include <cstring>
#include <utility>

#include "vector/transposition.h"

namespace tensorport::cpu {
namespace {

using Axis = Box::Axis;
using PlaneCopy = void (*)(Axis rows, Axis columns, const std::byte* from, std::byte* to);

/// A row with fewer elements is not worth a loop of its own.
constexpr int64_t kShortRow = 8;

/// What every processor moves with one instruction.
constexpr int64_t kPieceBytes = 16;

template <int64_t kWidth>
void copyElements(Axis rows, Axis columns, const std::byte* from, std::byte* to) {
  if (columns.size < kShortRow && rows.size > columns.size) std::swap(rows, columns);
  for (int64_t row = 0; row < rows.size; ++row) {
    const std::byte* source = from + row * rows.from * kWidth;
    std::byte* target = to + row * rows.to * kWidth;
    for (int64_t column = 0; column < columns.size; ++column) {
      std::memcpy(target + column * columns.to * kWidth, source + column * columns.from * kWidth,
                  kWidth);
    }
  }
}

/// Each row has at least a piece. Its last piece may overlap the one before it.
template <int64_t kWidth>
void copyRuns(Axis rows, Axis columns, const std::byte* from, std::byte* to) {
  const int64_t length = columns.size * kWidth;
  for (int64_t row = 0; row < rows.size; ++row) {
    const std::byte* source = from + row * rows.from * kWidth;
    std::byte* target = to + row * rows.to * kWidth;
    if (length > 4 * kPieceBytes) {
      std::memcpy(target, source, length);
      continue;
    }
    const int64_t last = length - kPieceBytes;
    for (int64_t at = 0; at < last; at += kPieceBytes) {
      std::memcpy(target + at, source + at, kPieceBytes);
    }
    std::memcpy(target + last, source + last, kPieceBytes);
  }
}

/// Each row has from one to two halves of a piece, which may overlap.
template <int64_t kWidth>
void copyShortRuns(Axis rows, Axis columns, const std::byte* from, std::byte* to) {
  constexpr int64_t kHalf = kPieceBytes / 2;
  const int64_t last = columns.size * kWidth - kHalf;
  for (int64_t row = 0; row < rows.size; ++row) {
    const std::byte* source = from + row * rows.from * kWidth;
    std::byte* target = to + row * rows.to * kWidth;
    std::memcpy(target, source, kHalf);
    std::memcpy(target + last, source + last, kHalf);
  }
}

/// Each row has at least a piece.
template <int64_t kWidth>
void fillRuns(Axis rows, Axis columns, const std::byte* from, std::byte* to) {
  const int64_t length = columns.size * kWidth;
  for (int64_t row = 0; row < rows.size; ++row) {
    Bytes<kWidth> element;
    std::memcpy(&element, from + row * rows.from * kWidth, kWidth);
    std::array<Bytes<kWidth>, kPieceBytes / kWidth> piece;
    piece.fill(element);
    std::byte* target = to + row * rows.to * kWidth;
    int64_t at = 0;
    for (; at + 4 * kPieceBytes <= length; at += 4 * kPieceBytes) {
      std::memcpy(target + at, &piece, kPieceBytes);
      std::memcpy(target + at + kPieceBytes, &piece, kPieceBytes);
      std::memcpy(target + at + 2 * kPieceBytes, &piece, kPieceBytes);
      std::memcpy(target + at + 3 * kPieceBytes, &piece, kPieceBytes);
    }
    for (; at + kPieceBytes < length; at += kPieceBytes) {
      std::memcpy(target + at, &piece, kPieceBytes);
    }
    std::memcpy(target + length - kPieceBytes, &piece, kPieceBytes);
  }
}

/// The source is dense along `rows`, and the target along `columns`.
template <int64_t kWidth>
void transposePlane(Axis rows, Axis columns, const std::byte* from, std::byte* to) {
  baseline::transpose({kWidth, rows.size, columns.size, from, columns.from, to, rows.to});
}

template <int64_t kWidth>
PlaneCopy planeCopyFor(const Axis& rows, const Axis& columns) {
  if (columns.to != 1) return copyElements<kWidth>;
  const bool isWide = columns.size * kWidth >= kPieceBytes;
  if (isWide && columns.from == 1) return copyRuns<kWidth>;
  if (columns.from == 1 && 2 * columns.size * kWidth >= kPieceBytes) return copyShortRuns<kWidth>;
  if (isWide && columns.from == 0) return fillRuns<kWidth>;
  const bool interleaves = (columns.size == 2 || columns.size == 4) && rows.to == columns.size;
  const bool isTall = rows.from == 1 && rows.size * kWidth >= kPieceBytes && kWidth < kPieceBytes;
  return isTall && (isWide || interleaves) ? transposePlane<kWidth> : copyElements<kWidth>;
}

/// Copies a plane for each index of the other axes.
struct PlaneWalk {
  const Box& box;
  size_t rowAxis;
  Axis rows;
  Axis columns;
  int64_t width;
  PlaneCopy copyPlane;

  void walk(size_t axis, const std::byte* from, std::byte* to) const {
    if (axis == rowAxis) ++axis;
    if (axis + 1 >= box.rank()) {
      copyPlane(rows, columns, from, to);
      return;
    }
    const Axis& own = box[axis];
    for (int64_t index = 0; index < own.size; ++index) {
      walk(axis + 1, from + index * own.from * width, to + index * own.to * width);
    }
  }
};

/// The axis that makes a plane with the last: a long one along which the source is dense, if the
/// last is not, and else the longest if rows are short.
size_t rowAxisOf(const Box& box) {
  const size_t last = box.rank() - 1;
  const bool isScattered = box[last].from != 1 && box[last].from != 0;
  size_t chosen = last - 1;
  for (size_t axis = 0; axis < last; ++axis) {
    if (isScattered && box[axis].from == 1 && box[axis].size >= kShortRow / 2) return axis;
    if (box[last].size < kShortRow && box[axis].size > box[chosen].size) chosen = axis;
  }
  return chosen;
}

}  // namespace

void Box::copy(int64_t width, const std::byte* from, std::byte* to) const {
  if (isRun()) {
    std::memcpy(to, from, rank_ == 0 ? width : axes_[0].size * width);
    return;
  }
  const size_t rowAxis = rank_ == 1 ? 0 : rowAxisOf(*this);
  const Axis rows = rank_ == 1 ? Axis{1, 0, 0} : axes_[rowAxis];
  const Axis columns = axes_[rank_ - 1];
  const PlaneCopy copyPlane =
      withWidth(width, [&](auto bytes) { return planeCopyFor<sizeof bytes>(rows, columns); });
  PlaneWalk{*this, rowAxis, rows, columns, width, copyPlane}.walk(0, from, to);
}

void fill(int64_t width, const std::byte* element, std::byte* to, int64_t count) {
  if (count == 0) return;
  Box box;
  box.append({count, 0, 1});
  box.copy(width, element, to);
}

}  // namespace tensorport::cpu
