// Streams, events and host functions.
#include "../stream.h"

using namespace cuda_double;

namespace {

struct Event : Resource {
  std::string describe() const override { return "an event"; }

  bool timed = true;
  Clock captured;
  /// When the latest record was reached. It is null before the first.
  std::shared_ptr<Time> reached;
};

void query(const Context& context, const Clock& steps) {
  context.check();
  require(steps.finished(), CUDA_ERROR_NOT_READY);
  steps.observe();
}

}  // namespace

CUresult cuStreamCreate(CUstream* handle, unsigned flags) {
  return call("cuStreamCreate", [&] {
    current_context().check();
    require(flags == CU_STREAM_DEFAULT || flags == CU_STREAM_NON_BLOCKING);
    auto stream = std::make_shared<Stream>();
    stream->synchronizes_with_default = flags == CU_STREAM_DEFAULT;
    *handle = add_resource<CUstream>(stream);
  });
}

CUresult cuStreamDestroy(CUstream handle) {
  return call("cuStreamDestroy", [&] { take_resource<Stream>(handle)->context->check(); });
}

CUresult cuStreamQuery(CUstream handle) {
  return call("cuStreamQuery", [&] {
    auto stream = stream_of(handle);
    query(*stream->context, stream->clock);
  });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return call("cuStreamSynchronize", [&] {
    auto stream = stream_of(handle);
    synchronize(*stream->context, stream->clock);
  });
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned flags) {
  return call("cuStreamWaitEvent", [&] {
    require(flags == CU_EVENT_WAIT_DEFAULT);
    stream_for_work(handle)->clock.add(find_resource<Event>(event)->captured);
  });
}

CUresult cuLaunchHostFunc(CUstream handle, CUhostFn function, void* user) {
  return call("cuLaunchHostFunc", [&] {
    submit(stream_for_work(handle), "a host function", [=](const auto& step) {
      step->after.observe();
      Unlocked unlocked;
      in_host_function = true;
      function(user);
      in_host_function = false;
      return CUDA_SUCCESS;
    });
  });
}

CUresult cuEventCreate(CUevent* handle, unsigned flags) {
  return call("cuEventCreate", [&] {
    current_context().check();
    require((flags & ~(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING)) == 0);
    auto event = std::make_shared<Event>();
    event->timed = (flags & CU_EVENT_DISABLE_TIMING) == 0;
    *handle = add_resource<CUevent>(event);
  });
}

CUresult cuEventDestroy(CUevent handle) {
  return call("cuEventDestroy", [&] { take_resource<Event>(handle)->context->check(); });
}

CUresult cuEventRecord(CUevent handle, CUstream stream_handle) {
  return call("cuEventRecord", [&] {
    auto event = find_resource<Event>(handle);
    auto stream = stream_for_work(stream_handle);
    expect_context(*stream->context, *event->context, "event");
    event->reached = std::make_shared<Time>();
    submit(stream, "cuEventRecord", [reached = event->reached](const auto&) {
      *reached = std::chrono::steady_clock::now();
      return CUDA_SUCCESS;
    });
    event->captured = stream->clock;
  });
}

CUresult cuEventQuery(CUevent handle) {
  return call("cuEventQuery", [&] {
    auto event = find_resource<Event>(handle);
    query(*event->context, event->captured);
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  return call("cuEventSynchronize", [&] {
    auto event = find_resource<Event>(handle);
    synchronize(*event->context, event->captured);
  });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start_handle, CUevent end_handle) {
  return call("cuEventElapsedTime", [&] {
    auto start = find_resource<Event>(start_handle);
    auto end = find_resource<Event>(end_handle);
    require(start->context == end->context, CUDA_ERROR_INVALID_HANDLE);
    start->context->check();
    require(start->timed && end->timed && start->reached && end->reached,
            CUDA_ERROR_INVALID_HANDLE);
    require(start->captured.finished() && end->captured.finished(), CUDA_ERROR_NOT_READY);
    *milliseconds =
        std::chrono::duration<float, std::milli>(*end->reached - *start->reached).count();
  });
}
