// Allocating and freeing: plain, stream-ordered and pinned.
#include "../memory.h"

using namespace cuda_double;

namespace {

std::shared_ptr<Allocation> allocation_to_free(CUdeviceptr address, Memory kind) {
  auto allocation = allocation_at(address);
  if (!allocation || allocation->address != address || allocation->kind != kind) {
    reject(CUDA_ERROR_INVALID_VALUE, "the address is not that of an allocation of this kind");
  }
  expect_reachable(current_context(), *allocation);
  return allocation;
}

struct CreatedPool : Resource {
  using Resource::Resource;
  std::string describe() const override { return "a memory pool"; }

  std::shared_ptr<Pool> pool = context->pools.emplace_back(std::make_shared<Pool>());
};

std::shared_ptr<Pool> pool_of(CUmemoryPool handle) {
  for (Context& context : global<Devices>().contexts) {
    if (handle == reinterpret_cast<CUmemoryPool>(&context.pools)) return context.pools.front();
  }
  return find_resource<CreatedPool>(handle)->pool;
}

/// The bytes that are freed, but that `stream` could reuse only by waiting for another.
size_t out_of_reach(Pool& pool, const Stream& stream) {
  std::erase_if(pool.frees, [](const auto& free) {
    return free.first->index <= free.first->timeline->finished;
  });
  size_t bytes = 0;
  for (const auto& [step, size] : pool.frees) {
    if (!pool.adds_dependencies && !stream.clock.contains(*step)) bytes += size;
  }
  return bytes;
}

CUdeviceptr allocate_in_order(size_t size, const std::shared_ptr<Pool>& pool, CUstream handle) {
  auto stream = stream_for_work(handle);
  if (std::ranges::count(stream->context->pools, pool) == 0) {
    reject(CUDA_ERROR_INVALID_CONTEXT, "wrong context: the pool belongs to another device");
  }
  size_t taken = stream->context->total(&Pool::used) + out_of_reach(*pool, *stream);
  require(taken + size <= driver().controls.memory, CUDA_ERROR_OUT_OF_MEMORY);
  auto allocation = allocate(Memory::kDevice, size, pool);
  allocation->origin = submit(stream, "an allocation", nullptr);
  return allocation->address;
}

}  // namespace

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return call("cuMemGetInfo", [&] {
    const Context& context = current_context();
    context.check();
    *total = driver().controls.memory;
    *free = *total - std::min(*total, context.total(&Pool::reserved));
  });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  return call("cuMemAlloc", [&] { *address = allocate(Memory::kDevice, size)->address; });
}

// The documentation says that this may synchronize, so a program cannot count on it.
CUresult cuMemFree(CUdeviceptr address) {
  return call("cuMemFree", [&] {
    allocation_to_free(address, Memory::kDevice)->free({});
    current_context().check();
  });
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t size, CUstream stream) {
  return call("cuMemAllocAsync",
              [&] { *address = allocate_in_order(size, current_context().pools.front(), stream); });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t size, CUmemoryPool pool,
                                 CUstream stream) {
  return call("cuMemAllocFromPoolAsync",
              [&] { *address = allocate_in_order(size, pool_of(pool), stream); });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
  return call("cuMemFreeAsync", [&] {
    auto allocation = allocation_to_free(address, Memory::kDevice);
    if (allocation->context->error != CUDA_SUCCESS) allocation->free({});
    auto stream = stream_for_work(handle);
    auto step = submit(stream, "cuMemFreeAsync", nullptr);
    allocation->note_use(*step);
    if (allocation->pool) allocation->pool->frees.emplace_back(step, allocation->size);
    allocation->free(stream->clock);
  });
}

CUresult cuMemHostAlloc(void** pointer, size_t size, unsigned flags) {
  return call("cuMemHostAlloc", [&] {
    require((flags & ~(CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP |
                       CU_MEMHOSTALLOC_WRITECOMBINED)) == 0);
    *pointer = allocate(Memory::kPinned, size)->bytes;
  });
}

CUresult cuMemAllocHost(void** pointer, size_t size) {
  return call("cuMemAllocHost", [&] { *pointer = allocate(Memory::kPinned, size)->bytes; });
}

CUresult cuMemFreeHost(void* pointer) {
  return call("cuMemFreeHost", [&] {
    allocation_to_free(reinterpret_cast<CUdeviceptr>(pointer), Memory::kPinned)->free({});
    current_context().check();
  });
}

CUresult cuMemHostRegister(void* pointer, size_t size, unsigned flags) {
  return call("cuMemHostRegister", [&] {
    require(flags == 0, CUDA_ERROR_NOT_SUPPORTED);
    register_memory(static_cast<std::byte*>(pointer), size);
  });
}

CUresult cuMemHostUnregister(void* pointer) {
  return call("cuMemHostUnregister", [&] {
    allocation_to_free(reinterpret_cast<CUdeviceptr>(pointer), Memory::kRegistered)->free({});
    current_context().check();
  });
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  return call("cuDeviceGetDefaultMemPool",
              [&] { *pool = reinterpret_cast<CUmemoryPool>(&context_of(device).pools); });
}

CUresult cuMemPoolCreate(CUmemoryPool* handle, const CUmemPoolProps* properties) {
  return call("cuMemPoolCreate", [&] {
    require(properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
            std::ranges::all_of(properties->reserved, [](auto byte) { return byte == 0; }));
    require(properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE && properties->maxSize == 0,
            CUDA_ERROR_NOT_SUPPORTED);
    Context& context = context_of(properties->location.id);
    context.check();
    *handle = add_resource<CUmemoryPool>(std::make_shared<CreatedPool>(context));
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool handle) {
  return call("cuMemPoolDestroy", [&] {
    Pool& pool = *take_resource<CreatedPool>(handle)->pool;
    pool.destroyed = true;
    pool.release_threshold = 0;
    pool.trim(0);
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  return call("cuMemPoolSetAttribute", [&] {
    if (attribute == CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES) {
      pool_of(pool)->adds_dependencies = *static_cast<int*>(value) != 0;
      return;
    }
    require(attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, CUDA_ERROR_NOT_SUPPORTED);
    pool_of(pool)->release_threshold = *static_cast<cuuint64_t*>(value);
  });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return call("cuMemPoolGetAttribute", [&] {
    const Pool& pool = *pool_of(handle);
    const std::map<CUmemPool_attribute, cuuint64_t> values{
        {CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, pool.release_threshold},
        {CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, pool.reserved},
        {CU_MEMPOOL_ATTR_USED_MEM_CURRENT, pool.used}};
    require(values.contains(attribute), CUDA_ERROR_NOT_SUPPORTED);
    *static_cast<cuuint64_t*>(value) = values.at(attribute);
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t keep) {
  return call("cuMemPoolTrimTo", [&] { pool_of(pool)->trim(keep); });
}
