// NonMaxSuppression, in three stages. The first counts the boxes that score enough, so that the second
// loops over just those. The third lists the ones that are kept.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  argsort,
  broadcast,
  check,
  concat,
  convert,
  describe,
  divide,
  elementwise,
  equal,
  fromSize,
  gather,
  iota,
  less,
  maximum,
  minimum,
  multiply,
  narrow,
  reduce,
  reduceInPlace,
  reshape,
  type Step,
  scalar,
  scan,
  select,
  sizeOf,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import { sizeIn } from './arguments.js';
import { coordinatesOf, count, marksOf, positionsOfMarks } from './marks.js';
import { type Operator, operator, partOf } from './operator.js';
import { asRows, gatherPoints } from './positions.js';

const [DROPPED, WAITING, KEPT] = [0, 1, 2];
/** A scan's state has an exact size, so it is a power of two, from this one on. */
const LEAST_ROOM = 64;

/** Where boxes start and end, along one direction and then the other. */
type Edges = readonly [Value, Value, Value, Value];

const and = (a: Value, b: Value): Value => elementwise('and', a, b);

/** Ranks each class's boxes by score, and counts those that score enough. */
const rank = operator([2, 3], ({ inputs: [boxes, scores, threshold] }) => {
  const fits =
    scores.shape.length === 3 &&
    dims.equalShapes(boxes.shape, [sizeOf(scores, 0), sizeOf(scores, 2), 4]);
  if (!fits) throw invalid('boxes must be [batch, box, 4], and scores [batch, class, box]');
  const floor = scalarIn(threshold);
  const passes = floor ? less(floor, scores) : broadcast(scalar('bool', 1), scores.shape);
  const candidates = reduceInPlace(marksOf(passes), 'add', [2]);
  const order = argsort(select(passes, scores, -Infinity), 'descending');
  return [order, candidates, maximum(reduce(candidates, 'maximum', [0, 1, 2]), 0)];
});

/** Gives each class's best boxes, and whether each is kept. */
const suppress = operator([4, 6], ({ inputs, attributes, label }) => {
  const [boxes, order, candidates, most, limit, threshold] = inputs;
  const format = attributes.int('center_point_box', 0);
  if (format !== 0 && format !== 1) throw badFile(`center_point_box must be 0 or 1, not ${format}`);
  const [needed, allowed] = [sizeIn(most), limit && scalarIn(limit) ? sizeIn(limit) : 0];
  if (dims.less(needed, 1) || dims.less(allowed, 1)) {
    const none = narrow(order, 2, 0, 0);
    return [none, convert(none, 'bool')];
  }
  let room = LEAST_ROOM;
  while (dims.less(room, needed)) room *= 2;

  const places = iota('int64', [room], 0);
  const best = gather(
    order,
    minimum(places, fromSize('int64', dims.subtract(sizeOf(order, 2), 1))),
    2,
  );
  const ranked = asRows(gatherPoints(boxes, [iota('int64', best.shape, 0), best]), 2);
  const initial = asRows(select(less(places, candidates), scalar('int8', WAITING), DROPPED), 2);
  const rounds = dims.min(allowed, needed);
  const rows = broadcast(overlapLimit(threshold, label), [rounds, sizeOf(initial, 0), 1]);
  const states = scan(rows, initial, edgesOf(ranked, format === 1), keepBest);
  const last = narrow(states, 0, dims.subtract(rounds, 1), 1);
  return [best, reshape(equal(last, KEPT), best.shape)];
});

const list = operator(3, ({ inputs: [best, isKept, total] }) => {
  const found = positionsOfMarks(isKept, sizeIn(total));
  const flat = reshape(found, [...found.shape, 1]);
  return concat(coordinatesOf(flat, best.shape).with(2, gather(asRows(best), flat, 0)), 1);
});

export const NonMaxSuppression: Operator = {
  leastInputs: 2,
  mostInputs: 5,
  lower: list.lower,
  parts: { rank, suppress, count },
  split(node, names) {
    const [boxes = '', scores = '', limit = '', overlap = '', floor = ''] = node.inputs;
    const ranking = ['order', 'candidates', 'most'].map((name) => names.fresh(name));
    const [best, isKept, total] = [
      names.fresh('best'),
      names.fresh('isKept'),
      names.fresh('count'),
    ];
    const suppression = partOf(node, 'suppress', [boxes, ...ranking, limit, overlap], best);
    return [
      { ...partOf(node, 'rank', [boxes, scores, floor], ''), outputs: ranking },
      { ...suppression, outputs: [best, isKept], attributes: node.attributes },
      partOf(node, 'count', [isKept], total),
      { ...node, inputs: [best, isKept, total], attributes: new Map() },
    ];
  },
};

/** An empty tensor stands for an input that is left out. */
function scalarIn(input: Value | undefined): Value | undefined {
  if (!input || dims.equal(dims.product(input.shape), 0)) return undefined;
  if (dims.equal(dims.product(input.shape), 1)) return reshape(input, []);
  throw invalid(`it needs one number where it has ${describe(input)}`);
}

function overlapLimit(threshold: Value | undefined, label: string): Value {
  const limit = scalarIn(threshold) ?? scalar('float32', 0);
  const isOutside = elementwise('or', less(limit, 0), less(1, limit));
  const problem = `${label}: iou_threshold must be from 0 to 1`;
  return check(limit, marksOf(isOutside), { low: 0, high: 0, problem });
}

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
