// Uses the driver in the way that its first argument names. The second is a kernels' image.
#include <cuda.h>
#include <cudaTypedefs.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "cuda_double.h"

#define EXPECT(condition) \
  if (!(condition)) std::fprintf(stderr, "line %d: %s\n", __LINE__, #condition), std::exit(1)
#define OK(call) EXPECT((call) == CUDA_SUCCESS)

namespace {

constexpr size_t kCount = 128;
constexpr size_t kBytes = kCount * sizeof(float);

CUcontext contexts[2];
CUstream first, second;
CUevent event;
CUmodule module;
/// Both hold 0, 1, 2 and so on when a scenario starts.
CUdeviceptr memory;
float* pinned;

void set_up(const char* image_path) {
  std::ifstream file(image_path);
  std::string image(std::istreambuf_iterator<char>(file), {});
  OK(cuInit(0));
  for (int device : {0, 1}) OK(cuDevicePrimaryCtxRetain(&contexts[device], device));
  OK(cuCtxSetCurrent(contexts[0]));
  for (CUstream* stream : {&first, &second}) OK(cuStreamCreate(stream, CU_STREAM_NON_BLOCKING));
  OK(cuEventCreate(&event, 0));
  OK(cuModuleLoadData(&module, image.c_str()));
  OK(cuMemHostAlloc(reinterpret_cast<void**>(&pinned), kBytes, 0));
  std::iota(pinned, pinned + kCount, 0.0F);
  OK(cuMemAllocAsync(&memory, kBytes, first));
  OK(cuMemcpyHtoDAsync(memory, pinned, kBytes, first));
  OK(cuStreamSynchronize(first));
}

void tear_down() {
  if (cuCtxSynchronize() == CUDA_SUCCESS) {
    OK(cuMemFreeAsync(memory, first));
    OK(cuMemFreeHost(pinned));
    OK(cuModuleUnload(module));
    OK(cuEventDestroy(event));
    for (CUstream stream : {first, second}) OK(cuStreamDestroy(stream));
  }
  for (int device : {0, 1}) OK(cuDevicePrimaryCtxRelease(device));
  EXPECT(*cudaDoubleLiveResources() == 0);
}

CUresult launch(const char* name, CUstream stream, unsigned threads = kCount, unsigned shared = 0,
                CUdeviceptr address = memory) {
  CUfunction function;
  OK(cuModuleGetFunction(&function, module, name));
  void* arguments[] = {&address};
  return cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, shared, stream, arguments, nullptr);
}

float element(size_t index, CUstream stream = first, CUdeviceptr address = memory) {
  float value = 0;
  OK(cuMemcpyDtoHAsync(&value, address + index * sizeof value, sizeof value, stream));
  return value;
}

void expect_fault(CUresult launched, CUresult error) {
  OK(launched);
  EXPECT(cuStreamSynchronize(first) == error);
}

void ordered_by_event() {
  OK(launch("increment", first));
  OK(cuEventRecord(event, first));
  OK(cuStreamWaitEvent(second, event, 0));
  OK(launch("increment", second));
  EXPECT(element(5, second) == 7);
}

void ordered_by_host() {
  OK(launch("increment", first));
  OK(cuEventRecord(event, first));
  while (cuEventQuery(event) == CUDA_ERROR_NOT_READY) std::this_thread::yield();
  EXPECT(element(5, second) == 6);
}

void disjoint_writes() {
  OK(launch("increment", first, 64));
  OK(launch("increment", second, 64, 0, memory + kBytes / 2));
}

void launches_from_threads() {
  auto work = [] {
    OK(cuCtxSetCurrent(contexts[0]));
    for (int i = 0; i < 5000; ++i) OK(launch("increment", first, 1));
  };
  std::thread other(work);
  work();
  other.join();
  EXPECT(element(0) == 10000);
}

void barriers() {
  OK(launch("reverse", first, kCount, kBytes));
  EXPECT(element(0) == kCount - 1);
  OK(launch("_Z3sumIfEvPT_", first));
  EXPECT(element(0) == kCount * (kCount - 1) / 2);
}

void fresh_memory_and_pools() {
  CUmemPoolProps properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                            .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemoryPool pool;
  CUdeviceptr fresh;
  OK(cuMemPoolCreate(&pool, &properties));
  EXPECT(cuMemAllocFromPoolAsync(&fresh, size_t{1} << 40, pool, first) == CUDA_ERROR_OUT_OF_MEMORY);
  OK(cuMemAllocFromPoolAsync(&fresh, 4, pool, first));
  OK(cuMemPoolDestroy(pool));
  EXPECT(element(0, first, fresh) > 1e30F);
  OK(cuMemFreeAsync(fresh, first));
}

void staged_and_pinned_sources() {
  float pageable = 1;
  cudaDoubleHold(1);
  OK(cuMemcpyHtoDAsync(memory, &pageable, 4, first));
  OK(cuMemcpyHtoDAsync(memory + 4, pinned, 4, first));
  pageable = pinned[0] = 9;
  EXPECT(cuStreamQuery(first) == CUDA_ERROR_NOT_READY);
  cudaDoubleHold(0);
  EXPECT(element(0) == 1 && element(1) == 9);
}

void sticky_fault() {
  cudaDoubleHold(1);
  cudaDoubleFaultNextKernel(CUDA_ERROR_ECC_UNCORRECTABLE);
  OK(launch("increment", first));
  OK(cuLaunchHostFunc(first, [](void*) { std::abort(); }, nullptr));
  OK(cuEventRecord(event, first));
  cudaDoubleHold(0);
  EXPECT(cuEventSynchronize(event) == CUDA_ERROR_ECC_UNCORRECTABLE);
  EXPECT(cuMemsetD8Async(memory, 0, 1, second) == CUDA_ERROR_ECC_UNCORRECTABLE);
}

void failing_call() {
  cudaDoubleFailCall("cuStreamQuery", CUDA_ERROR_UNKNOWN, 1, 1);
  for (CUresult result : {CUDA_SUCCESS, CUDA_ERROR_UNKNOWN, CUDA_SUCCESS}) {
    EXPECT(cuStreamQuery(first) == result);
  }
}

void versions() {
  auto find = [](const char* name, int version) {
    void* function = nullptr;
    OK(cuGetProcAddress(name, &function, version, 0, nullptr));
    return function;
  };
  EXPECT(find("cuCtxSynchronize", 12080) == &cuCtxSynchronize);
  EXPECT(find("cuCtxSynchronize", 13000) == &cuCtxSynchronize_v2);
  EXPECT(find("cuMemAlloc", 3020) == &cuMemAlloc_v2);
  EXPECT(!find("cuMemAlloc", 2000) && !find("cuMemAlloc_v2", 13000));
}

void enqueue_write(CUstream stream) {
  CudaDoubleRange range{memory, 4, 1};
  auto work = [](void* const* memory, void*) {
    *static_cast<float*>(memory[0]) = 42;
    return CUDA_SUCCESS;
  };
  OK(cudaDoubleEnqueue(stream, "an engine", &range, 1, work, nullptr, nullptr));
}

// clang-format off
const std::map<std::string, void (*)()> kScenarios{
  {"streams that an event orders", ordered_by_event},
  {"streams that the host orders", ordered_by_host},
  {"streams that write different ranges", disjoint_writes},
  {"10,000 launches from two threads", launches_from_threads},
  {"shared memory, barriers and shuffles", barriers},
  {"garbage, pools and lack of memory", fresh_memory_and_pools},
  {"pageable and pinned sources", staged_and_pinned_sources},
  {"a sticky fault", sticky_fault},
  {"a failing call", failing_call},
  {"versions of a symbol", versions},
  {"enqueued work", [] { enqueue_write(first); EXPECT(element(0) == 42); }},
  {"a block that is too large", [] { EXPECT(launch("increment", first, 1025) == CUDA_ERROR_INVALID_VALUE); }},
  {"a kernel that traps", [] { expect_fault(launch("trap", first), CUDA_ERROR_LAUNCH_FAILED); }},
  {"a kernel past its buffer", [] { expect_fault(launch("increment", first, kCount + 1), CUDA_ERROR_ILLEGAL_ADDRESS); }},
  {"a kernel past its shared memory", [] { expect_fault(launch("reverse", first, kCount, 4), CUDA_ERROR_ILLEGAL_ADDRESS); }},
  {"a kernel with a null pointer", [] { expect_fault(launch("increment", first, 1, 0, 0), CUDA_ERROR_ILLEGAL_ADDRESS); }},
  {"a misaligned kernel", [] { expect_fault(launch("increment", first, 1, 0, memory + 1), CUDA_ERROR_MISALIGNED_ADDRESS); }},

  {"a read that races with a kernel", [] { launch("increment", first); element(0, second); }},
  {"enqueued work that races", [] { enqueue_write(first); cuMemsetD8Async(memory, 0, 1, second); }},
  {"a use before the allocation", [] { cuMemAllocAsync(&memory, kBytes, first); launch("increment", second); }},
  {"a free under a kernel", [] { launch("increment", first); cuMemFreeAsync(memory, second); }},
  {"a free of pinned memory under a copy", [] { cuMemcpyHtoDAsync(memory, pinned, 4, first); cuMemFreeHost(pinned); }},
  {"a use after free", [] { cuMemFreeAsync(memory, first); launch("increment", first); }},
  {"an unload under a kernel", [] { launch("increment", first); cuModuleUnload(module); }},
  {"a copy past the end", [] { element(kCount); }},
  {"a destroyed stream", [] { cuStreamDestroy(first); cuStreamQuery(first); }},
  {"another device's context", [] { cuCtxSetCurrent(contexts[1]); element(0); }},
  {"a thread with no context", [] { std::jthread([] { element(0); }); }},
  {"a call from a host function", [] { cuLaunchHostFunc(first, [](void*) { cuStreamQuery(first); }, nullptr); }},
  {"a leak", [] { CUdeviceptr lost; cuMemAlloc(&lost, 24); }},
  {"a read of device memory on the host", [] { std::exit(*reinterpret_cast<volatile char*>(memory)); }},
};
// clang-format on

}  // namespace

int main(int, char** arguments) {
  set_up(arguments[2]);
  kScenarios.at(arguments[1])();
  tear_down();
}
