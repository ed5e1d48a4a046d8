// Copies and memsets.
#include <cstring>

#include "../memory.h"

using namespace cuda_double;

namespace {

CUdeviceptr unified(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

void expect_host(const void* pointer) {
  auto allocation = allocation_at(unified(pointer));
  if (!pointer || (allocation && allocation->kind == Memory::kDevice)) {
    reject(CUDA_ERROR_INVALID_VALUE, "the host pointer is null or points to device memory");
  }
}

void copy_between(const Span& target, const Span& source, const std::shared_ptr<Stream>& stream) {
  if (target.data() < source.data() + source.size && source.data() < target.data() + target.size) {
    reject(CUDA_ERROR_INVALID_VALUE, "the source and the target overlap");
  }
  auto step = submit(stream, std::string(current_call), [=](const auto& step) {
    source.note_access(step, false);
    target.note_access(step, true);
    Unlocked unlocked;
    std::memcpy(target.data(), source.data(), source.size);
    return CUDA_SUCCESS;
  });
  source.allocation->note_use(*step);
  target.allocation->note_use(*step);
}

/// The driver stages pageable memory before it returns, and the device gets it later.
void copy_from_pageable(const Span& target, const std::byte* source,
                        const std::shared_ptr<Stream>& stream) {
  ++driver().controls.counts["pageable"];
  auto work = [target, staged = std::vector(source, source + target.size)](const auto& step) {
    target.note_access(step, true);
    std::memcpy(target.data(), staged.data(), target.size);
    return CUDA_SUCCESS;
  };
  target.allocation->note_use(*submit(stream, std::string(current_call), std::move(work)));
}

/// The driver returns only once such a copy is complete, even from an asynchronous function.
void copy_to_pageable(std::byte* target, const Span& source,
                      const std::shared_ptr<Stream>& stream) {
  ++driver().controls.counts["pageable"];
  source.allocation->note_use(*submit(stream, std::string(current_call), [=](const auto& step) {
    source.note_access(step, false);
    std::memcpy(target, source.data(), source.size);
    return CUDA_SUCCESS;
  }));
  synchronize(*stream->context, stream->clock);
}

void upload(CUdeviceptr target, const void* source, size_t size, CUstream handle) {
  auto stream = stream_for_work(handle);
  if (size == 0) return;
  expect_host(source);
  Span span = span_at(target, size);
  expect_reachable(*stream->context, *span.allocation);
  if (allocation_at(unified(source))) {
    copy_between(span, span_at(unified(source), size), stream);
  } else {
    copy_from_pageable(span, static_cast<const std::byte*>(source), stream);
  }
}

void download(void* target, CUdeviceptr source, size_t size, CUstream handle) {
  auto stream = stream_for_work(handle);
  if (size == 0) return;
  expect_host(target);
  Span span = span_at(source, size);
  expect_reachable(*stream->context, *span.allocation);
  if (allocation_at(unified(target))) {
    copy_between(span_at(unified(target), size), span, stream);
  } else {
    copy_to_pageable(static_cast<std::byte*>(target), span, stream);
  }
}

/// With unified addressing, the two sides may be on different devices.
void copy_on_device(CUdeviceptr target, CUdeviceptr source, size_t size, CUstream handle) {
  auto stream = stream_for_work(handle);
  if (size > 0) copy_between(span_at(target, size), span_at(source, size), stream);
}

template <typename T>
void fill(CUdeviceptr address, T value, size_t count, CUstream handle) {
  auto stream = stream_for_work(handle);
  if (count == 0) return;
  if (address % sizeof(T) != 0) reject(CUDA_ERROR_INVALID_VALUE, "the address is misaligned");
  Span span = span_at(address, count * sizeof(T));
  expect_reachable(*stream->context, *span.allocation);
  span.allocation->note_use(*submit(stream, std::string(current_call), [=](const auto& step) {
    span.note_access(step, true);
    std::fill_n(reinterpret_cast<T*>(span.data()), count, value);
    return CUDA_SUCCESS;
  }));
}

}  // namespace

CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void* source, size_t size, CUstream stream) {
  return call("cuMemcpyHtoDAsync", [&] { upload(target, source, size, stream); });
}

CUresult cuMemcpyDtoHAsync(void* target, CUdeviceptr source, size_t size, CUstream stream) {
  return call("cuMemcpyDtoHAsync", [&] { download(target, source, size, stream); });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr target, CUdeviceptr source, size_t size, CUstream stream) {
  return call("cuMemcpyDtoDAsync", [&] { copy_on_device(target, source, size, stream); });
}

CUresult cuMemcpyAsync(CUdeviceptr target, CUdeviceptr source, size_t size, CUstream stream) {
  return call("cuMemcpyAsync", [&] {
    if (!allocation_at(source)) {
      upload(target, reinterpret_cast<const void*>(source), size, stream);
    } else if (!allocation_at(target)) {
      download(reinterpret_cast<void*>(target), source, size, stream);
    } else {
      copy_on_device(target, source, size, stream);
    }
  });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr target, CUcontext target_context, CUdeviceptr source,
                           CUcontext source_context, size_t size, CUstream stream) {
  return call("cuMemcpyPeerAsync", [&] {
    if (size > 0) {
      expect_reachable(context_of(target_context), *span_at(target, size).allocation);
      expect_reachable(context_of(source_context), *span_at(source, size).allocation);
    }
    copy_on_device(target, source, size, stream);
  });
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t count, CUstream stream) {
  return call("cuMemsetD8Async", [&] { fill(address, value, count, stream); });
}

CUresult cuMemsetD16Async(CUdeviceptr address, unsigned short value, size_t count,
                          CUstream stream) {
  return call("cuMemsetD16Async", [&] { fill(address, value, count, stream); });
}

CUresult cuMemsetD32Async(CUdeviceptr address, unsigned value, size_t count, CUstream stream) {
  return call("cuMemsetD32Async", [&] { fill(address, value, count, stream); });
}
