#include "steps/primitives/positions.h"

#include <algorithm>
#include <mutex>
#include <string>

#include "elements/conversion.h"
#include "elements/tasks.h"

namespace tensorport::cpu {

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
    Extremes own;
    for (int64_t at = first; at < end; ++at) {
      own = {std::min(own.least, copy[at]), std::max(own.greatest, copy[at])};
    }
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
