// NonMaxSuppression. A client's kernel gives padded rows and their count, which the next stage cuts them to.
// With no kernel it takes three stages. The first counts the boxes that score enough, so that the second
// loops over just those. The third lists the ones that are kept.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  check,
  describe,
  elementwise,
  less,
  listBoxes,
  marksOf,
  maximum,
  narrow,
  nonMaxSuppression,
  rankBoxes,
  reduce,
  reshape,
  scalar,
  sizeOf,
  suppressBoxes,
  type Value,
} from '@tensorport/graph/ir';
import type { Node } from '../read/graph.js';
import { sizeIn } from './arguments.js';
import type { Attributes } from './attributes.js';
import { count } from './marks.js';
import { type Operator, operator, partOf } from './operator.js';

/** A scan's state has an exact size, so it is a power of two, from this one on. */
const LEAST_ROOM = 64;

/** Gives rows, and how many of them are boxes. */
const find = operator([2, 5], ({ inputs, attributes, label, kernels }) => {
  const [boxes, scores, most, threshold, floor] = inputs;
  const fits =
    scores.shape.length === 3 &&
    dims.equalShapes(boxes.shape, [sizeOf(scores, 0), sizeOf(scores, 2), 4]);
  if (!fits) throw invalid('boxes must be [batch, box, 4], and scores [batch, class, box]');
  const centered = isCentered(attributes);
  const isUsual = inputs.every((x, at) => !x || x.dtype === (at === 2 ? 'int64' : 'float32'));
  if (!kernels.nonMaxSuppression || !isUsual) return { parts: inStages };
  const [limit, overlap] = [scalarIn(most) ?? scalar('int64', 0), overlapLimit(threshold, label)];
  return nonMaxSuppression({ boxes, scores, limit, overlap, floor: scalarIn(floor) }, centered);
});

const trim = operator(2, ({ inputs: [rows, total] }) => narrow(rows, 0, 0, sizeIn(total)));

const rank = operator([1, 2], ({ inputs: [scores, floor] }) => {
  const [order, counts] = rankBoxes(scores, scalarIn(floor));
  return [order, counts, maximum(reduce(counts, 'maximum', [0, 1, 2]), 0)];
});

const suppress = operator([4, 6], ({ inputs, attributes, label }) => {
  const [boxes, order, counts, most, limit, threshold] = inputs;
  const centered = isCentered(attributes);
  const [needed, allowed] = [sizeIn(most), limit && scalarIn(limit) ? sizeIn(limit) : 0];
  let room = LEAST_ROOM;
  while (dims.less(room, needed)) room *= 2;
  const ranking = { boxes, order, counts, overlap: overlapLimit(threshold, label), centered };
  return suppressBoxes(ranking, room, dims.min(allowed, needed));
});

const list = operator(3, ({ inputs: [best, isKept, total] }) =>
  listBoxes(best, isKept, sizeIn(total)),
);

export const NonMaxSuppression: Operator = {
  leastInputs: 2,
  mostInputs: 5,
  lower: trim.lower,
  parts: { find, rank, suppress, count, list },
  split(node, names) {
    const outputs = [names.fresh('rows'), names.fresh('count')];
    return [
      { ...partOf(node, 'find', node.inputs, ''), outputs, attributes: node.attributes },
      { ...node, inputs: outputs, attributes: new Map() },
    ];
  },
};

/** What takes the place of the part `find`. */
function inStages(node: Node): Node[] {
  const [boxes = '', scores = '', limit = '', overlap = '', floor = ''] = node.inputs;
  const [rows = '', total = ''] = node.outputs;
  const own = (name: string): string => `${rows}[${name}]`;
  const [ranking, kept] = [['order', 'counts', 'most'].map(own), ['best', 'isKept'].map(own)];
  const suppression = partOf(node, 'suppress', [boxes, ...ranking, limit, overlap], '');
  return [
    { ...partOf(node, 'rank', [scores, floor], ''), outputs: ranking },
    { ...suppression, outputs: kept, attributes: node.attributes },
    partOf(node, 'count', kept.slice(1), total),
    partOf(node, 'list', [...kept, total], rows),
  ];
}

function isCentered(attributes: Attributes): boolean {
  const format = attributes.int('center_point_box', 0);
  if (format === 0 || format === 1) return format === 1;
  throw badFile(`center_point_box must be 0 or 1, not ${format}`);
}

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
