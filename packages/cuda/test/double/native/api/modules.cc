// Modules, their functions, and launches.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <span>

#include "../hardware.h"
#include "../kernel/grid.h"
#include "../kernel/program.h"

using namespace cuda_double;

namespace {

struct Module : Resource {
  std::string describe() const override { return "a module"; }

  const Program* program = nullptr;
  Clock launches;
};

struct Function {
  CUmodule module;
  const Entry* entry;
  int max_shared_bytes = kDefaultSharedBytes;
};

/// A function's handle is its place in this list, from 1. It is valid while its module is.
using Functions = std::deque<Function>;

Function& function_of(CUfunction handle) {
  size_t index = reinterpret_cast<uintptr_t>(handle) - 1;
  if (index >= global<Functions>().size()) reject(CUDA_ERROR_INVALID_HANDLE, "no such function");
  Function& function = global<Functions>()[index];
  find_resource<Module>(function.module);
  return function;
}

CUmodule load(const void* image, std::span<char> log) {
  current_context().check();
  require(image != nullptr);
  auto module = std::make_shared<Module>();
  module->program = load_program(image);
  if (!module->program) {
    std::snprintf(log.data(), log.size(), "the double knows no source for this image");
    bool is_ptx = !is_cubin(image) && std::strstr(static_cast<const char*>(image), ".version");
    throw Failure{is_ptx ? CUDA_ERROR_INVALID_PTX : CUDA_ERROR_INVALID_IMAGE};
  }
  int target = module->program->architecture;
  int device = module->context->architecture;
  if (is_cubin(image)) {
    require(target / 10 == device / 10 && target <= device, CUDA_ERROR_NO_BINARY_FOR_GPU);
  }
  require(target <= device, CUDA_ERROR_INVALID_PTX);
  return add_resource<CUmodule>(module);
}

void check_shape(const Launch& launch, const Function& function) {
  auto within = [](unsigned size, unsigned limit) { return size >= 1 && size <= limit; };
  auto [grid, block] = std::pair(launch.grid, launch.block);
  require(within(grid.x, kMaxGridWidth) && within(grid.y, kMaxGridHeight) &&
          within(grid.z, kMaxGridHeight));
  require(within(block.x, kMaxBlockThreads) && within(block.y, kMaxBlockThreads) &&
          within(block.z, kMaxBlockDepth) && within(block.x * block.y * block.z, kMaxBlockThreads));
  require(launch.shared_bytes <= static_cast<size_t>(function.max_shared_bytes));
}

size_t parameter_offset(const Entry& entry, size_t index) {
  size_t end =
      index == 0 ? 0 : parameter_offset(entry, index - 1) + entry.parameters[index - 1].size;
  size_t alignment = entry.parameters[index].alignment;
  return (end + alignment - 1) / alignment * alignment;
}

/// Finds each argument in the one buffer that `extra` gives.
std::vector<void*> unpack(const Entry& entry, void** extra) {
  char* buffer = nullptr;
  size_t size = 0;
  for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = static_cast<char*>(extra[1]);
    if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<size_t*>(extra[1]);
  }
  std::vector<void*> arguments;
  for (size_t index = 0; index < entry.parameter_count; ++index) {
    size_t offset = parameter_offset(entry, index);
    if (!buffer || offset + entry.parameters[index].size > size) {
      reject(CUDA_ERROR_INVALID_VALUE, "the buffer of arguments is too small");
    }
    arguments.push_back(buffer + offset);
  }
  return arguments;
}

void copy_arguments(Launch& launch, void* const* arguments) {
  for (size_t index = 0; index < launch.entry->parameter_count; ++index) {
    if (!arguments || !arguments[index]) reject(CUDA_ERROR_INVALID_VALUE, "an argument is missing");
    size_t size = launch.entry->parameters[index].size;
    size_t start = launch.argument_starts.emplace_back(launch.words.size());
    launch.words.resize(start + (size + 15) / 16 * 2);
    std::memcpy(&launch.words[start], arguments[index], size);
  }
}

/// Any word that points into an allocation counts as a pointer, so those in a struct work too.
void translate_pointers(Launch& launch, const Context& context) {
  for (uint64_t& word : launch.words) {
    auto allocation = allocation_at(word);
    if (!allocation) continue;
    expect_reachable(context, *allocation);
    word = reinterpret_cast<uint64_t>(allocation->bytes + (word - allocation->address));
    launch.operands.push_back({allocation});
  }
}

CUresult execute(Launch& launch, const std::shared_ptr<Step>& step) {
  CUresult error = std::exchange(driver().controls.kernel_fault, CUDA_SUCCESS);
  if (error == CUDA_SUCCESS) {
    Unlocked unlocked;
    error = run_grid(launch);
  }
  for (const auto& [allocation, read, written] : launch.operands) {
    allocation->note_access(step, read.begin, read.end, false);
    allocation->note_access(step, written.begin, written.end, true);
  }
  return error;
}

}  // namespace

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return call("cuModuleLoadData", [&] { *module = load(image, {}); });
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count,
                            CUjit_option* options, void** values) {
  return call("cuModuleLoadDataEx", [&] {
    char* log = nullptr;
    size_t size = 0;
    for (unsigned index = 0; index < count; ++index) {
      if (options[index] == CU_JIT_ERROR_LOG_BUFFER) log = static_cast<char*>(values[index]);
      if (options[index] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) {
        size = static_cast<unsigned>(reinterpret_cast<uintptr_t>(values[index]));
      }
    }
    *module = load(image, {log, log ? size : 0});
  });
}

CUresult cuModuleUnload(CUmodule handle) {
  return call("cuModuleUnload", [&] {
    expect_context(current_context(), *find_resource<Module>(handle)->context, "module");
    auto module = take_resource<Module>(handle);
    module->context->check();
    if (!module->launches.observed()) report("cuModuleUnload: one of its kernels may still run");
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  return call("cuModuleGetFunction", [&] {
    auto module = find_resource<Module>(handle);
    module->context->check();
    const Entry* entry = module->program->entries;
    while (entry->name && std::strcmp(entry->name, name) != 0) ++entry;
    require(entry->name != nullptr, CUDA_ERROR_NOT_FOUND);
    auto& functions = global<Functions>();
    auto found = std::ranges::find_if(functions, [&](const Function& known) {
      return known.module == handle && known.entry == entry;
    });
    size_t index = found - functions.begin();
    if (index == functions.size()) functions.push_back({handle, entry});
    *function = reinterpret_cast<CUfunction>(index + 1);
  });
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* size) {
  return call("cuFuncGetParamInfo", [&] {
    const Entry& entry = *function_of(function).entry;
    require(index < entry.parameter_count);
    *offset = parameter_offset(entry, index);
    if (size) *size = entry.parameters[index].size;
  });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return call("cuFuncGetAttribute", [&] {
    const std::map<CUfunction_attribute, int> values{
        {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kMaxBlockThreads},
        {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 0},
        {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function_of(function).max_shared_bytes}};
    require(values.contains(attribute), CUDA_ERROR_NOT_SUPPORTED);
    *value = values.at(attribute);
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return call("cuFuncSetAttribute", [&] {
    require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, CUDA_ERROR_NOT_SUPPORTED);
    require(value >= 0 && value <= kMaxSharedBytes);
    function_of(function).max_shared_bytes = value;
  });
}

CUresult cuLaunchKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream_handle, void** arguments, void** extra) {
  return call("cuLaunchKernel", [&] {
    auto stream = stream_for_work(stream_handle);
    const Function& function = function_of(handle);
    auto module = find_resource<Module>(function.module);
    expect_context(*stream->context, *module->context, "kernel");
    auto launch = std::make_shared<Launch>(Launch{module->program,
                                                  function.entry,
                                                  {grid_x, grid_y, grid_z},
                                                  {block_x, block_y, block_z},
                                                  shared_bytes});
    check_shape(*launch, function);
    require(!arguments || !extra);
    copy_arguments(*launch, extra ? unpack(*function.entry, extra).data() : arguments);
    translate_pointers(*launch, *stream->context);
    auto step = submit(stream, function.entry->name,
                       [launch](const auto& step) { return execute(*launch, step); });
    for (const Operand& operand : launch->operands) operand.allocation->note_use(*step);
    module->launches.add(*step);
  });
}
