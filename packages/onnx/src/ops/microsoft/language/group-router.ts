import { invalid, unsupported } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  asRows,
  broadcast,
  convert,
  describe,
  elementwise,
  equal,
  iota,
  log,
  maximum,
  reduce,
  reshape,
  select,
  sizeOf,
  topK,
  type Value,
} from '@tensorport/graph/ir';
import { countIn } from '../../convolve.js';
import { checkFloats } from '../../expectations.js';
import { operator } from '../../operator.js';
import { withBias } from '../features.js';

/** DeepSeek's router: the best experts of the best groups. The bias only chooses. */
export const MoEGroupRouter = operator(
  [2, 3],
  ({ inputs: [logits, bias, projection], attributes }) => {
    if (projection) throw unsupported('the input projection_weight');
    checkFloats(logits);
    const [count, groups] = [
      dims.exact(logits.shape.at(-1) ?? 0),
      countIn(attributes, 'n_group', 1),
    ];
    if (count === 0 || count % groups !== 0)
      throw invalid(`${describe(logits)} is not ${groups} groups of experts`);
    const weights = elementwise(
      'logistic',
      convert(asRows(logits, logits.shape.length - 1), 'float32'),
    );
    const scores = withBias(weights, bias);

    const grouped = reshape(scores, [sizeOf(scores, 0), groups, count / groups]);
    const [leaders] = best(grouped, countIn(attributes, 'group_topk', 2));
    const inGroups = isBest(reduce(leaders, 'add', [2]), countIn(attributes, 'topk_group', 1));
    const isOpen = reshape(broadcast(inGroups, grouped.shape, [0, 1]), scores.shape);
    const isChosen = isBest(select(isOpen, scores, -Infinity), countIn(attributes, 'top_k'));
    const sentinel = attributes.float('router_sentinel', -10000);
    const routed = select(
      elementwise('and', isChosen, isOpen),
      log(maximum(weights, 1e-20)),
      sentinel,
    );
    return [convert(routed, logits.dtype), scores, weights];
  },
);

/** Up to `k` along the last axis. */
function best(x: Value, k: number): [values: Value, places: Value] {
  return topK(x, dims.min(k, sizeOf(x, -1)), { axis: x.shape.length - 1, largest: true }) as [
    Value,
    Value,
  ];
}

/** Marks them in each row of a matrix. */
function isBest(x: Value, k: number): Value {
  const [, places] = best(x, k);
  const hits = equal(reshape(places, [...places.shape, 1]), iota('int64', [sizeOf(x, 1)], 0));
  return reduce(hits, 'maximum', [1]);
}
