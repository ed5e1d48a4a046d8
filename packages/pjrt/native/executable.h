#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api.h"
#include "buffer.h"
#include "client.h"
#include "named_values.h"
#include "tensorport/host_memory.h"

namespace tensorport::pjrt {

using Buffers = std::vector<std::shared_ptr<Buffer>>;

/// One run on one device, with its own hold on the inputs.
struct RunRequest {
  size_t device;
  Buffers inputs;
  /// The positions of the inputs that the run may overwrite, in order.
  std::vector<int64_t> reusable;
};

/// A program in the plugin's words, such as "hlo_with_config".
struct ProgramCode {
  std::string format;
  HostMemory code;
};

/// What the compiler expects a run to need on each device, in bytes, by name.
using MemoryPlan = std::map<std::string, int64_t>;

/// A loaded program and the constants for its last parameters. It never changes, so the runs that
/// share it may be on any threads. Every function here blocks.
class Executable {
 public:
  Executable(std::shared_ptr<Client> client, Owned<PJRT_LoadedExecutable> handle,
             Buffers constants);

  /// `format` is "mlir" for StableHLO as text or bytecode, or "hlo" for an HloModuleProto.
  /// `options` is a CompileOptionsProto.
  static std::shared_ptr<Executable> compile(const std::shared_ptr<Client>& client,
                                             std::string_view format, std::span<std::byte> code,
                                             std::span<const std::byte> options, Buffers constants);

  static std::shared_ptr<Executable> load(const std::shared_ptr<Client>& client,
                                          std::span<const std::byte> serialized, Buffers constants);

  [[nodiscard]] Client& client() const { return *client_; }

  [[nodiscard]] size_t replicas() const;
  [[nodiscard]] size_t partitions() const;
  /// The positions in the client of the devices that it is assigned to. None if it is portable.
  [[nodiscard]] std::vector<size_t> devices() const;
  /// Empty if the plugin has none.
  [[nodiscard]] std::string fingerprint() const;
  [[nodiscard]] NamedValues costAnalysis() const;
  [[nodiscard]] MemoryPlan memoryPlan() const;
  [[nodiscard]] ProgramCode optimizedProgram() const;
  [[nodiscard]] HostMemory serialize() const;

  /// The outputs are ready when it returns.
  [[nodiscard]] Buffers run(const RunRequest& request) const;

  /// Runs on all of `devices()` together, with a request for each.
  [[nodiscard]] std::vector<Buffers> runAcross(std::span<const RunRequest> requests) const;

 private:
  using OwnedBuffers = std::vector<Owned<PJRT_Buffer>>;

  [[nodiscard]] std::vector<PJRT_Buffer*> argumentsFor(const RunRequest& request) const;
  [[nodiscard]] std::vector<int64_t> protectedPositions(std::span<const RunRequest> requests) const;
  void execute(std::span<const RunRequest> requests, PJRT_LoadedExecutable_Execute_Args args) const;
  [[nodiscard]] OwnedBuffers roomForOutputs() const;
  [[nodiscard]] Buffers finish(std::span<PJRT_Buffer* const> outputs, OwnedBuffers owned,
                               PJRT_Event* done) const;

  std::shared_ptr<Client> client_;  // Declared first, so that it outlives the rest.
  Buffers constants_;
  Owned<PJRT_LoadedExecutable> handle_;
  Owned<PJRT_Executable> program_;
  size_t outputCount_;
  size_t hostBytesPerRun_;
};

}  // namespace tensorport::pjrt
