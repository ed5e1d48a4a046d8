#include "device.h"

#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "tensorport/disposal.h"
#include "tensorport/host_memory.h"

namespace tensorport::cuda {

std::shared_ptr<Device> Device::open(const Library& library, int ordinal) {
  static std::mutex mutex;
  static auto* const opened = new std::map<std::pair<const Library*, int>, std::weak_ptr<Device>>;
  const std::lock_guard lock(mutex);
  std::weak_ptr<Device>& known = (*opened)[{&library, ordinal}];
  std::shared_ptr<Device> device = known.lock();
  if (!device) {
    known = device = makeDisposedLater<Device>(library, ordinal);
  }
  return device;
}

Device::Device(const Library& library, int ordinal)
    : context_(makeDisposedLater<Context>(library, ordinal)),
      chunks_(context_),
      prompt_(makeDisposedLater<Stream>(context_)),
      patient_(makeDisposedLater<Stream>(context_)) {
  // By default a pool hands its idle memory back at every wait, and then maps it again.
  cuuint64_t keptBytes = memoryInfo().total / 16;
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = ordinal};
  library.cuMemPoolCreate(&pool_, &properties);
  library.cuMemPoolSetAttribute.unchecked(pool_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keptBytes);
  allowWaits(false);
}

Device::~Device() {
  const Library& driver = context_->enter();
  driver.cuStreamSynchronize.unchecked(prompt_->handle());
  driver.cuStreamSynchronize.unchecked(patient_->handle());
  driver.cuMemPoolDestroy.unchecked(pool_);
}

Device::MemoryInfo Device::memoryInfo() const {
  MemoryInfo info{};
  context_->enter().cuMemGetInfo(&info.free, &info.total);
  return info;
}

void Device::allowWaits(bool isAllowed) const {
  int value = isAllowed ? 1 : 0;
  context_->enter().cuMemPoolSetAttribute.unchecked(
      pool_, CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, &value);
}

CUdeviceptr Device::allocate(size_t byteLength, const Stream& stream) {
  const Library& driver = context_->enter();
  const auto& fromPool = driver.cuMemAllocFromPoolAsync;
  CUdeviceptr pointer = 0;
  CUresult result = fromPool.unchecked(&pointer, byteLength, pool_, stream.handle());
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    // What was just disposed may still be waiting for its turn on another stream.
    const std::lock_guard lock(retrying_);
    allowWaits(true);
    result = fromPool.unchecked(&pointer, byteLength, pool_, stream.handle());
    allowWaits(false);
  }
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    const auto [free, total] = memoryInfo();
    throw Error(kOutOfMemory, "the GPU has no room for " + std::to_string(byteLength) +
                                  " bytes: " + std::to_string(free) + " of " +
                                  std::to_string(total) + " are free. Dispose what you hold.");
  }
  if (result != CUDA_SUCCESS) {
    driver.fail(result, fromPool.name);
  }
  return pointer;
}

void Device::free(CUdeviceptr pointer, Usage& usage) {
  const std::vector<Progress> pending = usage.pending();
  const auto& idleOrShared = pending.empty() ? prompt_ : patient_;
  const auto& stream = pending.size() == 1 ? pending.front().stream : idleOrShared;
  const Step step(stream);
  for (const Progress& use : pending) {
    stream->waitFor(use);
  }
  step.driver().cuMemFreeAsync(pointer, stream->handle());
}

Block::Block(std::shared_ptr<Device> device, const std::shared_ptr<Stream>& stream,
             size_t byteLength)
    : device_(std::move(device)) {
  if (byteLength == 0) {
    return;
  }
  // Growing the pool takes a while, so it happens outside the step's lock.
  pointer_ = device_->allocate(byteLength, *stream);
  Step(stream).writes(usage_);
}

Block::~Block() {
  try {
    if (pointer_ != 0) {
      device_->free(pointer_, usage_);
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): a faulted context takes its memory with it.
  }
}

Region Region::slice(size_t from, size_t length) const {
  checkRange(from, length, byteLength);
  return {block, byteOffset + from, length};
}

}  // namespace tensorport::cuda
