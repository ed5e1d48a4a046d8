#include "schedule/run.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "memory/block.h"
#include "tensorport/error.h"
#include "tensorport/host_memory.h"

namespace tensorport::cpu {
namespace {

/// Threads share a larger output by whole pages, and gain from clearing each as they come to it.
constexpr size_t kMostTouchedBytes = 4 * kHugePageBytes;

std::vector<std::byte*> hugePagesOf(std::span<const Block> blocks) {
  const auto numberOf = [](const std::byte* byte) {
    return reinterpret_cast<uintptr_t>(byte) / kHugePageBytes;
  };
  std::vector<std::byte*> pages;
  for (const Block& block : blocks) {
    const std::span<std::byte> bytes = block.bytes();
    if (!block.isMapped() || bytes.size() > kMostTouchedBytes) continue;
    for (size_t at = 0; at < bytes.size() + kHugePageBytes; at += kHugePageBytes) {
      std::byte* byte = &bytes[std::min(at, bytes.size() - 1)];
      if (pages.empty() || numberOf(pages.back()) != numberOf(byte)) pages.push_back(byte);
    }
  }
  return pages;
}

}  // namespace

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
  freshPages_ = hugePagesOf(blocks);
  auto block = blocks.begin();
  for (const size_t value : plan.outputs) {
    const Plan::Region& region = plan.regionOf(value);
    if (region.home == Plan::Region::Home::kCache) {
      outputs_.emplace_back();
    } else {
      outputs_.push_back(isNew(value) ? std::make_shared<Buffer>(std::move(*block++))
                                      : inputs_[static_cast<size_t>(region.position)]);
    }
  }

  const size_t parameterCount = plan.function->parameterCount;
  addresses_.reserve(parameterCount + outputs_.size());
  for (const Buffers* buffers :
       {&std::as_const(inputs_), &program_->constants(), &std::as_const(outputs_)}) {
    for (const auto& buffer : *buffers) {
      addresses_.push_back(buffer ? buffer->bytes().data() : nullptr);
    }
  }
  frame_ = std::make_unique<Frame>(plan, Sizes(layout_->sizes.data()), arena,
                                   static_cast<Growing*>(this));
  frame_->bind(std::span(addresses_).first(parameterCount),
               std::span(addresses_).subspan(parameterCount));
}

void Run::touchPages(kernels::Threads& threads) {
  if (freshPages_.empty() || threads.count() == 1) return;
  threads.parallelFor(threads.count(), std::ssize(freshPages_),
                      [this](int64_t page, int64_t) { *freshPages_[page] = std::byte{0}; });
}

void Run::beginGrowth(const Growth& growth, bool keepsPast) {
  extension_.emplace(growth, *inputs_[growth.parameter], plan().views[growth.value], keepsPast);
  addresses_[plan().function->parameterCount + growth.output] = extension_->data();
}

void Run::endGrowth(const Growth& growth, size_t step) {
  if (extension_) {
    outputs_[growth.output] = extension_->finish();
  }
  // A model's caches all outgrow their rooms in one run, which must not hold two of each.
  if (plan().regionOf(growth.parameter).lastStep == step) {
    inputs_[growth.parameter].reset();
  }
}

Buffers Run::takeOutputs() {
  extension_.reset();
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
