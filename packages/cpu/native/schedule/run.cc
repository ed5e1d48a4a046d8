#include "schedule/run.h"

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "memory/block.h"
#include "tensorport/error.h"

namespace tensorport::cpu {

void Run::open(std::byte* arena) {
  const Plan& plan = this->plan();
  const auto isNew = [&plan](size_t value) {
    return plan.regionOf(value).home == Plan::Region::Home::kOutput;
  };
  std::vector<size_t> byteLengths;
  for (const size_t value : plan.outputs) {
    if (isNew(value)) {
      byteLengths.push_back(static_cast<size_t>(plan.regionOf(value).byteLength));
    }
  }
  std::vector<Block> blocks = Block::toFillEach(byteLengths);
  auto block = blocks.begin();
  for (const size_t value : plan.outputs) {
    outputs_.push_back(isNew(value) ? std::make_shared<Buffer>(std::move(*block++))
                                    : inputs_[static_cast<size_t>(plan.regionOf(value).position)]);
  }

  const size_t parameterCount = plan.function->parameterCount;
  addresses_.reserve(parameterCount + outputs_.size());
  for (const Buffers* buffers :
       {&std::as_const(inputs_), &program_->constants(), &std::as_const(outputs_)}) {
    for (const auto& buffer : *buffers) {
      addresses_.push_back(buffer->bytes().data());
    }
  }
  frame_ = std::make_unique<Frame>(plan, Sizes(layout_->sizes.data()), arena);
  frame_->bind(std::span(addresses_).first(parameterCount),
               std::span(addresses_).subspan(parameterCount));
}

Buffers Run::takeOutputs() {
  inputs_.clear();
  Buffers outputs = std::move(outputs_);
  if (isAborted.load(std::memory_order_relaxed)) {
    throw Error(kDisposed, "the run was aborted.");
  }
  if (hasFailed()) {
    std::rethrow_exception(failure_);
  }
  return outputs;
}

}  // namespace tensorport::cpu
