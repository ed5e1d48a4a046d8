// How onnxruntime gets a label and an output for each class from the scores of trees. The standard leaves
// most of it open, and converters write their models of two classes for these rules.

import {
  add,
  broadcast,
  concat,
  convert,
  elementwise,
  iota,
  less,
  narrow,
  scalar,
  select,
  type Value,
} from '@tensorport/graph/ir';
import { positionOf } from '../../extreme.js';
import type { Labels } from '../labels.js';
import { type Reals, table } from '../lists.js';
import { forBothClasses, type Transform, transformed } from '../scores.js';
import { type Ensemble, scoredOf, scoresOf, whereScored } from './ensemble.js';

export interface Classifier {
  readonly ensemble: Ensemble;
  readonly labels: Labels;
  readonly bases: Reals;
  readonly transform: Transform;
}

type Results = [label: Value, outputs: Value];

export function classify(x: Value, classifier: Classifier): Results {
  const { count } = classifier.labels;
  if (count === 1) return ofOne(x, classifier);
  return count === 2 ? ofTwo(x, classifier) : ofMany(x, classifier);
}

function ofOne(x: Value, { ensemble, labels, bases, transform }: Classifier): Results {
  const score = plus(scoresOf(x, ensemble, 1), bases.length === 1 ? bases[0] : undefined);
  return [labels.numbered(less(0, score)), transformed(convert(score, 'float32'), transform)];
}

/** A class with neither a weight nor a base cannot win. */
function ofMany(x: Value, { ensemble, labels, bases, transform }: Classifier): Results {
  const { count } = labels;
  const sums = scoresOf(x, ensemble, count);
  const padded = Float64Array.from({ length: count }, (_, at) => bases[at] ?? 0);
  const held = sums.dtype === 'float64' ? padded : new Float32Array(padded);
  const scores = bases.length > 0 ? add(sums, table(held)) : sums;
  const contenders =
    bases.length >= count
      ? scores
      : whereScored(orBased(scoredOf(x, ensemble, count), bases.length), scores, -Infinity);
  const label = labels.at(positionOf('maximum', contenders, 1));
  return [label, transformed(convert(scores, 'float32'), transform)];
}

function orBased(scored: Int32Array | Value, baseCount: number): Int32Array | Value {
  if (scored instanceof Int32Array) return scored.fill(1, 0, baseCount);
  return elementwise('or', scored, less(iota('int32', scored.shape, 1), baseCount));
}

/** The second class's score decides, and where it has none the first class's stands for it. */
function ofTwo(x: Value, { ensemble, labels, bases, transform }: Classifier): Results {
  const [hasFirst, hasSecond] = whichOfTwo(x, ensemble);
  const sums = scoresOf(x, ensemble, Math.min(ensemble.targetCount, 2));
  const [own, other] = [narrow(sums, 1, 0, 1), narrow(sums, 1, ensemble.targetCount - 1, 1)];
  const second = bases.length === 2 ? plus(own, bases[1]) : other;
  const based = plus(own, bases.length <= 2 ? bases[0] : undefined);
  const first =
    bases.length === 2 ? either(hasSecond, elementwise('negate', second), based) : based;
  const zero = broadcast(scalar(sums.dtype, 0), own.shape);
  const pair = [either(hasFirst, first, zero), either(hasSecond, second, zero)] as const;
  const decisive = either(hasSecond, pair[1], pair[0]);

  const isProbability = ensemble.named.size === 1 && !ensemble.hasNegative;
  const isPositive = less(isProbability ? 0.5 : 0, decisive);
  const label = ensemble.named.size === 1 ? labels.at(isPositive) : labels.numbered(isPositive);
  const both = transformed(convert(concat(pair, 1), 'float32'), transform);
  if (bases.length > 1) return [label, both];
  const meaning = isProbability ? 'probability' : 'margin';
  const derived = forBothClasses(convert(pair[0], 'float32'), transform, meaning);
  return [label, either(hasSecond, both, derived)];
}

/** Whether each of two classes gets a weight: in all rows alike, or else as a column of bools. */
function whichOfTwo(x: Value, ensemble: Ensemble): [boolean | Value, boolean | Value] {
  const scored = scoredOf(x, ensemble, 2);
  if (scored instanceof Int32Array) return [scored[0] === 1, scored[1] === 1];
  return [narrow(scored, 1, 0, 1), narrow(scored, 1, 1, 1)];
}

function either(condition: boolean | Value, a: Value, b: Value): Value {
  if (typeof condition === 'object') return select(condition, a, b);
  return condition ? a : b;
}

function plus(score: Value, base: number | undefined): Value {
  return base ? add(score, base) : score;
}
