#include "executable.h"

#include <algorithm>
#include <exception>
#include <string_view>
#include <utility>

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

}  // namespace

Executable::Executable(std::shared_ptr<Client> client, Owned<PJRT_LoadedExecutable> handle,
                       Buffers constants)
    : client_(std::move(client)),
      constants_(std::move(constants)),
      handle_(std::move(handle)),
      program_(programOf(client_->api(), handle_.get())),
      outputCount_(outputCountOf(client_->api(), program_.get())) {}

std::shared_ptr<Executable> Executable::compile(const std::shared_ptr<Client>& client,
                                                std::span<std::byte> code,
                                                std::span<const std::byte> options,
                                                Buffers constants) {
  constexpr std::string_view kFormat = "mlir";
  const PJRT_Program program{.struct_size = sizeof(program),
                             .code = reinterpret_cast<char*>(code.data()),
                             .code_size = code.size(),
                             .format = kFormat.data(),
                             .format_size = kFormat.size()};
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
  execute({&request, 1}, {.argument_lists = &argumentList,
                          .output_lists = &outputList,
                          .device_complete_events = &done,
                          .execute_device = client_->device(request.device)});
  OwnedBuffers owned = ownAll(outputs);
  client_->api().await(done);
  return adopt(std::move(owned));
}

std::vector<Buffers> Executable::runAcross(std::span<const RunRequest> requests) const {
  const size_t count = requests.size();
  std::vector<std::vector<PJRT_Buffer*>> arguments(count);
  std::vector<std::vector<PJRT_Buffer*>> outputs(count, std::vector<PJRT_Buffer*>(outputCount_));
  std::vector<PJRT_Buffer* const*> argumentLists(count);
  std::vector<PJRT_Buffer**> outputLists(count);
  for (size_t device = 0; device < count; ++device) {
    arguments[device] = argumentsFor(requests[device]);
    argumentLists[device] = arguments[device].data();
    outputLists[device] = outputs[device].data();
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
      OwnedBuffers owned = ownAll(outputs[device]);
      client_->api().await(done[device]);
      results.push_back(adopt(std::move(owned)));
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
  const std::vector<int64_t> protect = protectedPositions(requests);
  PJRT_ExecuteOptions options{.struct_size = sizeof(options),
                              .non_donatable_input_indices = protect.data(),
                              .num_non_donatable_input_indices = protect.size()};
  args.executable = handle_.get();
  args.options = &options;
  args.num_devices = requests.size();
  args.num_args = requests.front().inputs.size() + constants_.size();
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

Executable::OwnedBuffers Executable::ownAll(std::span<PJRT_Buffer* const> outputs) const {
  OwnedBuffers owned;
  owned.reserve(outputs.size());
  for (PJRT_Buffer* output : outputs) {
    owned.push_back(own(client_->api(), output));
  }
  return owned;
}

Buffers Executable::adopt(OwnedBuffers outputs) const {
  Buffers buffers;
  buffers.reserve(outputs.size());
  for (Owned<PJRT_Buffer>& output : outputs) {
    buffers.push_back(std::make_shared<Buffer>(client_, std::move(output), Buffer::Fill::kDone));
  }
  return buffers;
}

}  // namespace tensorport::pjrt
