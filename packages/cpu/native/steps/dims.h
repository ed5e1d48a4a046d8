#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

namespace tensorport::cpu {

inline constexpr size_t kMaxRank = 64;

/// A number for each axis: a shape, strides or a list of axes. Usual ranks need no heap, and
/// growing past `kMaxRank` throws `LIMIT_EXCEEDED`.
class Dims {
 public:
  Dims() = default;
  explicit Dims(size_t size, int64_t value = 0) { resize(size, value); }
  explicit Dims(std::span<const int64_t> values) { assign(values); }
  Dims(std::initializer_list<int64_t> values) { assign({values.begin(), values.size()}); }
  Dims(const Dims& other) { *this = other; }
  ~Dims() {
    if (!isInline()) {
      delete[] data_;
    }
  }

  Dims& operator=(const Dims& other) {
    if (this == &other) {
      return *this;
    }
    if (isInline() && other.isInline()) {
      inline_ = other.inline_;
      size_ = other.size_;
    } else {
      assign(other);
    }
    return *this;
  }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] int64_t* data() { return data_; }
  [[nodiscard]] const int64_t* data() const { return data_; }
  [[nodiscard]] int64_t* begin() { return data_; }
  [[nodiscard]] int64_t* end() { return data_ + size_; }
  [[nodiscard]] const int64_t* begin() const { return data_; }
  [[nodiscard]] const int64_t* end() const { return data_ + size_; }
  [[nodiscard]] int64_t& back() { return data_[size_ - 1]; }
  [[nodiscard]] int64_t back() const { return data_[size_ - 1]; }
  int64_t& operator[](size_t axis) { return data_[axis]; }
  int64_t operator[](size_t axis) const { return data_[axis]; }

  void push_back(int64_t value) { resize(size_ + 1, value); }
  void pop_back() { --size_; }

  void resize(size_t size, int64_t value = 0) {
    if (size > kInlineRank) {
      makeRoom(size);
    }
    for (size_t axis = size_; axis < size; ++axis) {
      data_[axis] = value;
    }
    size_ = size;
  }

  friend bool operator==(const Dims& a, const Dims& b) {
    bool isSame = a.size_ == b.size_;
    for (size_t axis = 0; isSame && axis < a.size_; ++axis) {
      isSame = a[axis] == b[axis];
    }
    return isSame;
  }

 private:
  static constexpr size_t kInlineRank = 6;

  [[nodiscard]] bool isInline() const { return data_ == inline_.data(); }

  void assign(std::span<const int64_t> values) {
    resize(values.size());
    std::copy(values.begin(), values.end(), data_);
  }

  /// Moves to a block of `kMaxRank` on the heap, if it is not there yet.
  void makeRoom(size_t size);

  std::array<int64_t, kInlineRank> inline_{};
  int64_t* data_ = inline_.data();
  size_t size_ = 0;
};

/// The product of sizes. It cannot overflow for any part of the shape of a `View`.
inline int64_t productOf(std::span<const int64_t> sizes) {
  int64_t product = 1;
  for (const int64_t size : sizes) {
    product *= size;
  }
  return product;
}

/// The strides of a dense, row-major array.
inline Dims denseStrides(const Dims& shape) {
  Dims strides = shape;
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

/// Arithmetic for numbers that a program or a caller gives. An overflow throws `LIMIT_EXCEEDED`.
int64_t checkedAdd(int64_t a, int64_t b);
int64_t checkedMultiply(int64_t a, int64_t b);

}  // namespace tensorport::cpu
