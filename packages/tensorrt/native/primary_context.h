#pragma once

#include <cudaTypedefs.h>

#include <cstddef>
#include <string>

namespace tensorport::tensorrt {

/// A hold on the CUDA context that the CUDA package's memory and streams are in. TensorRT works in
/// whichever context is current, so each call into it follows `enter`. Any thread may use it.
class PrimaryContext {
 public:
  /// The driver at `path` must already be loaded and initialized.
  PrimaryContext(const std::string& path, int ordinal);
  PrimaryContext(const PrimaryContext&) = delete;
  PrimaryContext& operator=(const PrimaryContext&) = delete;
  ~PrimaryContext() { release_(device_); }

  void enter() const noexcept { setCurrent_(handle_); }
  void copy(void* target, const void* source, size_t byteLength, CUstream stream) const;
  void synchronize(CUstream stream) const;

 private:
  friend class Scratch;

  void check(CUresult result, const char* function) const;

  PFN_cuGetErrorName_v6000 errorName_ = nullptr;
  PFN_cuDevicePrimaryCtxRelease_v11000 release_ = nullptr;
  PFN_cuCtxSetCurrent_v4000 setCurrent_ = nullptr;
  PFN_cuMemAlloc_v3020 allocate_ = nullptr;
  PFN_cuMemFree_v3020 free_ = nullptr;
  PFN_cuMemcpyDtoDAsync_v3020 copy_ = nullptr;
  PFN_cuStreamSynchronize_v2000 synchronize_ = nullptr;
  CUdevice device_ = 0;
  CUcontext handle_ = nullptr;
};

/// Device memory that only grows, aligned to 256 bytes. Its context must outlive it, and be current
/// whenever it is used or destroyed.
class Scratch {
 public:
  explicit Scratch(const PrimaryContext& context) : context_(context) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { clear(); }

  /// The address of at least `byteLength` bytes, which is never null. Growing loses the contents.
  void* reserve(size_t byteLength);

 private:
  void clear() noexcept;

  const PrimaryContext& context_;
  CUdeviceptr pointer_ = 0;
  size_t byteLength_ = 0;
};

}  // namespace tensorport::tensorrt
