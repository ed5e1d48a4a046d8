#include "tensorport/kernels/normalization.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "tasks.h"
#include "tensorport/kernels/array.h"
#include "vector/normalization_row.h"

namespace tensorport::kernels {
namespace {

/// An element takes about as long as this many multiplications of a product.
constexpr double kWorkPerElement = 24;

/// A longer row is too much for one task.
constexpr int64_t kMostRowLength = int64_t{1} << 20;

/// For a row that needs more than float's range or digits, and whose result holds its sum with the
/// residual. `sumOver(part)` adds up `part(range)` for ranges that cover the row.
template <typename SumOver>
void normalizeInDouble(const NormalizationRow& row, const SumOver& sumOver) {
  const auto average = [&](const auto& term) {
    const double total = sumOver([&](Range range) {
      double sum = 0;
      for (int64_t at = range.begin; at < range.end; ++at) {
        sum += term(static_cast<double>(row.result[at]));
      }
      return sum;
    });
    return total / static_cast<double>(row.length);
  };
  const double center = row.centers ? average([](double x) { return x; }) : 0;
  const double variance = average([&](double x) { return (x - center) * (x - center); });
  const double factor = 1 / std::sqrt(variance + row.epsilon);
  sumOver([&](Range range) {
    for (int64_t at = range.begin; at < range.end; ++at) {
      const auto standard = static_cast<float>((row.result[at] - center) * factor);
      row.result[at] = (standard * row.scale[at]) + row.bias[at];
    }
    return 0.0;
  });
}

/// Adds up `part(range)` in order, for pieces that threads share.
template <typename Part>
double sumOverPieces(Threads& threads, int64_t length, const Part& part) {
  constexpr int64_t kPieceLength = int64_t{1} << 16;
  std::array<double, 256> sums = {};
  double total = 0;
  for (int64_t first = 0; first < length; first += std::ssize(sums) * kPieceLength) {
    const int64_t count =
        std::min<int64_t>(std::ssize(sums), divideRoundingUp(length - first, kPieceLength));
    threads.parallelFor(threads.count(), count, [&](int64_t piece, int64_t /*next*/) {
      const int64_t begin = first + (piece * kPieceLength);
      sums[piece] = part(Range{begin, std::min(begin + kPieceLength, length)});
    });
    for (int64_t piece = 0; piece < count; ++piece) {
      total += sums[piece];
    }
  }
  return total;
}

void normalizeLongRow(const NormalizationRow& row, Threads& threads) {
  const auto sumOver = [&](const auto& part) { return sumOverPieces(threads, row.length, part); };
  sumOver([&](Range range) {
    for (int64_t at = range.begin; at < range.end; ++at) {
      row.result[at] = row.residual != nullptr ? row.x[at] + row.residual[at] : row.x[at];
    }
    return 0.0;
  });
  normalizeInDouble(row, sumOver);
}

/// Calls `work(row)` for the valid rows of a range.
template <typename Work>
void forEachRow(const NormalizationCall& call, Range rows, const Work& work) {
  const int64_t length = call.x.shape.back();
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    if (!call.valid || call.valid->as<bool>()[row]) {
      work({.x = call.x.as<float>() + (row * length),
            .residual = call.residual ? call.residual->as<float>() + (row * length) : nullptr,
            .scale = call.scale.as<float>(),
            .bias = call.bias.as<float>(),
            .result = call.result.as<float>() + (row * length),
            .length = length,
            .epsilon = call.epsilon,
            .centers = call.centers});
    }
  }
}

/// Takes as many rows together as stay in the first cache.
void normalizeShortRows(InstructionSet set, const NormalizationCall& call, Range rows) {
  constexpr int64_t kCachedElements = 2048;
  const int64_t length = call.x.shape.back();
  const int64_t most = std::clamp<int64_t>(kCachedElements / length, 1, kMostRowsTogether);
  std::array<NormalizationRow, kMostRowsTogether> group;
  for (int64_t first = rows.begin; first < rows.end; first += most) {
    int64_t count = 0;
    forEachRow(call, {first, std::min(first + most, rows.end)},
               [&](const NormalizationRow& row) { group[count++] = row; });
    uint32_t unsuited = TENSORPORT_FOR_SET(set, normalizeRows)(group.data(), count);
    for (; unsuited != 0; unsuited &= unsuited - 1) {
      normalizeInDouble(group[std::countr_zero(unsuited)],
                        [&](const auto& part) { return part(Range{0, length}); });
    }
  }
}

}  // namespace

void check(const NormalizationCall& call) {
  requireElement("scale", call.scale, Element::kFloat32);
  require(call.x.rank() >= 1, "x must have a rank of 1 or more");
  const int64_t length = call.scale.count();
  const Integers rows = call.valid ? call.valid->shape : call.x.shape.first(call.x.rank() - 1);
  requireArray("x", call.x, Element::kFloat32, rows, {length});
  requireArray("result", call.result, Element::kFloat32, rows, {length});
  requireArray("bias", call.bias, Element::kFloat32, {}, {length});
  if (call.valid) {
    requireElement("valid", *call.valid, Element::kBool);
  }
  if (call.residual) {
    requireArray("residual", *call.residual, Element::kFloat32, rows, {length});
  }
}

void normalization(InstructionSet set, const NormalizationCall& call, Threads& threads) {
  const int64_t length = call.x.shape.back();
  const int64_t rowCount = length > 0 ? call.x.count() / length : 0;
  if (length > kMostRowLength) {
    forEachRow(call, {0, rowCount},
               [&](const NormalizationRow& row) { normalizeLongRow(row, threads); });
    return;
  }
  const bool* valid = call.valid ? call.valid->as<bool>() : nullptr;
  const int64_t validCount =
      valid != nullptr ? std::count(valid, valid + rowCount, true) : rowCount;
  const double rowWork = static_cast<double>(length) * kWorkPerElement;
  forEachRange(threads, threads.countFor(static_cast<double>(validCount) * rowWork), rowCount,
               rowWork, [&](Range rows, int64_t /*next*/) { normalizeShortRows(set, call, rows); });
}

}  // namespace tensorport::kernels
