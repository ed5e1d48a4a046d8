#include "run.h"

#include <algorithm>
#include <functional>

#include "operations.h"

namespace tensorrt_double {
namespace {

/// The headers set no bound on it. This much is more than the driver's double gives by chance.
constexpr uint64_t kOutputAlignment = uint64_t{1} << 20;

/// Counts as pending until the stream has run or dropped the last of its work.
struct Run : Request {
  explicit Run(Request request) : Request(std::move(request)) {
    ++*pending;
    ++plan->profile_users[profile];
  }

  ~Run() {
    --plan->profile_users[profile];
    --*pending;
  }

  Values values;
};

using Work = std::function<CUresult(void* const* memory)>;

bool succeeded(CUresult result) {
  return result == CUDA_SUCCESS || fail("enqueueV3: CUDA error " + std::to_string(result) + ".");
}

/// Each step writes the activations, so that the driver's double finds runs that are not ordered.
bool submit(const Run& run, CUstream stream, std::vector<CudaDoubleRange> ranges, Work work) {
  ranges.push_back({run.activations, kActivationBytes, 1});
  return succeeded(cudaDoubleEnqueue(
      stream, "an engine", ranges.data(), ranges.size(),
      [](void* const* memory, void* user) { return (*static_cast<Work*>(user))(memory); },
      [](void* user) { delete static_cast<Work*>(user); }, new Work(std::move(work))));
}

std::vector<CudaDoubleRange> ranges_of(const Run& run, const std::vector<std::string>& names) {
  std::vector<CudaDoubleRange> ranges;
  ranges.reserve(names.size());
  for (const std::string& name : names) {
    ranges.push_back({reinterpret_cast<CUdeviceptr>(run.bindings.at(name).address),
                      run.types.at(name).bytes(), run.plan->is_output(name)});
  }
  return ranges;
}

bool compute(const std::shared_ptr<Run>& run, CUstream stream) {
  return submit(*run, stream, ranges_of(*run, run->plan->inputs), [run](void* const* memory) {
    if (run->plan->has("Fault")) return CUDA_ERROR_ILLEGAL_ADDRESS;
    for (const std::string& name : run->plan->inputs) {
      const Type& type = run->types.at(name);
      const auto* bytes = static_cast<const char*>(*memory++);
      run->values[name] = {type, {bytes, bytes + type.bytes()}};
    }
    evaluate(run->plan->nodes, run->values);
    return CUDA_SUCCESS;
  });
}

bool place_output(Run& run, const std::string& name, CUstream stream) {
  Type& type = run.types.at(name);
  if (is_dynamic(type.shape)) {
    if (!succeeded(cuStreamSynchronize(stream))) return false;
    type = run.values.at(name).type;
  }
  auto& [address, allocator] = run.bindings.at(name);
  if (!allocator) return true;
  count("reallocateOutputAsync");
  size_t size = std::max<size_t>(type.bytes(), 1);
  address = allocator->reallocateOutputAsync(name.c_str(), address, size, kOutputAlignment, stream);
  if (!address) return fail("enqueueV3: the allocator of " + name + " gave no memory.");
  allocator->notifyShape(name.c_str(), to_dims(type.shape));
  return reinterpret_cast<uintptr_t>(address) % kOutputAlignment == 0 ||
         misuse("the allocator of " + name + " ignores the alignment that it is given");
}

bool store(const std::shared_ptr<Run>& run, CUstream stream) {
  return submit(*run, stream, ranges_of(*run, run->plan->outputs), [run](void* const* memory) {
    for (const std::string& name : run->plan->outputs) {
      std::ranges::copy(run->values.at(name).bytes, static_cast<char*>(*memory++));
    }
    return CUDA_SUCCESS;
  });
}

}  // namespace

bool expect_aligned(const std::string& name, const void* address) {
  return reinterpret_cast<uintptr_t>(address) % kAlignment == 0 ||
         misuse("the address of " + name + " is not aligned to 256 bytes");
}

bool enqueue(Request request, CUstream stream) {
  if (request.plan->has("Fail")) return fail("enqueueV3: this plan always fails.");
  auto run = std::make_shared<Run>(std::move(request));
  if (!compute(run, stream)) return false;
  if (run->input_consumed && !succeeded(cuEventRecord(run->input_consumed, stream))) return false;
  for (const std::string& name : run->plan->outputs) {
    if (!place_output(*run, name, stream)) return false;
  }
  return store(run, stream);
}

}  // namespace tensorrt_double
