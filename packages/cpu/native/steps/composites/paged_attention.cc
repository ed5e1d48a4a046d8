// Causal attention for the tokens of several sequences, over a cache of pages that they share.

#include <algorithm>
#include <cstdint>
#include <limits>

#include "elements/copy.h"
#include "elements/tasks.h"
#include "steps/composites/operands.h"
#include "steps/composites/paged_run.h"
#include "steps/products/operands.h"

namespace tensorport::cpu {
namespace {

class PagedAttention final : public Step {
 public:
  explicit PagedAttention(const Definition& definition)
      : layer_{.layer = definition.attributes["layer"].integer(),
               .window = definition.attributes["window"].integer(),
               .scale = static_cast<float>(definition.attributes["scale"].number()),
               .softcap = static_cast<float>(definition.attributes["softcap"].number()),
               .set = definition.instructionSet} {
    definition.requireCounts(PagedLayout::kCount, 2);
    require(layer_.window >= 0, "its window is negative");
    if (layer_.window == 0) {
      layer_.window = std::numeric_limits<int64_t>::max();
    }
  }

  void plan(Planning& planning) const override {
    using enum PagedLayout::Operand;
    const View& cache = planning.operand(kCache);
    const View& q = planning.operand(kQueries);
    require(cache.rank() == 5 && q.rank() == 3, "its cache must have 5 axes, and its queries 3");
    require(cache.dtype == DType::kFloat32 || cache.dtype == DType::kFloat16,
            "its cache must be float32 or float16");
    require(layer_.layer >= 0 && layer_.layer < cache.shape[1], "its layer is not in the cache");
    const int64_t count = q.shape[0];
    const int64_t depth = q.shape[2];
    const int64_t keyHeads = cache.shape[2];
    require(depth > 0 && keyHeads > 0 && q.shape[1] > 0 && q.shape[1] % keyHeads == 0,
            "each head of keys must have a depth, and as many queries as the others");
    takeDense(planning, kCache, cache.dtype,
              {cache.shape[0], cache.shape[1], keyHeads, 2, kPageLength * depth});
    for (const size_t at : {kQueries, kKeys, kValues}) {
      const View& heads = planning.operand(at);
      require(heads.dtype == DType::kFloat32 &&
                  (at == kQueries || heads.shape == Dims{count, keyHeads, depth}),
              "its queries, keys and values must be float32, and fit the cache");
      makeRowsDense(planning, at);
    }
    takeDense(planning, kPages, DType::kInt32, {planning.operand(kPages).count()});
    takeDense(planning, kStarts, DType::kInt32, {count});
    takeDense(planning, kPositions, DType::kInt32, {count});
    planning.requireResult(0, cache.dtype, cache.shape);
    planning.requireResult(1, DType::kFloat32, q.shape);
    planning.mayOverwrite(kCache);
    Carver carver;
    const PagedLayout layout(planning, carver);
    planning.reserveScratch(carver.byteLength());
    const int64_t mostSeen = std::min(layout.pageCount * kPageLength, layer_.window);
    planning.stateWork(workOf(q.count(), mostSeen));
  }

  void run(const Call& call) const override {
    const View& cache = call.result(0);
    if (call.operand(0).data != cache.data) {
      copyStrided(call.threads, call.operand(0), cache.data, cache.strides);
    }
    if (call.result(1).count() > 0) {
      PagedRun(call, layer_, Carver(call.scratch.data())).run();
    }
  }

 private:
  PagedLayer layer_;
};

const Registration kPagedAttention("pagedAttention", makeStep<PagedAttention>);

}  // namespace
}  // namespace tensorport::cpu
