// The order that the API guarantees between operations, whichever order they happen to run in.
#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <string>

namespace cuda_double {

struct Step;

/// The steps of one stream, numbered from 1. It outlives the stream while anything refers to it.
struct Timeline {
  uint64_t submitted = 0;
  uint64_t finished = 0;
  /// The last step that the host has been told is finished.
  uint64_t observed = 0;
  std::deque<std::weak_ptr<Step>> unobserved;
};

/// A set of steps, as the last one of each timeline: a vector clock.
class Clock {
 public:
  void add(const Step& step);
  void add(const Clock& other);
  bool contains(const Step& step) const;
  bool finished() const;
  /// Whether each step is in `other`, or has been observed.
  bool covered_by(const Clock& other) const;
  bool observed() const { return covered_by({}); }
  /// Notes that the host knows these steps to be finished, so all that it submits next follows.
  void observe() const;

 private:
  void forget_observed();

  std::map<std::shared_ptr<Timeline>, uint64_t> last_;
};

/// One operation's place in the order. Times count submissions.
struct Step {
  std::string name;
  std::shared_ptr<Timeline> timeline;
  uint64_t index;
  /// The steps that this one waits for.
  Clock after;
  uint64_t submitted_at;
  uint64_t observed_at = std::numeric_limits<uint64_t>::max();

  bool follows(const Step& other) const {
    return other.observed_at < submitted_at || after.contains(other);
  }
};

std::shared_ptr<Step> append_step(const std::shared_ptr<Timeline>& timeline, std::string name,
                                  const Clock& after);

}  // namespace cuda_double
