// A node's trees: checked and laid out once, when the model loads, and then applied in each trace.

import type { Steps } from '@tensorport/core/backend';
import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  convert,
  divide,
  equal,
  identityOf,
  less,
  type Scoring,
  select,
  sizeOf,
  treeEnsemble,
  type Value,
  withZeros,
} from '@tensorport/graph/ir';
import { Attributes } from '../../attributes.js';
import { type Call, type Operator, type Outcome, operator } from '../../operator.js';
import { table } from '../lists.js';
import { rowsOf } from '../rows.js';
import { type Layout, layOut } from './layout.js';
import { type Leaves, leavesOf } from './leaves.js';
import { type Listing, zeroIntegers } from './listing.js';

/** In the order of their numbers in TreeEnsemble. */
export const AGGREGATES = ['AVERAGE', 'SUM', 'MIN', 'MAX'] as const;
type Aggregate = (typeof AGGREGATES)[number];

const REDUCERS: Readonly<Record<Aggregate, Scoring['reducer']>> = {
  AVERAGE: 'add',
  SUM: 'add',
  MIN: 'minimum',
  MAX: 'maximum',
};

/** No name in a file has a lone surrogate. */
const PREPARED = '\ud800';

export interface Ensemble extends Layout, Leaves {
  readonly aggregate: Aggregate;
  /** How many targets the node states, if it is no classifier. */
  readonly statedCount: number | undefined;
}

/** Defines an operator on trees. The attributes that `read` takes are gone by the time of `lower`. */
export function onTrees(
  read: (attributes: Attributes) => Steps<Ensemble>,
  lower: (call: Call<1>, ensemble: Ensemble) => Outcome,
): Operator {
  return {
    ...operator(1, (call) => lower(call, call.attributes.get(PREPARED, 'prepared') as Ensemble)),
    *prepare(node) {
      const attributes = new Attributes(node.attributes);
      attributes.ignore('nodes_hitrates', 'nodes_hitrates_as_tensor');
      const value = yield* read(attributes);
      return {
        ...node,
        attributes: attributes.unread().set(PREPARED, { kind: 'prepared', value }),
      };
    },
  };
}

export function* ensembleOf(
  { splits, contributions }: Listing,
  aggregate: Aggregate,
  statedCount?: number,
): Steps<Ensemble> {
  if (splits.roots.length === 0) throw badFile('it has no trees');
  const layout = yield* layOut(splits);
  const leaves = yield* leavesOf(contributions, REDUCERS[aggregate], statedCount === 1);
  if (statedCount !== undefined) checkTargets(leaves, statedCount);
  return { ...layout, ...leaves, aggregate, statedCount };
}

function checkTargets({ targetCount }: Leaves, count: number): void {
  if (targetCount <= count) return;
  throw badFile(`it has ${count} targets, but a weight for target ${targetCount - 1}`);
}

/** The raw scores of `count` targets, as doubles if the rows or the file have them. One with no weight is 0. */
export function scoresOf(x: Value, ensemble: Ensemble, count: number): Value {
  checkTargets(ensemble, count);
  const reducer = REDUCERS[ensemble.aggregate];
  let scores = walk(x, ensemble, reducer);
  if (ensemble.aggregate === 'AVERAGE')
    scores = divide(scores, sizeOf(ensemble.roots, 0) as number);
  if (reducer !== 'add') {
    scores = select(equal(scores, identityOf(reducer, scores.dtype) as number), 0, scores);
  }
  return withZeros(scores, 1, 0, count - ensemble.targetCount);
}

/** Whether each of `count` targets gets a weight: in all rows alike, or else as bools for each row. */
export function scoredOf(x: Value, ensemble: Ensemble, count: number): Int32Array | Value {
  const { marks, named, targetCount } = ensemble;
  if (!marks) return zeroIntegers(count).map((_, target) => Number(named.has(target)));
  const reached = walk(x, { ...ensemble, leaves: marks }, 'maximum');
  return less(0, withZeros(reached, 1, 0, count - targetCount));
}

/** `scores`, with `fill` for each target that is not `scored`. */
export function whereScored(scored: Int32Array | Value, scores: Value, fill: number): Value {
  if (!(scored instanceof Int32Array)) return select(scored, scores, fill);
  return scored.includes(0) ? select(convert(table(scored), 'bool'), scores, fill) : scores;
}

function walk(x: Value, ensemble: Ensemble, reducer: Scoring['reducer']): Value {
  const { thresholds, leaves, featureCount, depth, targetCount } = ensemble;
  const isWide = [x, thresholds, leaves].some(({ dtype }) => dtype === 'float64');
  const rows = rowsOf(x, isWide ? 'float64' : 'float32');
  if (dims.less(sizeOf(rows, 1), featureCount)) {
    const given = dims.present(sizeOf(rows, 1));
    throw invalid(`a row must have ${featureCount} features or more, but has ${given}`);
  }
  return treeEnsemble(rows, ensemble, { reducer, depth, targetCount });
}
