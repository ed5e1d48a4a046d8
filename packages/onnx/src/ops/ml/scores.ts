// The `post_transform` that turns a model's raw scores, `[rows, scores]`, into its output.

import {
  add,
  concat,
  divide,
  elementwise,
  exp,
  less,
  log,
  multiply,
  reduceInPlace,
  select,
  sizeOf,
  softmax,
  sqrt,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from '../attributes.js';

/** In the order of their numbers in onnxruntime. */
export const TRANSFORMS = ['NONE', 'LOGISTIC', 'SOFTMAX', 'SOFTMAX_ZERO', 'PROBIT'] as const;
export type Transform = (typeof TRANSFORMS)[number];

/** The constant in Winitzki's approximation of the error function. */
const WINITZKI = 0.147;
/** SOFTMAX_ZERO takes a score of no greater magnitude for zero. */
const NEGLIGIBLE = 1e-7;

export function transformOf(attributes: Attributes): Transform {
  return attributes.choice('post_transform', TRANSFORMS);
}

/** As in onnxruntime, only PROBIT changes a score that is alone in its row. */
export function transformed(scores: Value, transform: Transform): Value {
  if (transform === 'PROBIT') return probit(scores);
  if (transform === 'NONE' || sizeOf(scores, 1) === 1) return scores;
  if (transform === 'LOGISTIC') return elementwise('logistic', scores);
  return transform === 'SOFTMAX' ? softmax(scores, [1]) : softmaxOfNonzero(scores);
}

/** Both classes' outputs, from the second's score. As in onnxruntime, no softmax applies. */
export function forBothClasses(
  score: Value,
  transform: Transform,
  meaning: 'probability' | 'margin',
): Value {
  const isMargin = meaning === 'margin' || transform === 'LOGISTIC';
  const pair = concat([isMargin ? elementwise('negate', score) : subtract(1, score), score], 1);
  return transform.startsWith('SOFTMAX') ? pair : transformed(pair, transform);
}

function softmaxOfNonzero(scores: Value): Value {
  const counts = less(NEGLIGIBLE, elementwise('abs', scores));
  const peak = reduceInPlace(select(counts, scores, -Infinity), 'maximum', [1]);
  const powers = select(counts, exp(subtract(scores, peak)), 0);
  return divide(powers, reduceInPlace(powers, 'add', [1]));
}

/** The normal quantile, to the three digits of the approximation that onnxruntime and ONNX share. */
function probit(p: Value): Value {
  const x = subtract(multiply(p, 2), 1);
  const logarithm = log(multiply(subtract(1, x), add(1, x)));
  const middle = add(2 / (Math.PI * WINITZKI), multiply(logarithm, 0.5));
  const root = sqrt(subtract(multiply(middle, middle), multiply(logarithm, 1 / WINITZKI)));
  const magnitude = multiply(sqrt(subtract(root, middle)), Math.SQRT2);
  return select(less(x, 0), elementwise('negate', magnitude), magnitude);
}
