// Which experts each token goes to, and how much each of their results counts.

import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  convert,
  divide,
  equal,
  fromSize,
  gatherElements,
  less,
  reduceInPlace,
  select,
  sizeOf,
  slice,
  softmax,
  subtract,
  topK,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from '../../attributes.js';
import { countIn } from '../../convolve.js';
import { checkRank, checkShape } from '../../expectations.js';

/** Each is `[tokens, k]`. */
export type Routes = Record<'choices' | 'shares', Value>;

/** The shares are a softmax over the experts that are chosen, or else over all. */
export function routesBySoftmax(
  logits: Value,
  isNormalized: boolean,
  attributes: Attributes,
): Routes {
  const { choices, shares: best } = bestOf(logits, attributes);
  if (isNormalized) return { choices, shares: softmax(best, [1]) };
  return { choices, shares: gatherElements(softmax(convert(logits, 'float32'), [1]), choices, 1) };
}

/** The scores only choose, and the shares come from `weights`. */
export function routesByWeights(
  scores: Value,
  weights: Value,
  isNormalized: boolean,
  attributes: Attributes,
): Routes {
  const { choices } = bestOf(scores, attributes);
  checkShape('router_weights', weights, scores.shape);
  const given = gatherElements(convert(weights, 'float32'), choices, 1);
  const total = reduceInPlace(given, 'add', [1]);
  const shares = isNormalized ? select(equal(total, 0), 0, divide(given, total)) : given;
  // onnxruntime passes over an expert whose share is negative.
  return { choices, shares: select(less(shares, 0), 0, shares) };
}

/** Of two equal scores the later one wins, as in onnxruntime. */
function bestOf(scores: Value, attributes: Attributes): Routes {
  checkRank('router_probs', scores, 2);
  // onnxruntime's CPU kernels route in the same way with it.
  attributes.ignore('use_sparse_mixer');
  const [k, count] = [countIn(attributes, 'k', 1), sizeOf(scores, 1)];
  if (dims.less(count, k)) throw invalid(`it cannot choose ${k} of ${dims.present(count)} experts`);
  const last = dims.subtract(count, 1);
  const reversed = slice(convert(scores, 'float32'), [0, last], scores.shape, [1, -1]);
  const [shares, places] = topK(reversed, k, { axis: 1, largest: true }) as [Value, Value];
  return { choices: subtract(fromSize('int64', last), places), shares };
}
