#include "memory.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace cuda_double {
namespace {

/// ThreadSanitizer leaves a process about a terabyte of addresses.
const size_t kArenaSize = size_t{1} << (dlsym(RTLD_DEFAULT, "__tsan_acquire") ? 36 : 42);
/// A multiple of every page size. At least this much lies between two allocations.
constexpr size_t kGap = size_t{64} << 10;
constexpr size_t kPinnedLimit = size_t{4} << 30;

size_t footprint(size_t size) { return (size / kGap + 2) * kGap; }

/// Two ranges of addresses: one that holds the bytes, and an unreadable twin for device pointers.
struct Arena {
  static std::byte* reserve(int protection) {
    void* start =
        mmap(nullptr, kArenaSize, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) reject(CUDA_ERROR_OUT_OF_MEMORY, "the double lacks address space");
    madvise(start, kArenaSize, MADV_DONTDUMP);
    return static_cast<std::byte*>(start);
  }

  std::byte* take(size_t size) {
    require(footprint(size) <= kArenaSize - used, CUDA_ERROR_OUT_OF_MEMORY);
    return readable + std::exchange(used, used + footprint(size));
  }

  CUdeviceptr address_of(const std::byte* bytes, Memory kind) const {
    return reinterpret_cast<CUdeviceptr>(kind == Memory::kPinned ? bytes
                                                                 : unreadable + (bytes - readable));
  }

  std::byte* readable = reserve(PROT_READ | PROT_WRITE);
  std::byte* unreadable = reserve(PROT_NONE);
  size_t used = kGap;
  /// The size of each allocation that has ever been made, by address.
  std::map<CUdeviceptr, size_t> sizes;
};

void charge(Context& context, Pool* pool, size_t size) {
  size_t memory = driver().controls.memory;
  require(size <= memory && context.total(&Pool::used) <= memory - size, CUDA_ERROR_OUT_OF_MEMORY);
  (pool ? pool->used : context.unpooled_bytes) += size;
  if (pool) pool->reserved = std::max(pool->reserved, pool->used);
  if (context.total(&Pool::reserved) <= memory) return;
  for (const auto& each : context.pools) each->trim(0);
}

}  // namespace

Allocation::Allocation(Memory kind, size_t size)
    : kind(kind),
      size(size),
      bytes(global<Arena>().take(size)),
      address(global<Arena>().address_of(bytes, kind)) {}

Allocation::Allocation(std::byte* bytes, size_t size)
    : kind(Memory::kRegistered),
      size(size),
      bytes(bytes),
      address(reinterpret_cast<CUdeviceptr>(bytes)) {}

Allocation::~Allocation() {
  if (kind != Memory::kRegistered) madvise(bytes, footprint(size), MADV_DONTNEED);
}

std::string Allocation::describe() const {
  return std::to_string(size) + " bytes of " + (kind == Memory::kDevice ? "device" : "pinned") +
         " memory";
}

void Allocation::note_use(const Step& step) {
  if (origin && !step.follows(*origin)) {
    report(step.name + ": not ordered after the allocation of " + describe());
  }
  uses_.add(step);
}

void Allocation::note_access(const std::shared_ptr<Step>& step, size_t begin, size_t end,
                             bool writes) {
  if (begin >= end) return;
  uint64_t oldest = oldest_pending_submission();
  std::erase_if(accesses_, [&](const Access& earlier) {
    if (earlier.step == step) return false;
    bool ordered = step->follows(*earlier.step);
    if (!ordered && (writes || earlier.writes) && begin < earlier.end && earlier.begin < end) {
      report("race: " + step->name + (writes ? " writes " : " reads ") + describe() + " that " +
             earlier.step->name + (earlier.writes ? " writes" : " reads") +
             " on another stream, and nothing orders the two");
      return true;
    }
    // Whatever races with a superseded access races with this one too.
    bool superseded =
        ordered && (writes || !earlier.writes) && begin <= earlier.begin && earlier.end <= end;
    return superseded || earlier.step->observed_at < oldest;
  });
  accesses_.push_back({step, begin, end, writes});
}

void Allocation::free(const Clock& after) {
  if (context->error == CUDA_SUCCESS && !uses_.covered_by(after)) {
    report(std::string(current_call) + ": frees " + describe() + " under work that may still run");
  }
  if (kind == Memory::kDevice) (pool ? pool->used : context->unpooled_bytes) -= size;
  if (kind == Memory::kRegistered) global<Arena>().sizes.erase(address);
  resources().erase(address);
}

std::shared_ptr<Allocation> allocate(Memory kind, size_t size, const std::shared_ptr<Pool>& pool) {
  Context& context = current_context();
  context.check();
  require(size > 0);
  if (kind == Memory::kDevice) charge(context, pool.get(), size);
  if (kind == Memory::kPinned) require(size <= kPinnedLimit, CUDA_ERROR_OUT_OF_MEMORY);
  auto allocation = std::make_shared<Allocation>(kind, size);
  allocation->pool = pool;
  global<Arena>().sizes[allocation->address] = size;
  resources()[allocation->address] = allocation;
  std::memset(allocation->bytes, kGarbage, size);
  return allocation;
}

void register_memory(std::byte* bytes, size_t size) {
  current_context().check();
  require(bytes && size > 0);
  require(size <= kPinnedLimit, CUDA_ERROR_OUT_OF_MEMORY);
  auto& sizes = global<Arena>().sizes;
  auto address = reinterpret_cast<CUdeviceptr>(bytes);
  if (auto next = sizes.lower_bound(address + size); next != sizes.begin()) {
    auto [start, length] = *std::prev(next);
    require(start + length <= address, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  }
  sizes[address] = size;
  resources()[address] = std::make_shared<Allocation>(bytes, size);
}

std::shared_ptr<Allocation> allocation_at(CUdeviceptr address) {
  const auto& sizes = global<Arena>().sizes;
  auto next = sizes.upper_bound(address);
  if (next == sizes.begin()) return nullptr;
  auto [start, size] = *std::prev(next);
  if (address - start > size) return nullptr;
  auto found = resources().find(start);
  if (found == resources().end()) {
    reject(CUDA_ERROR_INVALID_VALUE, "use after free of " + std::to_string(size) + " bytes");
  }
  return std::static_pointer_cast<Allocation>(found->second);
}

Span span_at(CUdeviceptr address, size_t size) {
  auto allocation = allocation_at(address);
  if (!allocation) reject(CUDA_ERROR_INVALID_VALUE, "the address is in no allocation");
  size_t offset = address - allocation->address;
  if (size > allocation->size - offset) {
    reject(CUDA_ERROR_INVALID_VALUE, "out of range: " + std::to_string(size) + " bytes at offset " +
                                         std::to_string(offset) + " of " + allocation->describe());
  }
  return {allocation, offset, size};
}

void expect_reachable(const Context& context, const Allocation& allocation) {
  if (allocation.kind == Memory::kDevice) expect_context(context, *allocation.context, "memory");
}

}  // namespace cuda_double
