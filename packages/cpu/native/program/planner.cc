#include "program/planner.h"

#include <algorithm>
#include <memory>
#include <string>

#include "tensorport/error.h"

namespace tensorport::cpu {
namespace {

using Home = Plan::Region::Home;

/// What a step costs however small its values are.
constexpr double kWorkPerStep = 64 * kWorkPerElement;

/// Makes `view` a dense one of this type.
void evaluate(const Function::Type& type, Sizes sizes, View& view) {
  view.dtype = type.dtype;
  view.shape = type.sizes;
  view.strides = type.sizes;
  double span = 1;
  uint64_t stride = 1;
  bool isNegative = false;
  for (size_t axis = view.rank(); axis-- > 0;) {
    const int64_t size = sizes[{type.sizes[axis], ((type.openAxes >> axis) & 1U) != 0}];
    view.shape[axis] = size;
    view.strides[axis] = static_cast<int64_t>(stride);
    stride *= static_cast<uint64_t>(size);
    span *= static_cast<double>(std::max<int64_t>(size, 1));
    isNegative = isNegative || size < 0;
  }
  if (isNegative) {
    refuse("the shape " + describe(view.shape) + " has a negative size.");
  }
  if (span > static_cast<double>(kMaxElements)) {
    throw Error(kLimitExceeded, "a tensor has at most 2^48 elements, but one would be " +
                                    describe(view.shape) + ".");
  }
}

/// The lowest and the highest element of a view, from its `data`. Within any memory they are exact.
std::pair<double, double> reachOf(const Dims& shape, const Dims& strides) {
  std::pair<double, double> reach{0, 0};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const double extent = static_cast<double>(shape[axis] - 1) * static_cast<double>(strides[axis]);
    (extent < 0 ? reach.first : reach.second) += extent;
  }
  return reach;
}

}  // namespace

std::unique_ptr<const Plan> makePlan(const Function& function, const PlanRequest& request) {
  auto plan = std::make_unique<Plan>();
  Planner(function, request, *plan).planAll();
  return plan;
}

Planner::Planner(const Function& function, const PlanRequest& request, Plan& plan)
    : function_(function), request_(request), plan_(plan) {
  sizes = request.sizes;
  const size_t valueCount = function.types.size();
  plan.function = &function;
  plan.views.reserve(valueCount + (valueCount / 8) + 4);
  plan.views.resize(valueCount);
  plan.locations.reserve(plan.views.capacity());
  plan.locations.resize(valueCount);
  plan.regions.reserve(valueCount);
  plan.operands = function.operands;
  plan.actions.resize(function.nodes.size());
}

void Planner::planAll() {
  addParameters();
  for (; step_ < function_.nodes.size(); ++step_) {
    try {
      planStep();
    } catch (const Error&) {
      node().blame();
    }
  }
  for (const size_t value : function_.outputs) {
    addOutput(value);
  }
  plan_.arenaBytes = placeInArena(plan_.regions, step_);
}

void Planner::addParameters() {
  if (request_.parameters.size() != function_.parameterCount) {
    refuse("a function of " + std::to_string(function_.parameterCount) + " parameters gets " +
           std::to_string(request_.parameters.size()) + ".");
  }
  for (size_t index = 0; index < function_.parameterCount; ++index) {
    const View& given = request_.parameters[index];
    View& view = plan_.views[index];
    evaluate(function_.types[index], sizes, view);
    if (given.dtype != view.dtype || given.shape != view.shape) {
      refuse("parameter " + std::to_string(index) + " must be " + describe(view) +
             " at these sizes, but is " + describe(given) + ".");
    }
    view.strides = given.strides;
    // A body's parameter may be a view, whose region is then all that it reaches.
    const auto [lowest, highest] = reachOf(view.shape, view.strides);
    const int64_t width = view.count() == 0 ? 0 : widthOf(view.dtype);
    const auto elements = static_cast<int64_t>(width == 0 ? 0 : highest - lowest + 1);
    plan_.regions.push_back({.home = Home::kParameter,
                             .isWritable = false,
                             .position = static_cast<int64_t>(index),
                             .byteLength = elements * width});
    locate(index,
           {.region = index, .byteOffset = width == 0 ? 0 : -static_cast<int64_t>(lowest) * width});
  }
  for (const size_t index : request_.reusable) {
    plan_.regions.at(index).isWritable = true;
  }
}

void Planner::planStep() {
  const Function::Node& step = node();
  if (operandViews_.size() < step.operandCount) {
    operandViews_.resize(step.operandCount);
  }
  for (size_t operand = 0; operand < step.operandCount; ++operand) {
    operandViews_[operand] = plan_.views[valueOf(operand)];
  }
  for (size_t value = step.firstResult; value < step.firstResult + step.resultCount; ++value) {
    evaluate(function_.types[value], sizes, plan_.views[value]);
  }
  // The step holds references to its results, which a copy must not move.
  if (plan_.views.capacity() < plan_.views.size() + step.operandCount) {
    plan_.views.reserve((2 * plan_.views.size()) + step.operandCount);
  }
  operands = std::span(operandViews_).first(step.operandCount);
  results = std::span(plan_.views).subspan(step.firstResult, step.resultCount);
  overwrites_.clear();
  statedWork_ = -1;

  step.step->plan(*this);

  Plan::Action& action = plan_.actions[step_];
  plan_.work += kWorkPerStep + (statedWork_ >= 0 ? statedWork_ : usualWork());
  placeResults();
  action.copiesEnd = plan_.copies.size();
  action.workSoFar = plan_.work;
}

double Planner::usualWork() const {
  double elements = 0;
  const bool isView = !results.empty() && plan_.locations[node().firstResult].region != Plan::kNone;
  for (const View& view : operands.subspan(isView ? 1 : 0)) {
    elements += static_cast<double>(view.count());
  }
  for (const View& view : results.subspan(isView ? 1 : 0)) {
    elements += static_cast<double>(view.count());
  }
  const Plan* body = plan_.actions[step_].body.get();
  const bool hasRows = body != nullptr && !operands.empty() && operand(0).rank() > 0;
  const double bodyWork = hasRows ? body->work * static_cast<double>(operand(0).shape[0]) : 0;
  return (elements * kWorkPerElement) + bodyWork;
}

void Planner::placeResults() {
  const size_t first = node().firstResult;
  bool makesAny = false;
  bool fillsAny = false;
  for (size_t index = 0; index < results.size(); ++index) {
    if (plan_.locations[first + index].region != Plan::kNone) {
      continue;
    }
    const auto overwrite =
        std::find_if(overwrites_.begin(), overwrites_.end(),
                     [&](const Overwrite& each) { return each.result == index && canTake(each); });
    const int64_t byteLength = result(index).byteLength();
    locate(first + index, overwrite == overwrites_.end()
                              ? Plan::Location{.region = addRegion(byteLength)}
                              : plan_.locations[valueOf(overwrite->operand)]);
    makesAny = true;
    fillsAny = fillsAny || byteLength > 0;
  }
  if (makesAny) {
    plan_.actions[step_].isSkipped = !fillsAny;
  }
}

bool Planner::canTake(const Overwrite& overwrite) {
  const size_t value = valueOf(overwrite.operand);
  const size_t index = plan_.locations[value].region;
  const Plan::Region& region = plan_.regions[index];
  const View& taker = result(overwrite.result);
  if (!region.isWritable || region.lastStep != step_ || !fillsRegion(value) ||
      region.byteLength != taker.byteLength() ||
      operand(overwrite.operand).count() != taker.count()) {
    return false;
  }
  size_t sharers = 0;
  for (size_t other = 0; other < operands.size(); ++other) {
    sharers += plan_.locations[valueOf(other)].region == index ? 1 : 0;
  }
  for (size_t other = 0; other < results.size(); ++other) {
    sharers += plan_.locations[node().firstResult + other].region == index ? 1 : 0;
  }
  return sharers == 1;
}

void Planner::addOutput(size_t value) {
  Plan::Region& present = plan_.regions[plan_.locations[value].region];
  if (present.home == Home::kCache) {
    const auto growth = std::ranges::lower_bound(plan_.growths, value, {}, &Growth::value);
    if (growth != plan_.growths.end() && growth->value == value && growth->output == Plan::kNone) {
      growth->output = plan_.outputs.size();
      present.position = static_cast<int64_t>(growth->output);
      plan_.outputs.push_back(value);
      return;
    }
  }
  if (!present.isWritable || !fillsRegion(value)) {
    value = addCopy(value);
  }
  Plan::Region& region = plan_.regions[plan_.locations[value].region];
  // Another output that lies in it is then a copy.
  region.isWritable = false;
  if (region.home == Home::kArena) {
    region.home = Home::kOutput;
    region.position = static_cast<int64_t>(plan_.outputs.size());
  }
  plan_.outputs.push_back(value);
}

bool Planner::fillsRegion(size_t value) const {
  const View& view = plan_.views[value];
  return view.isDense() && view.byteLength() == plan_.regionOf(value).byteLength;
}

void Planner::makeDense(size_t operand) {
  if (!operandViews_[operand].isDense()) {
    valueOf(operand) = addCopy(valueOf(operand));
    operandViews_[operand].strides = plan_.views.back().strides;
  }
}

void Planner::makeView(size_t result, size_t operand, const Dims& strides, int64_t offset) {
  View& view = plan_.views[node().firstResult + result];
  const int64_t width = widthOf(view.dtype);
  require(strides.size() == view.rank() && width == widthOf(operands[operand].dtype),
          "its result cannot be a view of its operand");
  Plan::Location location = plan_.locations[valueOf(operand)];
  if (view.count() > 0) {
    const auto [lowest, highest] = reachOf(view.shape, strides);
    const int64_t before = location.byteOffset / width;
    const int64_t available = plan_.regions[location.region].byteLength / width;
    const double start = static_cast<double>(before) + static_cast<double>(offset);
    require(start + lowest >= 0 && start + highest < static_cast<double>(available),
            "its result reaches outside its operand");
    location.byteOffset += offset * width;
    for (size_t axis = 0; axis < view.rank(); ++axis) {
      view.strides[axis] = view.shape[axis] > 1 ? strides[axis] : view.strides[axis];
    }
  }
  locate(node().firstResult + result, location);
}

void Planner::mayOverwrite(size_t operand, size_t result) {
  overwrites_.push_back({operand, result});
}

void Planner::mayExtend(size_t axis) {
  const size_t past = valueOf(0);
  const size_t value = node().firstResult;
  if (past >= request_.origins.size() || function_.lastUses[value] < function_.nodes.size()) {
    return;
  }
  View& view = plan_.views[value];
  Growth growth = Growth::choose(operand(0), request_.origins[past], axis, view.shape[axis],
                                 plan_.growths.size());
  if (growth.capacity == 0) {
    return;
  }
  growth.parameter = past;
  growth.value = value;
  view.strides = stridesInRoom(view.shape, axis, growth.capacity);
  const size_t region = addRegion(view.byteLength() / view.shape[axis] * growth.capacity);
  plan_.regions[region].home = Home::kCache;
  plan_.regions[region].isWritable = false;
  locate(value, {.region = region});
  plan_.work += growth.isInPlace ? 0 : 2 * kWorkPerElement * static_cast<double>(view.count());
  plan_.actions[step_].growth = plan_.growths.size();
  plan_.growths.push_back(growth);
}

void Planner::skipRun() { plan_.actions[step_].isSkipped = true; }

void Planner::reserveScratch(int64_t byteLength) {
  require(byteLength >= 0, "its scratch memory has a negative length");
  plan_.actions[step_].scratch = addRegion(byteLength);
}

void Planner::stateWork(double multiplications) { statedWork_ = multiplications; }

void Planner::stateMultiplications(double count) { plan_.actions[step_].multiplications = count; }

std::span<const View> Planner::planBody(const Function& body, std::span<const View> parameters) {
  Plan::Action& action = plan_.actions[step_];
  action.body =
      makePlan(body, {.sizes = sizes, .parameters = parameters, .threadCount = threadCount()});
  action.bodyArena = addRegion(action.body->arenaBytes);
  bodyOutputs_.clear();
  for (const size_t value : action.body->outputs) {
    bodyOutputs_.push_back(action.body->views[value]);
  }
  return bodyOutputs_;
}

size_t Planner::addRegion(int64_t byteLength) {
  plan_.regions.push_back({.byteLength = byteLength, .firstStep = step_, .lastStep = step_});
  return plan_.regions.size() - 1;
}

void Planner::locate(size_t value, Plan::Location location) {
  plan_.locations[value] = location;
  size_t& lastStep = plan_.regions[location.region].lastStep;
  lastStep = std::max(lastStep, function_.lastUses[value]);
}

size_t Planner::addCopy(size_t value) {
  View copy = plan_.views[value];
  copy.strides = denseStrides(copy.shape);
  plan_.work += 2 * kWorkPerElement * static_cast<double>(copy.count());
  plan_.locations.push_back({.region = addRegion(copy.byteLength())});
  plan_.views.push_back(copy);
  plan_.copies.push_back({.from = value, .to = plan_.views.size() - 1});
  return plan_.views.size() - 1;
}

}  // namespace tensorport::cpu
