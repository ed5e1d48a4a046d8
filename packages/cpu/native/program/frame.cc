#include "program/frame.h"

#include <memory>
#include <span>

#include "elements/copy.h"
#include "memory/guard.h"
#include "tensorport/error.h"

namespace tensorport::cpu {

void Frame::bind(std::span<std::byte* const> parameters, std::span<std::byte* const> outputs) {
  if (parameters.size() != plan_.function->parameterCount ||
      outputs.size() != plan_.outputs.size()) {
    throw Error(kInternal, "a function got other values than it was planned for.");
  }
  parameters_ = parameters;
  outputs_ = outputs;
}

void Frame::advance(size_t begin, size_t end, Crew& crew) {
  const bool isPaced = begin == 0 && end == plan_.actions.size() && growing_ != nullptr &&
                       Pace::isInDoubt(plan_.work);
  const Pace::Clock::time_point start = isPaced ? Pace::Clock::now() : Pace::Clock::time_point();
  copyFor(begin, crew);
  for (size_t step = begin; step < end; ++step) {
    crew.pause();
    if (!plan_.actions[step].isSkipped) {
      try {
        plan_.function->timeline.time(
            {.step = step, .multiplications = plan_.actions[step].multiplications}, crew,
            [&](Crew& own) { run(step, own); });
      } catch (const Error&) {
        plan_.function->nodes[step].blame();
      }
    }
    copyFor(step + 1, crew);
  }
  if (isPaced) {
    plan_.function->pace.note(plan_.work, Pace::Clock::now() - start);
  }
}

void Frame::run(size_t step, Crew& crew) {
  const Step& work = *plan_.function->nodes[step].step;
  if (plan_.actions[step].growth == Plan::kNone) {
    work.run(callOf(step, crew));
    return;
  }
  const Growth& growth = plan_.growths[plan_.actions[step].growth];
  growing_->beginGrowth(growth, work.startsWithOperand(callOf(step, crew)));
  work.run(callOf(step, crew));
  growing_->endGrowth(growth, step);
}

Call Frame::callOf(size_t step, Crew& crew) {
  const Function::Node& node = plan_.function->nodes[step];
  const Plan::Action& action = plan_.actions[step];
  endStep();
  if (views_.size() < node.operandCount + node.resultCount) {
    views_.resize(node.operandCount + node.resultCount);
  }
  const auto operands = std::span(views_).first(node.operandCount);
  const auto results = std::span(views_).subspan(node.operandCount, node.resultCount);
  for (size_t index = 0; index < operands.size(); ++index) {
    fill(operands[index], plan_.operands[node.firstOperand + index]);
  }
  for (size_t index = 0; index < results.size(); ++index) {
    fill(results[index], node.firstResult + index);
  }
  Call call{{.operands = operands, .results = results, .sizes = sizes_}, crew};
  if (action.scratch != Plan::kNone) {
    touch(action.scratch);
    call.scratch = bytesOf(action.scratch);
  }
  if (action.body) {
    body_ = std::make_unique<Frame>(*action.body, sizes_, bytesOf(action.bodyArena).data());
    body_->crew_ = &crew;
    call.body = body_.get();
  }
  return call;
}

std::span<std::byte> Frame::bytesOf(size_t index) const {
  const Plan::Region& region = plan_.regions[index];
  const auto position = static_cast<size_t>(region.position);
  const auto length = static_cast<size_t>(region.byteLength);
  if (region.home == Plan::Region::Home::kArena) {
    return {arena_ + position, length};
  }
  if (region.home != Plan::Region::Home::kParameter) {
    return {outputs_[position], length};
  }
  return {parameters_[position] - plan_.locations[position].byteOffset, length};
}

void Frame::fill(View& view, size_t value) {
  const Plan::Location& location = plan_.locations[value];
  view = plan_.views[value];
  view.data = bytesOf(location.region).data() + location.byteOffset;
  touch(location.region);
}

void Frame::touch(size_t region) {
  if (kIsGuarded && plan_.regions[region].home == Plan::Region::Home::kArena) {
    allow(bytesOf(region));
    touched_.push_back(region);
  }
}

void Frame::endStep() {
  for (const size_t region : touched_) {
    forbid(bytesOf(region));
  }
  touched_.clear();
}

void Frame::copyFor(size_t step, Crew& crew) {
  const size_t begin = step == 0 ? 0 : plan_.actions[step - 1].copiesEnd;
  const size_t end =
      step < plan_.actions.size() ? plan_.actions[step].copiesEnd : plan_.copies.size();
  for (size_t index = begin; index < end; ++index) {
    View from;
    View to;
    endStep();
    fill(from, plan_.copies[index].from);
    fill(to, plan_.copies[index].to);
    plan_.function->timeline.time({.step = step, .isCopy = true}, crew,
                                  [&](Crew& own) { copyStrided(own, from, to.data, to.strides); });
  }
}

void Call::runBody(std::span<std::byte* const> parameters,
                   std::span<std::byte* const> outputs) const {
  Crew& crew = *body->crew_;
  crew.pause();
  body->bind(parameters, outputs);
  body->advance(0, body->plan_.actions.size(), crew);
}

}  // namespace tensorport::cpu
