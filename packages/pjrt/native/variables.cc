#include "variables.h"

#include <condition_variable>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <utility>

namespace tensorport::pjrt {
namespace {

/// A variable that at least one `Variables` means to set.
struct Reservation {
  int count = 0;
  bool wasSet = false;
  std::string original;
};

struct Registry {
  std::mutex mutex;
  std::condition_variable changed;
  /// Whose values are set. A JavaScript thread never waits for a turn.
  const Variables* turn = nullptr;
  std::map<std::string, Reservation> reservations;
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

}  // namespace

Variables::Variables(Values values) : values_(std::move(values)) {
  const std::lock_guard lock(registry().mutex);
  for (const auto& [name, value] : values_) {
    Reservation& reservation = registry().reservations[name];
    if (reservation.count++ == 0) {
      const char* original = std::getenv(name.c_str());
      reservation.wasSet = original != nullptr;
      reservation.original = original == nullptr ? "" : original;
      setenv(name.c_str(), "", 0);
    }
  }
}

Variables::~Variables() {
  const std::lock_guard lock(registry().mutex);
  for (const auto& [name, value] : values_) {
    Reservation& reservation = registry().reservations[name];
    if (--reservation.count == 0 && !reservation.wasSet) {
      unsetenv(name.c_str());
    }
  }
}

void Variables::during(const std::function<void()>& work) {
  update([this] { isWorking_ = true; });
  const auto end = [](Variables* self) { self->update([self] { self->isWorking_ = false; }); };
  const std::unique_ptr<Variables, decltype(end)> ending(this, end);
  work();
}

void Variables::pause() {
  update([this] { ++pauses_; });
}

void Variables::resume() {
  update([this] { --pauses_; });
}

void Variables::update(const std::function<void()>& change) {
  Registry& shared = registry();
  std::unique_lock lock(shared.mutex);
  change();
  shared.changed.notify_all();
  const auto needsTurn = [this] { return isWorking_ && pauses_ == 0; };
  shared.changed.wait(
      lock, [&] { return !needsTurn() || shared.turn == nullptr || shared.turn == this; });
  if (needsTurn() == (shared.turn == this)) {
    return;
  }
  shared.turn = needsTurn() ? this : nullptr;
  for (const auto& [name, value] : values_) {
    setenv(name.c_str(), (needsTurn() ? value : shared.reservations[name].original).c_str(), 1);
  }
  shared.changed.notify_all();
}

}  // namespace tensorport::pjrt
