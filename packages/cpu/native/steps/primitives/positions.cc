#include "steps/primitives/positions.h"

#include <algorithm>
#include <mutex>
#include <string>

#include "elements/conversion.h"
#include "elements/tasks.h"

namespace tensorport::cpu {
namespace {

Extremes extremesOf(std::span<const int64_t> integers) {
  if (std::ssize(integers) < kGroup) {
    const auto [least, greatest] = std::ranges::minmax(integers);
    return {least, greatest};
  }
  const Routines& routines = Routines::of(kernels::supportedInstructionSets().front());
  const auto fold = [&](Operation operation) {
    int64_t result = 0;
    routines.fold(operation, DType::kInt64)(integers.data(), nullptr, nullptr, &result,
                                            std::ssize(integers));
    return result;
  };
  return {fold(Operation::kMinimum), fold(Operation::kMaximum)};
}

}  // namespace

void planIntegers(Planning& planning, size_t operand) {
  const View& integers = planning.operand(operand);
  if (!isInteger(integers.dtype) && integers.dtype != DType::kBool) {
    refuse("it needs integers where it has " + describe(integers));
  }
  planning.makeDense(operand);
  planning.reserveScratch(integers.count() * int64_t{sizeof(int64_t)});
}

Extremes readIntegers(const Call& call, size_t operand) {
  const View& integers = call.operand(operand);
  const Conversion widen(integers.dtype, DType::kInt64);
  auto* copy = reinterpret_cast<int64_t*>(call.scratch.data());
  Extremes all;
  std::mutex mutex;
  inParallel(call.threads, integers.count(), kScalarCost, [&](int64_t first, int64_t end) {
    widen(integers.data + first * widthOf(integers.dtype), copy + first, end - first);
    const Extremes own = extremesOf({copy + first, copy + end});
    const std::scoped_lock lock(mutex);
    all = {std::min(all.least, own.least), std::max(all.greatest, own.greatest)};
  });
  return all;
}

std::span<const int64_t> readPositions(const Call& call, size_t operand, int64_t size) {
  const auto [least, greatest] = readIntegers(call, operand);
  if (least < 0 || greatest >= size) {
    refuse("an index must be from 0 to " + std::to_string(size - 1) + ", but is " +
           std::to_string(least < 0 ? least : greatest));
  }
  return {reinterpret_cast<const int64_t*>(call.scratch.data()),
          static_cast<size_t>(call.operand(operand).count())};
}

}  // namespace tensorport::cpu
