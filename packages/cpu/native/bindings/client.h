#pragma once

#include <cstdint>
#include <memory>

#include "schedule/scheduler.h"
#include "tensorport/kernels/instruction_set.h"
#include "tensorport/lane.h"

namespace tensorport::cpu {

/// What one client has of its own. JavaScript owns it, and any thread may destroy it. Runs are
/// left by then only if their worker was terminated, and they stop.
struct Client {
  Client(int64_t threadCount, kernels::InstructionSet set)
      : scheduler(std::make_shared<Scheduler>(threadCount)), instructionSet(set) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { scheduler->close(); }

  const std::shared_ptr<Scheduler> scheduler;
  const kernels::InstructionSet instructionSet;
  Lane loads;
};

}  // namespace tensorport::cpu
