// The functions of cuda_double.h.
#include <span>
#include <utility>

#include "../cuda_double.h"
#include "../kernel/program.h"
#include "../memory.h"

using namespace cuda_double;

namespace {

thread_local std::string returned_text;

template <typename Change>
void control(Change change) {
  std::lock_guard lock(driver().mutex);
  change(driver().controls);
  wake_device();
}

struct Use {
  Span span;
  bool writes;
};

std::vector<Use> uses_of(const CudaDoubleRange* ranges, size_t count, const Context& context) {
  std::vector<Use> uses;
  for (const CudaDoubleRange& range : std::span(ranges, count)) {
    Span span = range.size == 0 ? Span{} : span_at(range.address, range.size);
    if (span.allocation) expect_reachable(context, *span.allocation);
    uses.push_back({span, range.writes != 0});
  }
  return uses;
}

CUresult run_work(const std::vector<Use>& uses, const std::shared_ptr<Step>& step,
                  CudaDoubleWork work, void* user) {
  std::vector<void*> memory;
  for (const auto& [span, writes] : uses) {
    memory.push_back(span.allocation ? span.data() : nullptr);
    if (span.allocation) span.note_access(step, writes);
  }
  CUresult fault = std::exchange(driver().controls.kernel_fault, CUDA_SUCCESS);
  Unlocked unlocked;
  return fault == CUDA_SUCCESS ? work(memory.data(), user) : fault;
}

}  // namespace

CUresult cudaDoubleEnqueue(CUstream handle, const char* name, const CudaDoubleRange* ranges,
                           size_t count, CudaDoubleWork work, void (*release)(void*), void* user) {
  std::shared_ptr<void> owner(user, release ? release : +[](void*) {});
  return call("cudaDoubleEnqueue", [&] {
    auto stream = stream_for_work(handle);
    auto uses = uses_of(ranges, count, *stream->context);
    auto step = submit(stream, name,
                       [=](const auto& step) { return run_work(uses, step, work, owner.get()); });
    for (const Use& use : uses) {
      if (use.span.allocation) use.span.allocation->note_use(*step);
    }
  });
}

void cudaDoubleReport(const char* misuse) {
  std::lock_guard lock(driver().mutex);
  report(misuse);
}

void cudaDoubleRecordMisuse() {
  std::lock_guard lock(driver().mutex);
  driver().records_misuse = true;
}

const char* cudaDoubleTakeMisuse() {
  std::lock_guard lock(driver().mutex);
  returned_text.clear();
  for (const auto& misuse : std::exchange(driver().misuse, {})) returned_text += misuse + "\n";
  return returned_text.c_str();
}

const char* cudaDoubleLiveResources() {
  std::lock_guard lock(driver().mutex);
  returned_text.clear();
  for (const auto& [handle, resource] : resources()) returned_text += resource->describe() + "\n";
  for (const Context& context : global<Devices>().contexts) {
    if (context.retained == 0) continue;
    returned_text += "the context of device " + std::to_string(context.device) + "\n";
  }
  return returned_text.c_str();
}

void cudaDoubleFailCall(const char* function, CUresult error, size_t skip, size_t times) {
  control([&](Controls& controls) { controls.injections[function] = {error, skip, times}; });
}

void cudaDoubleFaultNextKernel(CUresult error) {
  control([&](Controls& controls) { controls.kernel_fault = error; });
}

void cudaDoubleSetDelay(size_t microseconds) {
  control([&](Controls& controls) { controls.delay_microseconds = microseconds; });
}

void cudaDoubleSetMemory(size_t bytes) {
  control([&](Controls& controls) { controls.memory = bytes; });
}

void cudaDoubleHold(int held) {
  control([&](Controls& controls) { controls.held = held != 0; });
}

void cudaDoubleResetControls() {
  control([](Controls& controls) { controls = {}; });
}

size_t cudaDoubleCount(const char* function) {
  std::lock_guard lock(driver().mutex);
  const auto& counts = driver().controls.counts;
  return counts.contains(function) ? counts.at(function) : 0;
}

const char* cudaDoubleImageKey(const void* image) {
  returned_text = image_key(image);
  return returned_text.c_str();
}
