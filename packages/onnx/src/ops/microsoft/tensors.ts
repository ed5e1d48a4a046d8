// Operators that move or list elements. Most came before the standard had its own.

import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  gather,
  iota,
  multiply,
  reshape,
  scalar,
  sizeOf,
  transpose,
} from '@tensorport/graph/ir';
import type { Attribute, Node } from '../../read/graph.js';
import { axisIn, numberIn } from '../arguments.js';
import { Range as standardRange } from '../constant.js';
import { countIn } from '../convolve.js';
import { lowerAs, type Operator, operator } from '../operator.js';
import { Unique as standardUnique } from '../sorting.js';

export { Pad } from '../border.js';
export { Trilu } from '../constant.js';
export { GatherND } from '../indexing.js';

export const SampleOp = operator(1, ({ inputs: [x] }) => x);

export const ExpandDims = operator(2, ({ inputs: [x, axis] }) =>
  reshape(x, x.shape.toSpliced(axisIn(x.shape.length + 1, numberIn(axis)), 0, 1)),
);

export const Range = operator([2, 3], (call) => {
  const [start, limit, delta = scalar(start.dtype, 1)] = call.inputs;
  return lowerAs(standardRange, call, [start, limit, delta]);
});

export const UnfoldTensor = operator(1, ({ inputs: [x], attributes }) => {
  const axis = axisIn(x.shape.length, attributes.int('dim', -1));
  const [size, step] = [countIn(attributes, 'size'), countIn(attributes, 'step', 1)];
  const slack = dims.subtract(sizeOf(x, axis), size);
  if (dims.less(slack, 0)) {
    throw invalid(`a slice of ${size} does not fit in axis ${axis} of ${dims.format(x.shape)}`);
  }
  const shape = [dims.add(dims.floorDivide(slack, step), 1), size];
  const positions = add(multiply(iota('int64', shape, 0), step), iota('int64', shape, 1));
  const others = axesFrom(0, x.shape.length + 1).toSpliced(axis + 1, 1);
  return transpose(gather(x, positions, axis), [...others, axis + 1]);
});

/** It keeps the order of appearance, and gives no first positions. */
export const Unique: Operator = {
  ...standardUnique,
  split(node, names) {
    const unsorted: Attribute = { kind: 'integers', value: [0] };
    const attributes = new Map(node.attributes).set('sorted', unsorted);
    const outputs = node.outputs.toSpliced(1, 0, '');
    return standardUnique.split?.({ ...node, attributes, outputs }, names) as Node[];
  },
};
