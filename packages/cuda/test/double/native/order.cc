#include "order.h"

#include <algorithm>

namespace cuda_double {
namespace {

uint64_t submissions = 0;

}  // namespace

void Clock::add(const Step& step) {
  uint64_t& last = last_[step.timeline];
  last = std::max(last, step.index);
  forget_observed();
}

void Clock::add(const Clock& other) {
  for (const auto& [timeline, index] : other.last_) {
    last_[timeline] = std::max(last_[timeline], index);
  }
  forget_observed();
}

// Without this, a clock grows by an entry for each stream that has ever existed.
void Clock::forget_observed() {
  std::erase_if(last_, [](const auto& entry) { return entry.second <= entry.first->observed; });
}

bool Clock::contains(const Step& step) const {
  auto found = last_.find(step.timeline);
  return found != last_.end() && found->second >= step.index;
}

bool Clock::finished() const {
  return std::ranges::all_of(
      last_, [](const auto& entry) { return entry.second <= entry.first->finished; });
}

bool Clock::covered_by(const Clock& other) const {
  return std::ranges::all_of(last_, [&](const auto& entry) {
    auto found = other.last_.find(entry.first);
    return entry.second <= entry.first->observed ||
           (found != other.last_.end() && entry.second <= found->second);
  });
}

void Clock::observe() const {
  for (const auto& [timeline, index] : last_) {
    for (; timeline->observed < index; ++timeline->observed) {
      if (auto step = timeline->unobserved.front().lock()) step->observed_at = submissions;
      timeline->unobserved.pop_front();
    }
  }
}

std::shared_ptr<Step> append_step(const std::shared_ptr<Timeline>& timeline, std::string name,
                                  const Clock& after) {
  auto step = std::make_shared<Step>(
      Step{std::move(name), timeline, ++timeline->submitted, after, ++submissions});
  timeline->unobserved.push_back(step);
  return step;
}

}  // namespace cuda_double
