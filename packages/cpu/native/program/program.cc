#include "program/program.h"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "tensorport/error.h"

namespace tensorport::cpu {
namespace {

constexpr size_t kMostLayouts = 4;

[[noreturn]] void refuseArguments() {
  throw Error(kInvalidArgument, "the tensors do not fit the program's parameters.");
}

/// Refuses a pinned buffer that does not hold a tensor of this type.
Dims stridesOf(const Buffer& buffer, const View& type) {
  if (static_cast<size_t>(type.byteLength()) != buffer.byteLength()) {
    refuseArguments();
  }
  const Prefix* prefix = buffer.prefix();
  if (prefix == nullptr) {
    return denseStrides(type.shape);
  }
  const size_t axis = prefix->cache->axis;
  if (axis >= type.rank() || type.shape[axis] != prefix->length ||
      productOf(std::span(type.shape).first(axis)) != prefix->cache->bands) {
    refuseArguments();
  }
  return stridesInRoom(type.shape, axis, buffer.room()->capacity);
}

}  // namespace

Program::Program(const Tape& tape, Arguments constants, int64_t threadCount)
    : function_(tape.root(), tape.instructionSet()),
      sizeCount_(static_cast<size_t>(tape.sizeCount())),
      threadCount_(threadCount),
      parameters_(function_.parameterCount) {
  if (constants.buffers.size() > parameters_.size()) {
    refuseArguments();
  }
  describeParameters(parameters_.size() - constants.buffers.size(), constants);
  constants_ = std::move(constants.buffers);
}

std::shared_ptr<const Layout> Program::layOut(const Arguments& inputs) {
  if (inputs.buffers.size() + constants_.size() != parameters_.size()) {
    refuseArguments();
  }
  describeParameters(0, inputs);
  const std::span<const int64_t> sizes = sizesIn(inputs);
  const auto known = std::ranges::find_if(layouts_, [&](const auto& layout) {
    return layout->shapes == inputs.shapes && layout->reusable == inputs.reusable &&
           layout->origins == inputs.origins && std::ranges::equal(sizes, layout->sizes);
  });
  if (known != layouts_.end()) {
    std::rotate(layouts_.begin(), known, known + 1);
    return layouts_.front();
  }
  // The shapes of a growing cache do not come again.
  std::erase_if(layouts_, [](const auto& layout) {
    return layout->plan->work > kMostInlineWork || !layout->plan->growths.empty();
  });
  layouts_.resize(std::min(layouts_.size(), kMostLayouts - 1));
  auto layout = std::make_shared<Layout>();
  layout->sizes.assign(sizes.begin(), sizes.end());
  layout->shapes = inputs.shapes;
  layout->reusable = inputs.reusable;
  layout->origins = inputs.origins;
  layout->plan = makePlan(function_, {.sizes = Sizes(layout->sizes.data()),
                                      .parameters = parameters_,
                                      .reusable = inputs.reusable,
                                      .origins = inputs.origins,
                                      .threadCount = threadCount_});
  for (const size_t value : layout->plan->outputs) {
    const Plan::Region& region = layout->plan->regionOf(value);
    if (region.home == Plan::Region::Home::kOutput) {
      layout->outputBytes = checkedAdd(layout->outputBytes, region.byteLength);
    }
  }
  for (const Growth& growth : layout->plan->growths) {
    const int64_t byteLength = layout->plan->regionOf(growth.value).byteLength;
    layout->outputBytes = checkedAdd(layout->outputBytes, growth.isInPlace ? 0 : byteLength);
  }
  layouts_.insert(layouts_.begin(), layout);
  return layout;
}

void Program::describeParameters(size_t first, const Arguments& arguments) {
  std::span<const int64_t> shapes = arguments.shapes;
  for (size_t index = 0; index < arguments.buffers.size(); ++index) {
    const Function::Type& type = function_.types[first + index];
    const size_t rank = type.sizes.size();
    if (shapes.size() < rank) {
      refuseArguments();
    }
    View& view = parameters_[first + index];
    view.dtype = type.dtype;
    view.shape = Dims(shapes.first(rank));
    shapes = shapes.subspan(rank);
    // Core gives no shape whose product overflows.
    view.strides = stridesOf(*arguments.buffers[index], view);
  }
}

std::span<const int64_t> Program::sizesIn(const Arguments& inputs) const {
  if (sizeCount_ == 0) {
    return {};
  }
  if (parameters_.empty() || parameters_[0].dtype != DType::kInt64 ||
      static_cast<size_t>(parameters_[0].count()) != sizeCount_) {
    refuseArguments();
  }
  const Buffer& buffer = *(inputs.buffers.empty() ? constants_ : inputs.buffers).front();
  return {reinterpret_cast<const int64_t*>(buffer.bytes().data()), sizeCount_};
}

}  // namespace tensorport::cpu
