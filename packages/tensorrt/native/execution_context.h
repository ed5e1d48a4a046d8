#pragma once

#include <NvInferRuntime.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "engine.h"
#include "primary_context.h"
#include "tensorport/lane.h"

namespace tensorport::tensorrt {

/// Where TensorRT writes one output: at the caller's address, or in scratch memory if the caller
/// has none. TensorRT calls it inside `enqueueV3`.
class OutputSink final : public nvinfer1::IOutputAllocator {
 public:
  explicit OutputSink(const PrimaryContext& gpu) : scratch_(gpu) {}

  /// Starts a run, and returns the address to give TensorRT.
  void* begin(void* target, const Shape& expected);

  void* reallocateOutputAsync(const char* name, void* current, uint64_t size, uint64_t alignment,
                              cudaStream_t stream) noexcept override;
  void notifyShape(const char* name, const nvinfer1::Dims& dims) noexcept override;

  void rethrow() const;
  [[nodiscard]] const void* address() const { return address_; }
  [[nodiscard]] const std::optional<nvinfer1::Dims>& notified() const { return notified_; }

 private:
  Scratch scratch_;
  void* address_ = nullptr;
  std::optional<nvinfer1::Dims> notified_;
  std::exception_ptr thrown_;
};

/// The state of one run at a time, with the thread for it. Each method has finished with the stream
/// and the memory that it was given when it returns or throws. Destroying it is slow.
class ExecutionContext {
 public:
  explicit ExecutionContext(std::shared_ptr<Engine> engine);
  ExecutionContext(const ExecutionContext&) = delete;
  ExecutionContext& operator=(const ExecutionContext&) = delete;
  ~ExecutionContext() { engine_->gpu().enter(); }

  /// Gives the outputs' shapes, with -1 for a size that depends on data.
  std::vector<Shape> reshape(CUstream stream, int profile, const std::vector<Shape>& inputs);

  /// Gives the outputs' actual shapes. An address is null if its tensor is empty or of unknown
  /// size.
  std::vector<Shape> execute(CUstream stream, const std::vector<void*>& inputs,
                             const std::vector<void*>& outputs);

  /// Copies each output of the last run that has a length above zero out of scratch memory.
  void collect(CUstream stream, const std::vector<void*>& targets,
               const std::vector<size_t>& byteLengths);

  [[nodiscard]] Lane& lane() { return lane_; }

 private:
  void bind(const std::vector<void*>& inputs, const std::vector<void*>& outputs);

  // Each outlives those that follow it.
  std::shared_ptr<Engine> engine_;
  /// TensorRT wants even an empty input to have an address of its own.
  std::deque<Scratch> placeholders_;
  std::deque<OutputSink> sinks_;
  std::unique_ptr<nvinfer1::IExecutionContext> context_;

  std::vector<Shape> outputShapes_;
  Lane lane_;
};

}  // namespace tensorport::tensorrt
