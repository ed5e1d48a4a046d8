#pragma once

#include <functional>
#include <map>
#include <string>

namespace tensorport::pjrt {

/// Environment variables that hold only during one call, for the settings that XLA takes no other
/// way.
///
/// Adding a variable may free the array that `getenv` is reading on another thread, whereas
/// replacing or removing one frees nothing. So the constructor, on a JavaScript thread, adds each
/// with an empty value, which is no riskier than assigning to `process.env`. A lane then only
/// replaces and removes.
class Variables {
 public:
  using Values = std::map<std::string, std::string>;

  explicit Variables(Values values);
  Variables(const Variables&) = delete;
  Variables& operator=(const Variables&) = delete;
  ~Variables();

  /// Calls `work` with the variables set. Calls take turns, so that none sees another's values.
  void during(const std::function<void()>& work);

  /// Gives up the turn while `work` waits for something outside, on any of its threads.
  void pause();
  /// Ends one `pause`. After the last, it waits for a turn again if `work` is still going on.
  void resume();

 private:
  /// Makes a change, and then takes the turn or gives it up to match.
  void update(const std::function<void()>& change);

  Values values_;
  bool isWorking_ = false;
  int pauses_ = 0;
};

}  // namespace tensorport::pjrt
