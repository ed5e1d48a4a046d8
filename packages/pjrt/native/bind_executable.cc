#include <napi.h>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bindings.h"
#include "buffer.h"
#include "client.h"
#include "executable.h"
#include "js_named_values.h"
#include "store.h"
#include "tensorport/bind_reads.h"
#include "tensorport/host_memory.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"

namespace tensorport::pjrt {
namespace {

/// A new executable, with what JavaScript needs to work out its signature.
struct Loaded {
  explicit Loaded(std::shared_ptr<Executable> given)
      : executable(std::move(given)),
        replicas(executable->replicas()),
        partitions(executable->partitions()),
        devices(executable->devices()),
        fingerprint(executable->fingerprint()),
        program(executable->optimizedProgram()) {}

  std::shared_ptr<Executable> executable;
  size_t replicas;
  size_t partitions;
  std::vector<size_t> devices;
  std::string fingerprint;
  ProgramCode program;
};

Napi::Value describeLoaded(Napi::Env env, Loaded loaded) {
  // PJRT does not say what an executable holds. This estimate also has it freed on a lane.
  const size_t byteLength = kSlowFreeBytes + loaded.program.code.bytes().size();
  auto result = Napi::Object::New(env);
  result.Set("replicas", loaded.replicas);
  result.Set("partitions", loaded.partitions);
  result.Set("devices", toArray(env, loaded.devices, [env](size_t position) {
               return Napi::Value::From(env, position);
             }));
  result.Set("fingerprint", copyToUint8Array(env, std::as_bytes(std::span(loaded.fingerprint))));
  result.Set("format", loaded.program.format);
  result.Set("program", handOver(env, std::move(loaded.program.code)));
  result.Set("handle", handlesOf(env).add(std::move(loaded.executable), byteLength));
  return result;
}

Napi::Value compile(const Napi::CallbackInfo& info) {
  Handles& handles = handlesOf(info.Env());
  const auto client = handles.get<Client>(info[0]);
  auto work = [client, format = toString(info[1]), code = HostMemory::copyOf(viewBytes(info[2])),
               options = HostMemory::copyOf(viewBytes(info[3])),
               constants = handles.getAll<Buffer>(info[4])] {
    return Loaded(Executable::compile(client, format, code.bytes(), options.bytes(), constants));
  };
  return submit(info.Env(), client->compiles(), std::move(work), describeLoaded);
}

Napi::Value load(const Napi::CallbackInfo& info) {
  Handles& handles = handlesOf(info.Env());
  const auto client = handles.get<Client>(info[0]);
  auto work = [client, serialized = HostMemory::copyOf(viewBytes(info[1])),
               constants = handles.getAll<Buffer>(info[2])] {
    return Loaded(Executable::load(client, serialized.bytes(), constants));
  };
  return submit(info.Env(), client->compiles(), std::move(work), describeLoaded);
}

/// Calls one of an executable's methods on the lane for compiles.
template <auto kMethod, auto kFinish>
Napi::Value query(const Napi::CallbackInfo& info) {
  const auto executable = argument<Executable>(info, 0);
  auto work = [executable] { return std::invoke(kMethod, *executable); };
  return submit(info.Env(), executable->client().compiles(), std::move(work), kFinish);
}

Napi::Value describePlan(Napi::Env env, const MemoryPlan& plan) {
  return describeNamedValues(env, {plan.begin(), plan.end()});
}

RunRequest toRequest(Napi::Value device, Napi::Value inputs, Napi::Value reusable) {
  return {.device = toSize(device),
          .inputs = handlesOf(inputs.Env()).getAll<Buffer>(inputs),
          .reusable = toIntegers(reusable)};
}

Napi::Value run(const Napi::CallbackInfo& info) {
  const auto executable = argument<Executable>(info, 0);
  auto work = [executable, request = toRequest(info[1], info[2], info[3])] {
    return executable->run(request);
  };
  Lane& lane = executable->client().runs(toSize(info[1]));
  return submit(info.Env(), lane, std::move(work), shareBuffers<Buffer>);
}

Napi::Value runSync(const Napi::CallbackInfo& info) {
  const Store::Blocking blocking;
  const auto executable = argument<Executable>(info, 0);
  return shareBuffers(info.Env(), executable->run(toRequest(info[1], info[2], info[3])));
}

Napi::Value runAcross(const Napi::CallbackInfo& info) {
  const auto executable = argument<Executable>(info, 0);
  const auto fromFields = [](Napi::Value list) {
    const auto fields = list.As<Napi::Array>();
    return toRequest(fields.Get(0U), fields.Get(1), fields.Get(2));
  };
  auto work = [executable, requests = toVector(info[1], fromFields)] {
    return executable->runAcross(requests);
  };
  const auto finish = [](Napi::Env env, const std::vector<Buffers>& results) {
    return toArray(env, results,
                   [env](const Buffers& outputs) { return shareBuffers(env, outputs); });
  };
  // These all share a lane: collectives hang unless every device starts them in the same order.
  return submit(info.Env(), executable->client().runs(0), std::move(work), finish);
}

}  // namespace

void bindExecutable(Napi::Object exports) {
  Environment::define<compile>(exports, "compile");
  Environment::define<load>(exports, "load");
  Environment::define<query<&Executable::serialize, handOver>>(exports, "serialize");
  Environment::define<query<&Executable::costAnalysis, describeNamedValues>>(exports,
                                                                             "costAnalysis");
  Environment::define<query<&Executable::memoryPlan, describePlan>>(exports, "memoryPlan");
  Environment::define<runAcross>(exports, "runAcross");
  Environment::define<run>(exports, "run");
  Environment::define<runSync>(exports, "runSync");
}

}  // namespace tensorport::pjrt
