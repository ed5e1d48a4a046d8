// Device and pinned allocations, and the checks on each use of one.
#pragma once

#include <cstddef>

#include "stream.h"

namespace cuda_double {

/// Every float type reads these bytes as a large number, which no sum hides.
constexpr int kGarbage = 0x7b;

enum class Memory { kDevice, kPinned, kRegistered };

/// Its address is never used again, unless it is the caller's own. A device address cannot be read:
/// the bytes lie elsewhere.
class Allocation : public Resource {
 public:
  Allocation(Memory kind, size_t size);
  /// Over memory of the caller's.
  Allocation(std::byte* bytes, size_t size);
  ~Allocation() override;
  std::string describe() const override;

  /// At submission: reports a step that may run before the allocation does.
  void note_use(const Step& step);
  /// At execution: reports a step that races with another for the bytes from `begin` to `end`.
  void note_access(const std::shared_ptr<Step>& step, size_t begin, size_t end, bool writes);
  /// Gives the memory back, and reports any use that is neither in `after` nor observed.
  void free(const Clock& after);

  const Memory kind;
  const size_t size;
  std::byte* const bytes;
  const CUdeviceptr address;
  /// Its pool and the step that allocates it, if it is stream-ordered.
  std::shared_ptr<Pool> pool;
  std::shared_ptr<Step> origin;

 private:
  struct Access {
    std::shared_ptr<Step> step;
    size_t begin;
    size_t end;
    bool writes;
  };

  Clock uses_;
  std::vector<Access> accesses_;
};

/// Bytes of an allocation, which stay mapped while this exists.
struct Span {
  std::shared_ptr<Allocation> allocation;
  size_t offset;
  size_t size;

  std::byte* data() const { return allocation->bytes + offset; }
  void note_access(const std::shared_ptr<Step>& step, bool writes) const {
    allocation->note_access(step, offset, offset + size, writes);
  }
};

/// Allocates in the current context, and fills the memory with garbage.
std::shared_ptr<Allocation> allocate(Memory kind, size_t size,
                                     const std::shared_ptr<Pool>& pool = nullptr);

/// Locks memory of the caller's in the current context. Rejects a range that is partly locked.
void register_memory(std::byte* bytes, size_t size);

/// The allocation that an address lies in or just behind, if any. Rejects one that is freed.
std::shared_ptr<Allocation> allocation_at(CUdeviceptr address);

/// Rejects a range that does not lie in one allocation.
Span span_at(CUdeviceptr address, size_t size);

/// Rejects device memory that work in `context` cannot reach.
void expect_reachable(const Context& context, const Allocation& allocation);

}  // namespace cuda_double
