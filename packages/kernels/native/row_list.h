#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tasks.h"
#include "tensorport/kernels/product.h"

namespace tensorport::kernels {

inline void listSome(const Product& product, const Rows& rows, int64_t entry, Range range,
                     Row* list) {
  const std::byte* x = rows.x + product.batch.x.offsetOf(entry);
  std::byte* result = rows.result + (entry * product.batch.resultStride);
  const auto add = [&, stride = product.resultStride](int64_t index, int64_t offset) {
    list->x = x + offset;
    list->result = result + (index * stride);
    if (rows.residual != nullptr) {
      list->residual = reinterpret_cast<const float*>(rows.residual + (list->result - rows.result));
    }
    if (rows.zeros != nullptr) {
      list->zero = rows.zeros[index * rows.zeroStride];
      list->scale = rows.scales[index * rows.scaleStride];
      list->total = rows.totals != nullptr ? rows.totals[index] : 0;
    }
    ++list;
  };
  if (rows.choices.empty()) {
    rows.places.forEach(range.begin, range.end, add);
    return;
  }
  for (const Rows::Choice& choice : rows.choices.subspan(range.begin, range.size())) {
    add(choice.index, choice.offset);
  }
}

/// Calls `visit(rows, own)` with the share that each `Rows` has in a range of all the rows.
template <typename Visit>
void forEachShare(const Product& product, Range range, const Visit& visit) {
  int64_t first = 0;
  for (const Rows& rows : product.rows) {
    const Range own = {std::max<int64_t>(range.begin - first, 0),
                       std::min(range.end - first, rows.count())};
    if (own.size() > 0) {
      visit(rows, own);
    }
    first += rows.count();
  }
}

/// Describes a range of the rows of one entry of the batch.
inline void listRows(const Product& product, int64_t entry, Range range, Row* list) {
  forEachShare(product, range, [&](const Rows& rows, Range own) {
    listSome(product, rows, entry, own, list);
    list += own.size();
  });
}

}  // namespace tensorport::kernels
