#pragma once

// When the result of a step that appends to an input lies in a cache, and how it gets there.

#include <cstddef>
#include <cstdint>
#include <memory>

#include "memory/buffer.h"
#include "memory/cache.h"
#include "steps/view.h"

namespace tensorport::cpu {

/// What a plan depends on in the memory of one input.
struct Origin {
  /// Of a buffer that `Buffer::pin` gave.
  static Origin of(const Buffer& buffer);

  bool isComputed = false;
  /// The rest is for a tensor in a cache.
  bool isLongest = false;
  size_t axis = 0;
  int64_t capacity = 0;

  friend bool operator==(const Origin&, const Origin&) = default;
};

/// An output that starts with the rows of a parameter, and has room for more.
struct Growth {
  /// Gives a `capacity` of 0 where a dense copy of `past` serves better. `ordinal` says how many
  /// growths the run has before this one.
  static Growth choose(const View& past, const Origin& origin, size_t axis, int64_t length,
                       size_t ordinal);

  size_t axis = 0;
  int64_t capacity = 0;
  /// Whether the parameter's own room is expected to serve.
  bool isInPlace = false;
  size_t parameter = 0;
  size_t value = 0;
  size_t output = SIZE_MAX;
};

/// The memory of one `Growth` in one run, while its step writes it. The step's thread owns it.
class Extension {
 public:
  /// Extends the cache of `past`, which is pinned, if `keepsPast` and no other run has come first.
  /// Otherwise it starts a cache.
  Extension(const Growth& growth, const Buffer& past, const View& result, bool keepsPast);

  /// It is that of `past` if those rows are there already.
  [[nodiscard]] std::byte* data() const { return room_->bytes().data(); }

  /// Call it once all rows are written. Without that the cache stays as it was.
  std::shared_ptr<Buffer> finish();

 private:
  std::shared_ptr<const Prefix> prefix_;
  std::shared_ptr<const Room> room_;
};

}  // namespace tensorport::cpu
