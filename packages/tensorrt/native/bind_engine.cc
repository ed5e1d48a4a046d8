// Engines and their runs. src/addon.ts describes the arguments and results.

#include <bit>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <utility>
#include <vector>

#include "bindings.h"
#include "engine.h"
#include "execution_context.h"
#include "tensorport/submit.h"
#include "tensorport/values.h"

namespace tensorport::tensorrt {
namespace {

/// A run borrows its stream and its tensors from the CUDA addon, which frees them when a worker
/// ends. Closing this first waits for the runs that have started, and keeps the rest from starting.
class Loans {
 public:
  template <typename Work>
  auto whileOpen(const Work& work) {
    const std::shared_lock lock(mutex_);
    if (isClosed_) {
      throw Error(kDisposed, "the thread that started the run has ended.");
    }
    return work();
  }

  void close() {
    const std::lock_guard lock(mutex_);
    isClosed_ = true;
  }

 private:
  std::shared_mutex mutex_;
  bool isClosed_ = false;
};

/// Hooks run newest first, so this one comes before the end of an addon that is already loaded.
Napi::Value guardLoans(const Napi::CallbackInfo& info) {
  auto loans = std::make_shared<Loans>();
  info.Env().AddCleanupHook([loans] { loans->close(); });
  return handlesOf(info.Env()).add(loans);
}

void* toAddress(Napi::Value value) {
  bool isLossless = false;
  return std::bit_cast<void*>(value.As<Napi::BigInt>().Uint64Value(&isLossless));
}

Napi::Value fromShape(Napi::Env env, const Shape& shape) {
  return toArray(env, shape,
                 [env](int64_t size) { return Napi::Number::New(env, static_cast<double>(size)); });
}

template <typename Shapes>
Napi::Value fromShapes(Napi::Env env, const Shapes& shapes) {
  return toArray(env, shapes, [env](const Shape& shape) { return fromShape(env, shape); });
}

Napi::Value describeEngine(Napi::Env env, const std::shared_ptr<Engine>& engine) {
  const auto describe = [env](const Port& port) {
    auto result = Napi::Object::New(env);
    result.Set("name", port.name);
    result.Set("type", static_cast<int>(port.type));
    result.Set("shape", fromShape(env, port.shape));
    result.Set("ranges", toArray(env, port.ranges,
                                 [env](const auto& range) { return fromShapes(env, range); }));
    return result;
  };
  auto result = Napi::Object::New(env);
  result.Set("inputs", toArray(env, engine->inputs(), describe));
  result.Set("outputs", toArray(env, engine->outputs(), describe));
  result.Set("profileCount", engine->profileCount());
  result.Set("handle", handlesOf(env).add(engine));
  return result;
}

Napi::Value loadEngine(const Napi::CallbackInfo& info) {
  auto work = [library = argument<Library>(info, 0), driver = toString(info[1]),
               ordinal = static_cast<int>(toSize(info[2])), plan = argument<HostMemory>(info, 3),
               kernels = argument<HostMemory>(info, 4)] {
    return makeDisposedLater<Engine>(*library, driver, ordinal, plan->bytes(), kernels->bytes());
  };
  Lane lane;
  return submit(info.Env(), lane, std::move(work), describeEngine);
}

Napi::Value saveKernels(const Napi::CallbackInfo& info) {
  auto work = [engine = argument<Engine>(info, 0)] { return engine->saveKernels(); };
  Lane lane;
  return submit(info.Env(), lane, std::move(work), handOver);
}

/// Calls `work` here if the first argument is true, and otherwise on `lane`.
template <typename Work, typename Finish>
Napi::Value perform(const Napi::CallbackInfo& info, Lane& lane, Work work, Finish finish) {
  if (info[0].As<Napi::Boolean>()) {
    return finish(info.Env(), work());
  }
  return submit(info.Env(), lane, std::move(work), finish);
}

Napi::Value createContext(const Napi::CallbackInfo& info) {
  auto work = [engine = argument<Engine>(info, 1)] {
    return makeDisposedLater<ExecutionContext>(engine);
  };
  Lane lane;
  return perform(info, lane, std::move(work),
                 [](Napi::Env env, const auto& context) { return handlesOf(env).add(context); });
}

/// A step of a run, whose arguments start with `isBlocking`, the loans, a context and a stream.
template <typename Step>
Napi::Value performStep(const Napi::CallbackInfo& info, Step step) {
  // Not const, so that the job's hold on it moves, and ends before JavaScript hears of the result.
  auto context = argument<ExecutionContext>(info, 2);
  auto work = [loans = argument<Loans>(info, 1), context,
               stream = static_cast<CUstream>(toAddress(info[3])), step = std::move(step)] {
    return loans->whileOpen([&] { return step(*context, stream); });
  };
  return perform(info, context->lane(), std::move(work), fromShapes<std::vector<Shape>>);
}

Napi::Value reshape(const Napi::CallbackInfo& info) {
  return performStep(info, [profile = static_cast<int>(toSize(info[4])),
                            shapes = toVector(info[5], toIntegers<int64_t>)](
                               ExecutionContext& context, CUstream stream) {
    return context.reshape(stream, profile, shapes);
  });
}

Napi::Value execute(const Napi::CallbackInfo& info) {
  return performStep(
      info, [inputs = toVector(info[4], toAddress), outputs = toVector(info[5], toAddress)](
                ExecutionContext& context, CUstream stream) {
        return context.execute(stream, inputs, outputs);
      });
}

Napi::Value collect(const Napi::CallbackInfo& info) {
  return performStep(
      info, [targets = toVector(info[4], toAddress), byteLengths = toVector(info[5], toSize)](
                ExecutionContext& context, CUstream stream) {
        context.collect(stream, targets, byteLengths);
        return std::vector<Shape>{};
      });
}

}  // namespace

void bindEngine(Napi::Object exports) {
  Environment::define<guardLoans>(exports, "guardLoans");
  Environment::define<loadEngine>(exports, "loadEngine");
  Environment::define<saveKernels>(exports, "saveKernels");
  Environment::define<createContext>(exports, "createContext");
  Environment::define<reshape>(exports, "reshape");
  Environment::define<execute>(exports, "execute");
  Environment::define<collect>(exports, "collect");
}

}  // namespace tensorport::tensorrt
