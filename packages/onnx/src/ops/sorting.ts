import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  argsort,
  asRows,
  axesFrom,
  broadcast,
  cumulative,
  elementwise,
  equal,
  fromSize,
  gather,
  iota,
  marksOf,
  maximum,
  multiply,
  narrow,
  pad,
  positionsOfMarks,
  reduce,
  reshape,
  scalar,
  scatter,
  sizeOf,
  sortKeys,
  subtract,
  topK,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import { axisIn, sizeIn } from './arguments.js';
import { count } from './marks.js';
import { type Operator, operator, partOf } from './operator.js';
import { slicesOf } from './positions.js';
import { ranks } from './text/ranks.js';

export const TopK = operator([1, 2], ({ inputs: [x, input], attributes }) => {
  const axis = axisIn(x.shape.length, attributes.int('axis', -1));
  const [k, size] = [input ? sizeIn(input) : attributes.int('k'), sizeOf(x, axis)];
  if (dims.less(k, 0) || dims.less(size, k)) {
    throw invalid(`k must be from 0 to ${dims.present(size)}, but is ${dims.present(k)}`);
  }
  // Without it, any order will do.
  attributes.ignore('sorted');
  return topK(x, k, { axis, largest: attributes.flag('largest', true) });
});

/** The order of some keys, and whether each in that order differs from the one before it. */
type Runs = readonly [order: Value, isFirst: Value];

const sort = operator(1, ({ inputs: [given], attributes }) => {
  attributes.ignore('sorted');
  const { x, axis } = slicesOf(given, attributes);
  const others = axesFrom(0, x.shape.length).toSpliced(axis, 1);
  return runsOf(keysOfColumns(asRows(transpose(x, [...others, axis]), others.length)));
});

const pickFirsts = operator(4, ({ inputs: [given, order, isFirst, total], attributes }) => {
  const { x, axis } = slicesOf(given, attributes);
  let firsts = gather(order, positionsOfMarks(isFirst, sizeIn(total)), 0);
  let inverse = ranksOf([order, isFirst]);
  if (!attributes.flag('sorted', true)) {
    const appearance = argsort(firsts);
    firsts = gather(firsts, appearance, 0);
    inverse = gather(argsort(appearance), inverse, 0);
  }
  const counts = scatter(filledLike(firsts, 0), inverse, filledLike(inverse, 1), 'add');
  return [gather(x, firsts, axis), firsts, inverse, counts];
});

export const Unique: Operator = {
  leastInputs: 1,
  mostInputs: 1,
  lower: pickFirsts.lower,
  parts: { ranks, sort, count },
  text: { gives: ({ textInputs = [] }) => textInputs.slice(0, 1) },
  split(node, names) {
    const inputs = node.inputs.slice(0, 1);
    const [order, isFirst] = [names.fresh('order'), names.fresh('isFirst')];
    const total = names.fresh('count');
    const { attributes } = node;
    const ranked = node.textInputs?.[0]
      ? partOf(node, 'ranks', inputs, names.fresh('ranks'))
      : undefined;
    return [
      ...(ranked ? [ranked] : []),
      {
        ...partOf(node, 'sort', ranked?.outputs ?? inputs, order),
        outputs: [order, isFirst],
        attributes,
      },
      partOf(node, 'count', [isFirst], total),
      { ...node, inputs: [...inputs, order, isFirst, total] },
    ];
  },
};

/** Integers in the dictionary order of a matrix's columns. Each round merges its rows in pairs. */
function keysOfColumns(matrix: Value): Value {
  const width = sizeOf(matrix, 1);
  let keys = sortKeys(matrix);
  while (dims.less(1, sizeOf(keys, 0))) {
    const places = reshape(ranksOf(runsOf(asRows(keys))), keys.shape);
    const half = dims.ceilDivide(sizeOf(keys, 0), 2);
    const odd = dims.subtract(dims.multiply(half, 2), sizeOf(keys, 0));
    const pairs = reshape(pad(places, scalar('int64', 0), [0, 0], [odd, 0]), [half, 2, width]);
    const [high, low] = [narrow(pairs, 1, 0, 1), narrow(pairs, 1, 1, 1)];
    const base = fromSize('int64', dims.product(keys.shape));
    keys = reshape(add(multiply(high, base), low), [half, width]);
  }
  return reduce(keys, 'add', [0]);
}

function runsOf(keys: Value): Runs {
  const order = argsort(keys);
  const sorted = gather(keys, order, 0);
  const places = iota('int64', keys.shape, 0);
  const previous = gather(sorted, maximum(subtract(places, 1), 0), 0);
  return [order, elementwise('or', equal(places, 0), elementwise('notEqual', sorted, previous))];
}

/** For each key, how many distinct keys are less. */
function ranksOf([order, isFirst]: Runs): Value {
  const places = subtract(cumulative(marksOf(isFirst), 'add', 0), 1);
  return scatter(filledLike(order, 0), order, places, 'replace');
}

function filledLike({ dtype, shape }: Value, element: number): Value {
  return broadcast(scalar(dtype, element), shape);
}
