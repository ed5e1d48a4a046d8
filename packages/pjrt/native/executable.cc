#include "executable.h"

#include <algorithm>
#include <exception>
#include <string_view>
#include <utility>

#include "kernels/ordering.h"
#include "tensorport/memory_limit.h"

namespace tensorport::pjrt {
namespace {

Owned<PJRT_Executable> programOf(Api api, PJRT_LoadedExecutable* loaded) {
  const auto found =
      api.call(&PJRT_Api::PJRT_LoadedExecutable_GetExecutable, {.loaded_executable = loaded});
  return own(api, found.executable);
}

size_t outputCountOf(Api api, PJRT_Executable* program) {
  return api.call(&PJRT_Api::PJRT_Executable_NumOutputs, {.executable = program}).num_outputs;
}

/// What a run allocates on each device, or 0 if the plugin does not say.
size_t bytesPerRunOf(Api api, PJRT_Executable* program) {
  try {
    const auto stats =
        api.call(&PJRT_Api::PJRT_Executable_GetCompiledMemoryStats, {.executable = program});
    const int64_t fresh = stats.output_size_in_bytes - stats.alias_size_in_bytes;
    return static_cast<size_t>(std::max<int64_t>(fresh, 0)) +
           static_cast<size_t>(stats.temp_size_in_bytes);
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace

Executable::Executable(std::shared_ptr<Client> client, Owned<PJRT_LoadedExecutable> handle,
                       Buffers constants)
    : client_(std::move(client)),
      constants_(std::move(constants)),
      handle_(std::move(handle)),
      program_(programOf(client_->api(), handle_.get())),
      outputCount_(outputCountOf(client_->api(), program_.get())),
      hostBytesPerRun_(client_->hasHostMemory() ? bytesPerRunOf(client_->api(), program_.get())
                                                : 0) {}

std::shared_ptr<Executable> Executable::compile(const std::shared_ptr<Client>& client,
                                                std::string_view format, std::span<std::byte> code,
                                                std::span<const std::byte> options,
                                                Buffers constants) {
  const PJRT_Program program{.struct_size = sizeof(program),
                             .code = reinterpret_cast<char*>(code.data()),
                             .code_size = code.size(),
                             .format = format.data(),
                             .format_size = format.size()};
  const Api api = client->api();
  const auto compiled = api.call(&PJRT_Api::PJRT_Client_Compile,
                                 {.client = client->handle(),
                                  .program = &program,
                                  .compile_options = reinterpret_cast<const char*>(options.data()),
                                  .compile_options_size = options.size()});
  return std::make_shared<Executable>(client, own(api, compiled.executable), std::move(constants));
}

std::shared_ptr<Executable> Executable::load(const std::shared_ptr<Client>& client,
                                             std::span<const std::byte> serialized,
                                             Buffers constants) {
  const Api api = client->api();
  const auto loaded =
      api.call(&PJRT_Api::PJRT_Executable_DeserializeAndLoad,
               {.client = client->handle(),
                .serialized_executable = reinterpret_cast<const char*>(serialized.data()),
                .serialized_executable_size = serialized.size()});
  return std::make_shared<Executable>(client, own(api, loaded.loaded_executable),
                                      std::move(constants));
}

size_t Executable::replicas() const {
  const Api api = client_->api();
  return api.call(&PJRT_Api::PJRT_Executable_NumReplicas, {.executable = program_.get()})
      .num_replicas;
}

size_t Executable::partitions() const {
  const Api api = client_->api();
  return api.call(&PJRT_Api::PJRT_Executable_NumPartitions, {.executable = program_.get()})
      .num_partitions;
}

std::vector<size_t> Executable::devices() const {
  const auto listed = client_->api().call(&PJRT_Api::PJRT_LoadedExecutable_AddressableDevices,
                                          {.executable = handle_.get()});
  std::vector<size_t> positions;
  for (PJRT_Device* device :
       std::span(listed.addressable_devices, listed.num_addressable_devices)) {
    size_t position = 0;
    while (client_->device(position) != device) {
      ++position;
    }
    positions.push_back(position);
  }
  return positions;
}

std::string Executable::fingerprint() const {
  try {
    const auto found =
        client_->api().call(&PJRT_Api::PJRT_Executable_Fingerprint, {.executable = program_.get()});
    return {found.executable_fingerprint, found.executable_fingerprint_size};
  } catch (const Error&) {
    return {};
  }
}

NamedValues Executable::costAnalysis() const {
  const auto found = client_->api().call(&PJRT_Api::PJRT_Executable_GetCostAnalysis,
                                         {.executable = program_.get()});
  return copyNamedValues({found.properties, found.num_properties});
}

MemoryPlan Executable::memoryPlan() const {
  const auto stats = client_->api().call(&PJRT_Api::PJRT_Executable_GetCompiledMemoryStats,
                                         {.executable = program_.get()});
  return {{"codeBytes", stats.generated_code_size_in_bytes},
          {"argumentBytes", stats.argument_size_in_bytes},
          {"outputBytes", stats.output_size_in_bytes},
          {"aliasedBytes", stats.alias_size_in_bytes},
          {"temporaryBytes", stats.temp_size_in_bytes},
          {"peakBytes", stats.peak_memory_in_bytes}};
}

ProgramCode Executable::optimizedProgram() const {
  PJRT_Program program{.struct_size = sizeof(program)};
  const auto fetch = [&] {
    client_->api().call(&PJRT_Api::PJRT_Executable_OptimizedProgram,
                        {.executable = program_.get(), .program = &program});
  };
  fetch();  // With nowhere to put the code, it gives only the size.
  HostMemory code(program.code_size);
  program.code = reinterpret_cast<char*>(code.bytes().data());
  fetch();
  return {.format = {program.format, program.format_size}, .code = std::move(code)};
}

HostMemory Executable::serialize() const {
  const auto saved =
      client_->api().call(&PJRT_Api::PJRT_Executable_Serialize, {.executable = program_.get()});
  const std::unique_ptr<PJRT_SerializedExecutable, void (*)(PJRT_SerializedExecutable*)> owner(
      saved.serialized_executable, saved.serialized_executable_deleter);
  return HostMemory::copyOf(
      std::as_bytes(std::span(saved.serialized_bytes, saved.serialized_bytes_size)));
}

Buffers Executable::run(const RunRequest& request) const {
  const std::vector<PJRT_Buffer*> arguments = argumentsFor(request);
  std::vector<PJRT_Buffer*> outputs(outputCount_);
  PJRT_Buffer* const* argumentList = arguments.data();
  PJRT_Buffer** outputList = outputs.data();
  PJRT_Event* done = nullptr;
  OwnedBuffers owned = roomForOutputs();
  execute({&request, 1}, {.argument_lists = &argumentList,
                          .output_lists = &outputList,
                          .device_complete_events = &done,
                          .execute_device = client_->device(request.device)});
  return finish(outputs, std::move(owned), done);
}

std::vector<Buffers> Executable::runAcross(std::span<const RunRequest> requests) const {
  const size_t count = requests.size();
  std::vector<std::vector<PJRT_Buffer*>> arguments(count);
  std::vector<std::vector<PJRT_Buffer*>> outputs(count, std::vector<PJRT_Buffer*>(outputCount_));
  std::vector<PJRT_Buffer* const*> argumentLists(count);
  std::vector<PJRT_Buffer**> outputLists(count);
  std::vector<OwnedBuffers> owned(count);
  for (size_t device = 0; device < count; ++device) {
    arguments[device] = argumentsFor(requests[device]);
    argumentLists[device] = arguments[device].data();
    outputLists[device] = outputs[device].data();
    owned[device] = roomForOutputs();
  }
  std::vector<PJRT_Event*> done(count);
  execute(requests, {.argument_lists = argumentLists.data(),
                     .output_lists = outputLists.data(),
                     .device_complete_events = done.data()});

  // Even after a failure, every device must have stopped before its inputs are let go.
  std::vector<Buffers> results;
  std::exception_ptr failure;
  for (size_t device = 0; device < count; ++device) {
    try {
      results.push_back(finish(outputs[device], std::move(owned[device]), done[device]));
    } catch (...) {
      failure = failure ? failure : std::current_exception();
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
  return results;
}

/// Fills in the rest of `args`, and starts the run.
void Executable::execute(std::span<const RunRequest> requests,
                         PJRT_LoadedExecutable_Execute_Args args) const {
  checkFitsInMemory("the run", hostBytesPerRun_ * requests.size());
  const std::vector<int64_t> protect = protectedPositions(requests);
  PJRT_ExecuteOptions options{.struct_size = sizeof(options),
                              .non_donatable_input_indices = protect.data(),
                              .num_non_donatable_input_indices = protect.size()};
  args.executable = handle_.get();
  args.options = &options;
  args.num_devices = requests.size();
  args.num_args = requests.front().inputs.size() + constants_.size();
  kernels::happensBefore(&kernels::kRunOrder);
  client_->api().call(&PJRT_Api::PJRT_LoadedExecutable_Execute, args);
}

std::vector<PJRT_Buffer*> Executable::argumentsFor(const RunRequest& request) const {
  std::vector<PJRT_Buffer*> arguments;
  arguments.reserve(request.inputs.size() + constants_.size());
  for (const Buffers* group : {&request.inputs, &constants_}) {
    for (const auto& buffer : *group) {
      arguments.push_back(buffer->handle());
    }
  }
  return arguments;
}

/// A program may alias any parameter to an output, and then overwrites it unless it is listed here.
/// One list serves all devices.
std::vector<int64_t> Executable::protectedPositions(std::span<const RunRequest> requests) const {
  const auto count = static_cast<int64_t>(requests.front().inputs.size() + constants_.size());
  std::vector<int64_t> positions;
  positions.reserve(count);
  for (int64_t position = 0; position < count; ++position) {
    const auto allowsReuse = [position](const RunRequest& request) {
      return std::ranges::binary_search(request.reusable, position) &&
             !request.inputs.at(position)->isBorrowed();
    };
    if (!std::ranges::all_of(requests, allowsReuse)) {
      positions.push_back(position);
    }
  }
  return positions;
}

/// Made before a run starts, so that no failure to allocate lets go of inputs that are in use.
Executable::OwnedBuffers Executable::roomForOutputs() const {
  OwnedBuffers owned;
  owned.reserve(outputCount_);
  return owned;
}

/// Waits for one device's part of a run, and frees its outputs if it fails.
Buffers Executable::finish(std::span<PJRT_Buffer* const> outputs, OwnedBuffers owned,
                           PJRT_Event* done) const {
  for (PJRT_Buffer* output : outputs) {
    owned.push_back(own(client_->api(), output));
  }
  client_->api().await(done);
  kernels::happensAfter(&kernels::kRunOrder);
  Buffers buffers;
  buffers.reserve(owned.size());
  for (Owned<PJRT_Buffer>& output : owned) {
    buffers.push_back(std::make_shared<Buffer>(client_, std::move(output), Buffer::Fill::kDone));
  }
  return buffers;
}

}  // namespace tensorport::pjrt
