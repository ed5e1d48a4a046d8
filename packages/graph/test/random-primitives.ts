// Seeded graphs of primitives. Every result is exact or rounded once, so all clients must give the same
// numbers, whatever order they add in.

import { DTYPES, elementCount } from '@tensorport/core/backend';
import { drawsFor } from '@tensorport/test-kit/draws';
import * as ir from '../src/ir/index.js';
import { held, isComplex, operationsOn } from './reference-elements.js';

const REDUCERS = ['add', 'multiply', 'maximum', 'minimum'];
const SPECIALS = [0, -0, 1, -1, 0.5, 2.5, -1.5, 300, 7e4, -3e9, 1e19, Infinity, -Infinity, NaN];

/**
 * A graph with `length` steps or more, and elements for its inputs. Its values have `dtypes`, and at
 * most `limit` elements. An axis has one of `sizes`.
 */
export function randomPrimitives(seed, options) {
  const graph = new RandomGraph(drawsFor(seed), options);
  for (let count = 0; count < options.length; count++) graph.grow();
  return graph;
}

class RandomGraph {
  inputs = [];
  feeds = [];
  /** Most values are read only by the next, so that they stay strided or join a chain. */
  outputs = [];
  #values = [];

  constructor(draws, options) {
    Object.assign(this, { draws, ...options });
  }

  grow() {
    const { int, pick } = this.draws;
    const last = this.#values.at(-1);
    const isNew = !last || int(0, elementCount(last.shape) > 1 ? 7 : 1) === 0;
    const x = isNew
      ? this.input(pick(this.dtypes), this.shape())
      : pick([last, last, last, pick(this.#values)]);
    const made = pick(MOVES)(x, this, this.draws) ?? x;
    if (elementCount(made.shape) > this.limit || made.shape.length > 7) return;
    if (x !== last || int(0, 4) === 0) this.outputs.push(made);
    else this.outputs[this.outputs.length - 1] = made;
    this.#values.push(made);
  }

  shape(rank = this.draws.int(0, 4)) {
    const shape = this.draws.list(rank, () => this.draws.pick(this.sizes));
    return elementCount(shape) <= this.limit ? shape : this.shape();
  }

  input(dtype, shape, element = () => this.#element(dtype)) {
    this.inputs.push(ir.argument(dtype, shape));
    this.feeds.push(held(dtype, this.draws.list(elementCount(shape), element)));
    return this.inputs.at(-1);
  }

  /** Another value that broadcasts to `shape`. */
  partner(dtype, shape) {
    const { int, pick, shuffle } = this.draws;
    const twins = this.#values.filter((x) => x.dtype === dtype && `${x.shape}` === `${shape}`);
    const way = int(0, 4);
    if (way === 0 && twins.length > 0) return pick(twins);
    if (way === 1 && !isComplex(dtype)) return ir.scalar(dtype, dtype === 'bool' ? int(0, 1) : 1);
    const own = way === 2 ? shape.map((size) => pick([size, 1])) : shape;
    const order = way === 3 ? shuffle(axesOf({ shape })) : axesOf({ shape });
    const turned = own.map((_, axis) => own[order.indexOf(axis)]);
    return ir.transpose(this.input(dtype, turned), order);
  }

  filling(dtype, shape) {
    return ir.broadcast(this.partner(dtype, shape), shape);
  }

  #element(dtype) {
    const { int, float, pick } = this.draws;
    if (isComplex(dtype)) return [float(-9, 9), float(-9, 9)];
    if (ir.isFloat(dtype)) return int(0, 15) === 0 ? pick(SPECIALS) : float(-9, 9);
    if (dtype === 'bool') return BigInt(int(0, 1));
    if (int(0, 1) === 0) return BigInt(int(-9, 9));
    return int(0, 7) === 0 ? pick(ir.rangeOf(dtype)) : BigInt(int(0, 2 ** 40)) * 0x9e3779b1n;
  }
}

const axesOf = ({ shape }) => ir.axesFrom(0, shape.length);

/** `x`, changed so that the order in which `reducer` takes its elements does not matter. */
function exactFor(reducer, x) {
  if (isComplex(x.dtype)) return exactFor(reducer, ir.convert(x, 'float64'));
  if (!ir.isFloat(x.dtype)) return x;
  const wide = x.dtype === 'float64' ? x : ir.convert(x, 'float32');
  if (reducer === 'multiply') return ir.elementwise('sign', wide);
  return reducer === 'add' ? ir.convert(ir.convert(wide, 'int8'), wide.dtype) : wide;
}

function elementwise(x, graph, { pick }) {
  const name = pick(Object.keys(operationsOn(x.dtype)));
  const isUnary = operationsOn(x.dtype)[name].length === 1;
  const operands = isUnary
    ? [x]
    : pick([(a, b) => [a, b], (a, b) => [b, a]])(x, graph.partner(x.dtype, x.shape));
  try {
    return ir.elementwise(name, ...operands);
  } catch (error) {
    if (error.message.includes('cannot take')) return undefined;
    throw error;
  }
}

function slice(x, _, { int, pick }) {
  const steps = x.shape.map(() => pick([1, 1, 1, -1, 2, -3]));
  const starts = x.shape.map((size, axis) => {
    const skipped = Math.min(int(0, 2), Math.max(size - 1, 0));
    return steps[axis] > 0 ? skipped : Math.max(size - 1 - skipped, 0);
  });
  const shape = x.shape.map((size, axis) => {
    const room = steps[axis] > 0 ? size - starts[axis] : Math.min(starts[axis] + 1, size);
    return Math.max(Math.ceil(room / Math.abs(steps[axis])) - pick([0, 0, 0, 1]), 0);
  });
  return ir.slice(x, starts, shape, steps);
}

function reshape(x, _, { int, pick }) {
  const factors = x.shape.flatMap((size) => {
    const factor = pick([2, 3, 4, 5]);
    return size % factor === 0 ? [factor, size / factor] : [size];
  });
  const shape = [1];
  for (const factor of factors) shape.push(int(0, 1) ? factor : factor * shape.pop());
  return ir.reshape(x, shape);
}

function scatter(x, graph, { int, pick, shuffle }) {
  const reducer = pick([...REDUCERS, 'replace']);
  const rows = x.shape[0];
  if (!rows) return undefined;
  const replaces = reducer === 'replace';
  const count = replaces ? int(0, rows) : int(0, 2 * rows);
  const distinct = shuffle(ir.axesFrom(0, rows));
  const indices = graph.input(pick(['int32', 'int64']), [count], (at) =>
    BigInt(replaces ? distinct[at] : int(0, rows - 1)),
  );
  const both = [x, graph.filling(x.dtype, x.shape.with(0, count))];
  const [target, updates] = both.map((own) => (replaces ? own : exactFor(reducer, own)));
  return ir.scatter(target, indices, updates, reducer);
}

function scan(x, graph) {
  if (x.shape.length !== 3 || !ir.isInteger(x.dtype) || x.shape[0] > 40) return undefined;
  const [initial, other] = [0, 1].map(() => graph.filling(x.dtype, x.shape.slice(1)));
  return ir.scan(x, initial, [other], (state, row, [factor]) =>
    ir.add(ir.multiply(ir.cumulative(state, 'add', 1), factor), row),
  );
}

/** Each gives a value made of `x`, or nothing if `x` does not suit it. */
const MOVES = [
  ...Array(8).fill(elementwise),
  ...Array(3).fill((x, { dtypes }, { pick }) => ir.convert(x, pick(dtypes))),
  ...Array(2).fill((x, _, { shuffle }) => ir.transpose(x, shuffle(axesOf(x)))),
  ...Array(2).fill(slice),
  ...Array(2).fill(reshape),
  ...Array(3).fill((x, _, { int, pick }) => {
    const reducer = pick(REDUCERS);
    const axes = axesOf(x).filter(() => int(0, 1));
    return ir.reduce(exactFor(reducer, x), reducer, axes);
  }),
  (x, graph) => ir.select(graph.partner('bool', x.shape), x, graph.partner(x.dtype, x.shape)),
  (x) => {
    if (!ir.isInteger(x.dtype)) return undefined;
    return ir.bitcast(x, DTYPES[x.dtype].kind === 'signed' ? `u${x.dtype}` : x.dtype.slice(1));
  },
  (x, _, { int }) => {
    if (x.shape.length === 0 || !ir.isInteger(x.dtype)) return undefined;
    const positions = ir.iota('int64', x.shape, int(0, x.shape.length - 1));
    return ir.add(x, ir.convert(positions, x.dtype));
  },
  (x, { sizes }, { int, pick }) => {
    const added = int(0, x.shape.length);
    const shape = x.shape.map((size) => (size === 1 ? pick([1, 3]) : size));
    const wider = shape.toSpliced(added, 0, pick(sizes));
    return ir.broadcast(x, wider, axesOf({ shape: wider }).toSpliced(added, 1));
  },
  (x, graph, { int, list, shuffle }) => {
    if (x.shape.length === 0) return undefined;
    const axis = int(0, x.shape.length - 1);
    const others = list(int(1, 2), () => graph.filling(x.dtype, x.shape.with(axis, int(0, 2))));
    return ir.concat(shuffle([x, ...others]), axis);
  },
  (x, graph, { int }) => {
    const amounts = () => x.shape.map(() => int(0, 2));
    return ir.pad(x, graph.input(x.dtype, []), amounts(), amounts());
  },
  (x, graph, { int, pick }) => {
    const axis = int(0, x.shape.length - 1);
    if (!x.shape[axis]) return undefined;
    const position = () => BigInt(int(0, x.shape[axis] - 1));
    const shape = pick([[], [2, 3], [x.shape[axis]]]);
    return ir.gather(x, graph.input(pick(['int32', 'int64']), shape, position), axis);
  },
  (x, _, { pick }) =>
    x.shape.length === 0 || isComplex(x.dtype)
      ? undefined
      : ir.argsort(x, pick(['ascending', 'descending'])),
  (x, _, { int, pick }) => {
    if (x.shape.length === 0) return undefined;
    const reducer = pick(x.dtype === 'bool' ? ['maximum', 'minimum'] : REDUCERS);
    return ir.cumulative(exactFor(reducer, x), reducer, int(0, x.shape.length - 1));
  },
  scatter,
  scan,
];
