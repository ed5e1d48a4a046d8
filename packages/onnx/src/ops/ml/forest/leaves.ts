// Writes a file's weights as the leaves of a `Forest`, each with a weight for equally many targets in a row.

import { isTurnOver, type Steps } from '@tensorport/core/backend';
import { badFile, tooMuch } from '@tensorport/graph';
import { type Forest, identityOf, type Scoring, type Value } from '@tensorport/graph/ir';
import { table } from '../lists.js';
import { type Contributions, forEach, zeroIntegers, zerosLike } from './listing.js';

export interface Leaves extends Pick<Forest, 'leaves' | 'targets'> {
  /** One more than the last target that a leaf has. */
  readonly targetCount: number;
  /** Those that any weight names. */
  readonly named: ReadonlySet<number>;
  readonly hasNegative: boolean;
  /** Like `leaves`, with 1 where the file has a weight. Absent if all rows get one for each named target. */
  readonly marks: Value | undefined;
}

/** A file of a few weights cannot ask for a larger table than this, nor any for many times its own size. */
const FREE_ENTRIES = 2 ** 26;
const MOST_ENTRIES_PER_WEIGHT = 16;
/** They are kept in a `Set`. */
const MAX_TARGETS = 2 ** 22;

const COMBINE = { add: (a: number, b: number) => a + b, minimum: Math.min, maximum: Math.max };

/** Where each leaf's weights lie among the targets. */
interface Spans extends Pick<Leaves, 'targetCount' | 'named' | 'hasNegative'> {
  readonly firsts: Int32Array;
  readonly width: number;
}

/** As in onnxruntime, only a leaf's first weight counts if the model `isSingle`, with one target. */
export function* leavesOf(
  given: Contributions,
  reducer: Scoring['reducer'],
  isSingle: boolean,
): Steps<Leaves> {
  const { leafCount, leaves, targets, weights } = given;
  const spans = yield* spansOf(given);
  const { firsts, width, ...rest } = spans;
  if (leafCount * width > Math.max(FREE_ENTRIES, MOST_ENTRIES_PER_WEIGHT * weights.length)) {
    throw tooMuch(`its ${leafCount} leaves would each need room for ${width} targets`);
  }
  const entries = zerosLike(weights, leafCount * width);
  const marks = zeroIntegers(entries.length);
  if (reducer !== 'add' && !isSingle) {
    const none = identityOf(reducer, 'float32') as number;
    yield* forEach(entries.length, (at) => {
      entries[at] = none;
    });
  }
  yield* forEach(weights.length, (at) => {
    const leaf = leaves[at] as number;
    if (leaf < 0) return;
    const place = leaf * width + (targets[at] as number) - (firsts[leaf] as number);
    const weight = weights[at] as number;
    if (!marks[place]) entries[place] = weight;
    else if (!isSingle) entries[place] = COMBINE[reducer](entries[place] as number, weight);
    marks[place] = 1;
  });
  const isRegular = !given.treeEnds || (yield* alwaysScores(given.treeEnds, spans, marks));
  const shape = [leafCount, width];
  return {
    ...rest,
    leaves: table(entries, shape),
    targets: table(firsts),
    marks: isRegular ? undefined : table(marks, shape),
  };
}

function* spansOf({ leafCount, leaves, targets, weights }: Contributions): Steps<Spans> {
  const [firsts, ends] = [zeroIntegers(leafCount), zeroIntegers(leafCount)];
  const named = new Set<number>();
  let [width, targetCount, hasNegative] = [1, 1, false];
  yield* forEach(weights.length, (at) => {
    const [leaf, target] = [leaves[at] as number, targets[at] as number];
    if (target < 0) throw badFile(`it has no target ${target}`);
    if (target >= MAX_TARGETS) throw tooMuch(`it can have ${MAX_TARGETS} targets`);
    named.add(target);
    hasNegative ||= (weights[at] as number) < 0;
    if (leaf < 0) return;
    firsts[leaf] = ends[leaf] ? Math.min(firsts[leaf] as number, target) : target;
    ends[leaf] = Math.max(ends[leaf] as number, target + 1);
    width = Math.max(width, ends[leaf] - firsts[leaf]);
    targetCount = Math.max(targetCount, target + 1);
  });
  yield* forEach(leafCount, (leaf) => {
    firsts[leaf] = Math.min(firsts[leaf] as number, targetCount - width);
  });
  return { firsts, width, targetCount, named, hasNegative };
}

/** Whether each named target has a tree whose every leaf gives it a weight. */
function* alwaysScores(
  treeEnds: readonly number[],
  { firsts, width, named }: Spans,
  marks: Int32Array,
): Steps<boolean> {
  const sure = new Set<number>();
  for (const [tree, end] of treeEnds.entries()) {
    const start = treeEnds[tree - 1] ?? 0;
    for (let offset = 0; offset < width && start < end && sure.size < named.size; offset++) {
      let leaf = start;
      while (leaf < end && firsts[leaf] === firsts[start] && marks[leaf * width + offset]) leaf++;
      if (leaf === end) sure.add((firsts[start] as number) + offset);
    }
    if (isTurnOver()) yield;
  }
  return sure.size === named.size;
}
