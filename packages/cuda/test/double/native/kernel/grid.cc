#include "grid.h"

#include <algorithm>
#include <cstring>

#include "../hardware.h"
#include "fiber.h"

alignas(128) char cuda_double_dynamic_shared[cuda_double::kMaxSharedBytes];

namespace cuda_double {
namespace {

enum class State { kFinished, kAtBlockBarrier, kAtWarpBarrier };

struct Thread {
  Fiber* fiber;
  State state;
  /// What it brings to a barrier, and the lane whose value it asks for.
  uint64_t value;
  int lane;
  /// What it takes from the barrier.
  uint64_t received;
  unsigned votes;
};

/// The launch that is running. Only the device's thread touches it.
struct Grid {
  CUresult run(Launch& next) {
    launch = &next;
    error = CUDA_SUCCESS;
    arguments.clear();
    for (size_t start : next.argument_starts) arguments.push_back(&next.words[start]);
    threads.resize(size_t{next.block.x} * next.block.y * next.block.z);
    Position& position = *next.program->position;
    position.block_size = next.block;
    position.grid_size = next.grid;
    // The last block goes first, since a kernel may count on no order.
    size_t blocks = size_t{next.grid.x} * next.grid.y * next.grid.z;
    while (blocks-- > 0 && error == CUDA_SUCCESS) {
      position.block = coordinates(blocks, next.grid);
      run_block();
    }
    return error;
  }

  static Extent coordinates(size_t index, Extent size) {
    return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
            static_cast<unsigned>(index / size.x / size.y)};
  }

  static void run_thread();

  void run_block() {
    std::memset(cuda_double_dynamic_shared, kGarbage, launch->shared_bytes);
    // A thread that never waits leaves its fiber to the next.
    size_t waiting = 0;
    for (size_t index = 0; index < threads.size() && error == CUDA_SUCCESS; ++index) {
      if (waiting == fibers.size()) fibers.emplace_back();
      threads[index].fiber = &fibers[waiting];
      select(index).fiber->start(run_thread);
      if (threads[index].state != State::kFinished) ++waiting;
    }
    while (waiting > 0 && error == CUDA_SUCCESS) {
      if (!release(State::kAtWarpBarrier) && !release(State::kAtBlockBarrier)) break;
    }
  }

  Thread& select(size_t index) {
    launch->program->position->thread = coordinates(index, launch->block);
    current = &threads[index];
    current->state = State::kFinished;
    return *current;
  }

  /// Every thread waits or has finished, so all that will reach this barrier have done so.
  bool release(State barrier) {
    std::vector<size_t> waiting;
    for (size_t index = 0; index < threads.size(); ++index) {
      if (threads[index].state == barrier) waiting.push_back(index);
    }
    barrier == State::kAtWarpBarrier ? exchange(waiting) : count_votes(waiting);
    for (size_t index : waiting) {
      if (error == CUDA_SUCCESS) select(index).fiber->resume();
    }
    return !waiting.empty();
  }

  void count_votes(const std::vector<size_t>& waiting) {
    auto votes = std::ranges::count_if(waiting, [&](size_t i) { return threads[i].value != 0; });
    for (size_t index : waiting) threads[index].votes = votes;
  }

  void exchange(const std::vector<size_t>& waiting) {
    std::array<unsigned, kMaxBlockThreads / kWarpSize> ballots{};
    for (size_t index : waiting) {
      if (threads[index].value != 0) ballots[index / kWarpSize] |= 1U << index % kWarpSize;
    }
    for (size_t index : waiting) {
      Thread& thread = threads[index];
      size_t source = index - index % kWarpSize + thread.lane;
      bool present = source < threads.size() && threads[source].state == State::kAtWarpBarrier;
      thread.received = present ? threads[source].value : thread.value;
      thread.votes = ballots[index / kWarpSize];
    }
  }

  const Thread& wait(State barrier, uint64_t value, int lane) {
    Thread& thread = *current;
    thread.state = barrier;
    thread.value = value;
    thread.lane = lane;
    thread.fiber->suspend();
    return thread;
  }

  bool allows(const void* address, size_t size, bool writes) {
    auto inside = [&](const void* start, size_t length) {
      size_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start);
      return offset <= length && size <= length - offset;
    };
    for (Operand& operand : launch->operands) {
      if (!inside(operand.allocation->bytes, operand.allocation->size)) continue;
      size_t offset = static_cast<const std::byte*>(address) - operand.allocation->bytes;
      Hull& hull = writes ? operand.written : operand.read;
      hull = {std::min(hull.begin, offset), std::max(hull.end, offset + size)};
      return true;
    }
    const char* own = writes ? launch->program->writable : launch->program->begin;
    return inside(own, launch->program->end - own) ||
           inside(current->fiber->stack(), Fiber::kStackSize) ||
           inside(cuda_double_dynamic_shared, launch->shared_bytes) ||
           inside(launch->words.data(), launch->words.size() * sizeof(uint64_t)) ||
           inside(arguments.data(), arguments.size() * sizeof(void*));
  }

  Launch* launch = nullptr;
  CUresult error = CUDA_SUCCESS;
  std::vector<void*> arguments;
  std::vector<Thread> threads;
  Thread* current = nullptr;
  std::deque<Fiber> fibers;
};

void Grid::run_thread() { global<Grid>().launch->entry->run(global<Grid>().arguments.data()); }

}  // namespace

CUresult run_grid(Launch& launch) { return global<Grid>().run(launch); }

}  // namespace cuda_double

using namespace cuda_double;

int cuda_double_sync_block(bool vote) {
  return static_cast<int>(global<Grid>().wait(State::kAtBlockBarrier, vote, 0).votes);
}

uint64_t cuda_double_shuffle(uint64_t value, int lane) {
  return global<Grid>().wait(State::kAtWarpBarrier, value, lane).received;
}

unsigned cuda_double_ballot(bool vote) {
  return global<Grid>().wait(State::kAtWarpBarrier, vote, 0).votes;
}

void cuda_double_fault(int error) {
  global<Grid>().error = static_cast<CUresult>(error);
  global<Grid>().current->fiber->suspend();
  __builtin_unreachable();
}

void cuda_double_access(const void* address, size_t size, bool writes) {
  if (!global<Grid>().allows(address, size, writes)) cuda_double_fault(CUDA_ERROR_ILLEGAL_ADDRESS);
}
