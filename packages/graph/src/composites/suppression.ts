// Non-maximum suppression. Its expansion is in three parts, so that a front end can read a count between
// them, and have a compiler loop over fewer boxes.

import * as dims from '../ir/dim.js';
import {
  add,
  convert,
  divide,
  elementwise,
  equal,
  fromSize,
  less,
  maximum,
  minimum,
  multiply,
  select,
  subtract,
} from '../ir/elementwise.js';
import { callStepForSeveral } from '../ir/kernel.js';
import { broadcast, concat, gather, narrow, reshape } from '../ir/layout.js';
import { elementsOf, iota, scalar } from '../ir/literal.js';
import { asRows, gatherPoints } from '../ir/points.js';
import { reduce, reduceInPlace } from '../ir/reduce.js';
import { cumulative, type Step, scan } from '../ir/sequential.js';
import { argsort } from '../ir/sort.js';
import { sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';
import { coordinatesOf, flatPositionsOf, marksOf } from './non-zero.js';

const [DROPPED, WAITING, KEPT] = [0, 1, 2];

/** Where boxes start and end, along one direction and then the other. */
type Edges = readonly [Value, Value, Value, Value];

/** All but the first two are scalars. */
export interface Candidates {
  /** `[batch, box, 4]` */
  readonly boxes: Value;
  /** `[batch, class, box]` */
  readonly scores: Value;
  /** The most boxes that one class keeps, as int64. */
  readonly limit: Value;
  /** A box goes if its intersection with a better one is more than this share of their union. */
  readonly overlap: Value;
  /** What a score must exceed. */
  readonly floor: Value | undefined;
}

const SUPPRESSION = new Composite<{ readonly centered: boolean }, Value[]>({
  expand(node, { centered }) {
    const [boxes, scores, limit, overlap, floor] = node.operands as [
      Value,
      Value,
      Value,
      Value,
      Value?,
    ];
    const room = dims.exact(sizeOf(boxes, 1));
    const [order, counts] = rankBoxes(scores, floor);
    const [best, survives] = suppressBoxes({ boxes, order, counts, overlap, centered }, room, room);
    const isKept = and(
      survives,
      elementwise('lessOrEqual', cumulative(marksOf(survives), 'add', 2), limit),
    );
    const total = reduce(marksOf(isKept), 'add', [0, 1, 2]);
    const rows = listBoxes(best, isKept, sizeOf(node, 0));
    return [select(less(iota('int64', rows.shape, 0), total), rows, 0), total];
  },

  call(node, { centered }, { kernels: { nonMaxSuppression: kernel } }) {
    const isTaken = kernel && node.operands.toSpliced(2, 1).every((x) => x.dtype === 'float32');
    if (!isTaken) return undefined;
    return callStepForSeveral(kernel, { centered }, node);
  },
});

/**
 * The batch, the class and the index of each box that is kept, then rows of zeros, and how many are kept.
 * Boxes are two corners, or with `centered`, a middle and two sides.
 */
export function nonMaxSuppression(candidates: Candidates, centered: boolean): Value[] {
  const { boxes, scores, limit, overlap, floor } = candidates;
  const [known] = elementsOf(limit) ?? [];
  const count = sizeOf(scores, 2);
  const most = dims.isNumber(known) ? dims.min(count, Math.max(known, 0)) : count;
  const operands = [boxes, scores, limit, overlap, ...(floor ? [floor] : [])];
  return SUPPRESSION.makeSeveral({ centered }, operands, [
    { dtype: 'int64', shape: [dims.product(scores.shape.with(2, most)), 3] },
    { dtype: 'int64', shape: [] },
  ]);
}

/** Each class's boxes in order of score, and `[batch, class, 1]`: how many of them score enough. */
export function rankBoxes(scores: Value, floor: Value | undefined): [order: Value, counts: Value] {
  const passes = floor ? less(floor, scores) : broadcast(scalar('bool', 1), scores.shape);
  const order = argsort(select(passes, scores, -Infinity), 'descending');
  return [order, reduceInPlace(marksOf(passes), 'add', [2])];
}

interface Ranking extends Pick<Candidates, 'boxes' | 'overlap'> {
  readonly order: Value;
  readonly counts: Value;
  readonly centered: boolean;
}

/** Each class's best `room` boxes, and whether each is among the first `rounds` that are kept. */
export function suppressBoxes(
  { boxes, order, counts, overlap, centered }: Ranking,
  room: number,
  rounds: dims.Dim,
): [best: Value, isKept: Value] {
  if (dims.less(rounds, 1)) {
    const none = narrow(order, 2, 0, 0);
    return [none, convert(none, 'bool')];
  }
  const places = iota('int64', [room], 0);
  const best = gather(
    order,
    minimum(places, fromSize('int64', dims.subtract(sizeOf(order, 2), 1))),
    2,
  );
  const ranked = asRows(gatherPoints(boxes, [iota('int64', best.shape, 0), best]), 2);
  const initial = asRows(select(less(places, counts), scalar('int8', WAITING), DROPPED), 2);
  const rows = broadcast(overlap, [rounds, sizeOf(initial, 0), 1]);
  const states = scan(rows, initial, edgesOf(ranked, centered), keepBest);
  const last = narrow(states, 0, dims.subtract(rounds, 1), 1);
  return [best, reshape(equal(last, KEPT), best.shape)];
}

/** A row for each box that is kept, and garbage up to `length` rows. */
export function listBoxes(best: Value, isKept: Value, length: dims.Dim): Value {
  const flat = reshape(flatPositionsOf(isKept, length), [length, 1]);
  return concat(coordinatesOf(flat, best.shape).with(2, gather(asRows(best), flat, 0)), 1);
}

const and = (a: Value, b: Value): Value => elementwise('and', a, b);

function edgesOf(boxes: Value, isCentered: boolean): Edges {
  const column = (at: number): Value => reshape(narrow(boxes, 2, at, 1), boxes.shape.slice(0, 2));
  const span = (a: Value, b: Value): [Value, Value] =>
    isCentered ? [subtract(a, divide(b, 2)), add(a, divide(b, 2))] : [minimum(a, b), maximum(a, b)];
  return [...span(column(0), column(2)), ...span(column(1), column(3))];
}

/** Keeps the first box that waits, and drops those that overlap it too much. */
const keepBest: Step = (state, limit, edges) => {
  const places = iota('int32', state.shape, 1);
  const waits = equal(state, WAITING);
  const first = reduceInPlace(select(waits, places, sizeOf(state, 1) as number), 'minimum', [1]);
  const isBest = equal(places, first);
  const best = edges.map((edge) => reduceInPlace(select(isBest, edge, 0), 'add', [1]));
  const isCovered = and(waits, less(limit, overlapOf(edges, best)));
  return select(isBest, KEPT, select(isCovered, DROPPED, state));
};

/** The intersection over the union. It is 0 or NaN if a box is empty. */
function overlapOf(a: readonly Value[], b: readonly Value[]): Value {
  const area = (edges: readonly Value[]): Value => {
    const [top, bottom, left, right] = edges as Edges;
    return multiply(maximum(subtract(bottom, top), 0), maximum(subtract(right, left), 0));
  };
  const shared = area(a.map((edge, at) => (at % 2 ? minimum : maximum)(edge, b[at] as Value)));
  return divide(shared, subtract(add(area(a), area(b)), shared));
}
