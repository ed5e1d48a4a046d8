#include <napi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "bindings/bindings.h"
#include "bindings/client.h"
#include "program/program.h"
#include "schedule/run.h"
#include "tensorport/bind_reads.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"

namespace tensorport::cpu {
namespace {

/// Gives the whole numbers of a list one after another.
struct Numbers {
  std::span<const double> list;
  size_t at = 0;

  int64_t operator()() {
    if (at == list.size()) {
      throw Error(kInternal, "a list of tensors reached the addon cut short.");
    }
    return static_cast<int64_t>(list[at++]);
  }
};

/// Reads a `TensorList`.
Arguments toArguments(Napi::Value value) {
  const auto list = value.As<Napi::Float64Array>();
  Numbers next{{list.Data(), list.ElementLength()}};
  Handles& handles = handlesOf(value.Env());
  Arguments arguments;
  arguments.buffers.resize(static_cast<size_t>(next()));
  for (size_t position = 0; position < arguments.buffers.size(); ++position) {
    std::shared_ptr<Buffer>& buffer = arguments.buffers[position];
    const auto handle = Napi::Number::New(value.Env(), static_cast<double>(next()));
    buffer = Buffer::pin(handles.get<Buffer>(handle));
    arguments.origins.push_back(Origin::of(*buffer));
    if (next() != 0 && buffer->lender() == nullptr && buffer->prefix() == nullptr) {
      arguments.reusable.push_back(position);
      buffer->donatedHandle = handle.Uint32Value();
    }
    for (int64_t axes = next(); axes > 0; --axes) {
      arguments.shapes.push_back(next());
    }
  }
  return arguments;
}

/// Gives an `Output`. V8 counts a cache once, with its newest tensor.
Napi::Value shareOutput(Napi::Env env, const std::shared_ptr<Buffer>& buffer) {
  buffer->isComputed = true;
  if (buffer->prefix() == nullptr) {
    return handlesOf(env).addAgain(buffer->donatedHandle, buffer, buffer->byteLength());
  }
  Cache& cache = *buffer->prefix()->cache;
  const size_t byteLength = cache.room()->bytes().size();
  handlesOf(env).discount(cache.countedHandle);
  // The rows of a tensor that was disposed are free for the very next run.
  cache.countedHandle =
      handlesOf(env).add(buffer, byteLength, /*isQuickToDestroy=*/true).Uint32Value();
  const std::array numbers{static_cast<double>(cache.countedHandle), static_cast<double>(cache.id),
                           static_cast<double>(byteLength)};
  return toArray(env, numbers, [env](double number) { return Napi::Number::New(env, number); });
}

Napi::Value shareOutputs(Napi::Env env, const Buffers& buffers) {
  return toArray(env, buffers, [env](const auto& buffer) { return shareOutput(env, buffer); });
}

/// A run whose end settles a promise.
class PromisedRun final : public Run {
 public:
  using Promised = Settlement<Buffers, decltype(&shareOutputs)>;

  using Run::Run;

  void finish() noexcept override {
    auto take = [this] { return takeOutputs(); };
    settlement->fill(take);
    completions->send(std::move(settlement));
  }

  std::shared_ptr<Completions> completions;
  std::unique_ptr<Promised> settlement;
};

/// What the three arguments of a `Request` stand for.
struct Request {
  explicit Request(const Napi::CallbackInfo& info) : Request(info, toArguments(info[2])) {}

  Request(const Napi::CallbackInfo& info, Arguments given)
      : client(argument<Client>(info, 0)),
        program(argument<Program>(info, 1)),
        inputs(std::move(given)),
        layout(program->layOut(inputs)) {}

  std::shared_ptr<Client> client;
  std::shared_ptr<Program> program;
  Arguments inputs;
  std::shared_ptr<const Layout> layout;
};

Napi::Value load(const Napi::CallbackInfo& info) {
  const auto client = argument<Client>(info, 0);
  auto work = [entries = argument<HostMemory>(info, 1), texts = toString(info[2]),
               constants = toArguments(info[3]), set = client->instructionSet,
               threadCount = client->scheduler->threadCount()]() mutable {
    const Tape tape(entries->bytes(), texts, set);
    return makeDisposedLater<Program>(tape, std::move(constants), threadCount);
  };
  const auto share = [](Napi::Env env, std::shared_ptr<Program> program) {
    return handlesOf(env).add(std::move(program));
  };
  return submit(info.Env(), client->loads, std::move(work), share);
}

void writeMeasures(const Layout& layout, Napi::Float64Array answer) {
  size_t at = 0;
  const auto write = [&](int64_t number) {
    if (at == answer.ElementLength()) {
      throw Error(kInternal, "a run's outputs have more axes than its program's.");
    }
    answer[at++] = static_cast<double>(number);
  };
  write(layout.outputBytes);
  write(layout.plan->arenaBytes);
  const double work = layout.plan->work;
  write(layout.plan->function->pace.isBrief(work) ? (Pace::isInDoubt(work) ? 1 : 2) : 0);
  for (const size_t value : layout.plan->outputs) {
    const Plan::Region& region = layout.plan->regionOf(value);
    write(region.home == Plan::Region::Home::kParameter ? region.position : -1);
    for (const int64_t size : layout.plan->views[value].shape) {
      write(size);
    }
  }
}

Napi::Value measure(const Napi::CallbackInfo& info) {
  writeMeasures(*Request(info).layout, info[3].As<Napi::Float64Array>());
  return {};
}

Buffers runHere(Request& request) {
  Run run(request.program, request.layout, std::move(request.inputs.buffers));
  request.client->scheduler->runHere(run);
  return run.takeOutputs();
}

Napi::Value runSync(const Napi::CallbackInfo& info) {
  Request request(info);
  return shareOutputs(info.Env(), runHere(request));
}

Napi::Value runOnPool(Napi::Env env, Request& request, int64_t id) {
  auto run = std::make_unique<PromisedRun>(request.program, request.layout,
                                           std::move(request.inputs.buffers));
  napi_deferred deferred = nullptr;
  napi_value promise = nullptr;
  NAPI_THROW_IF_FAILED(env, napi_create_promise(env, &deferred, &promise), {});
  const std::shared_ptr<Completions>& completions = Environment::of(env).completions();
  run->id = id;
  run->completions = completions;
  run->settlement = std::make_unique<PromisedRun::Promised>(deferred, shareOutputs);
  request.client->scheduler->submit(std::move(run));
  completions->expect(env);
  return {env, promise};
}

Napi::Value runLater(const Napi::CallbackInfo& info) {
  Request request(info);
  return runOnPool(info.Env(), request, info[3].As<Napi::Number>().Int64Value());
}

/// Reads a `Parcel`, and copies its inputs.
Arguments unpack(std::span<const std::byte> parcel, Numbers& next) {
  Arguments arguments;
  for (int64_t count = next(); count > 0; --count) {
    const auto byteOffset = static_cast<size_t>(next());
    const auto byteLength = static_cast<size_t>(next());
    checkRange(byteOffset, byteLength, parcel.size());
    const auto buffer = std::make_shared<Buffer>(Block::toFill(byteLength));
    HostMemory::copyBytes(parcel.subspan(byteOffset, byteLength), buffer->bytes());
    arguments.buffers.push_back(buffer);
    arguments.origins.push_back(Origin::of(*buffer));
    for (int64_t axes = next(); axes > 0; --axes) {
      arguments.shapes.push_back(next());
    }
  }
  return arguments;
}

Napi::Value runParcel(const Napi::CallbackInfo& info) {
  const std::span<std::byte> parcel = viewBytes(info[2]);
  const std::span<double> header(reinterpret_cast<double*>(parcel.data()),
                                 parcel.size() / sizeof(double));
  Numbers next{header};
  const int64_t mostBytes = next();
  Request request(info, unpack(parcel, next));
  const Plan& plan = *request.layout->plan;
  if (!plan.growths.empty() || request.layout->outputBytes > mostBytes - plan.arenaBytes) {
    return Napi::Boolean::New(info.Env(), false);
  }
  writeMeasures(*request.layout, info[3].As<Napi::Float64Array>());
  if (!plan.function->pace.isBrief(plan.work)) {
    return runOnPool(info.Env(), request, /*id=*/0);
  }
  checkRange(next.at, plan.outputs.size(), header.size());
  for (const std::shared_ptr<Buffer>& output : runHere(request)) {
    header[next.at++] = shareOutput(info.Env(), output).As<Napi::Number>().DoubleValue();
  }
  return Napi::Boolean::New(info.Env(), true);
}

Napi::Value abortRun(const Napi::CallbackInfo& info) {
  argument<Client>(info, 0)->scheduler->abort(info[1].As<Napi::Number>().Int64Value());
  return {};
}

}  // namespace

void bindProgram(Napi::Object exports) {
  Environment::define<load>(exports, "load");
  Environment::define<measure>(exports, "measure");
  Environment::define<runSync>(exports, "runSync");
  Environment::define<runParcel>(exports, "runParcel");
  Environment::define<runLater>(exports, "run");
  Environment::define<abortRun>(exports, "abort");
}

}  // namespace tensorport::cpu
