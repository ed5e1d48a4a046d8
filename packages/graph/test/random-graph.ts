// Small random graphs of primitives, on inputs whose sizes are symbols.

import { paced } from '@tensorport/core/backend';
import { drawsFor } from '@tensorport/test-kit/draws';
import { random } from '@tensorport/test-kit/tensors';
import { gelu } from '../src/composites/gelu.js';
import { check } from '../src/ir/check.js';
import * as dims from '../src/ir/dim.js';
import * as math from '../src/ir/elementwise.js';
import * as layout from '../src/ir/layout.js';
import { constant, iota, scalar, vector } from '../src/ir/literal.js';
import { dot, meanInPlace, reduce, reduceInPlace } from '../src/ir/reduce.js';
import { Scope } from '../src/ir/scope.js';
import { cumulative, scan } from '../src/ir/sequential.js';
import { argsort } from '../src/ir/sort.js';
import { axesFrom, make } from '../src/ir/value.js';
import { conv, window } from '../src/ir/window.js';
import { PaddedTarget } from '../src/targets/padded.js';

const { add, convert, multiply } = math;
const { broadcast, reshape } = layout;

const REDUCERS = ['add', 'multiply', 'maximum', 'minimum'];
const MAX_ELEMENTS = 1500;

function weight(...shape) {
  return constant({ dtype: 'float32', shape, bytes: new Uint8Array(random(shape).data.buffer) });
}

function softmax(x, axes) {
  const powers = math.exp(math.subtract(x, reduceInPlace(x, 'maximum', axes)));
  return math.divide(powers, reduceInPlace(powers, 'add', axes));
}

/** Positions below `size`, which keep the poison of `raw` where that is padding. */
function indicesInto(size, raw) {
  const limit = math.fromSize(raw.dtype, size);
  const whole = math.elementwise('abs', raw);
  const rest = math.subtract(whole, multiply(math.divide(whole, limit), limit));
  return math.select(math.less(whole, 1000), rest, raw);
}

/** Each takes a float32 value of rank 1 or more, and gives another. `g` draws the choices. */
const STEPS = {
  elementwise: (x, g) =>
    math.elementwise(g.pick(['add', 'multiply', 'maximum']), x, reversed(x, g.axis(x))),
  select: (x) => math.select(math.less(x, 0.25), math.elementwise('tanh', x), gelu(x)),
  divide: (x) => {
    const whole = convert(multiply(x, 4), 'int32');
    return convert(math.divide(100, math.elementwise('or', whole, 1)), 'float32');
  },
  bitcast: (x) => math.bitcast(math.elementwise('and', math.bitcast(x, 'int32'), -256), 'float32'),
  iota: (x, g) => add(x, iota('float32', x.shape, g.axis(x))),
  literal: (x) => layout.concat([flat(x), convert(vector(x.shape), 'float32')], 0),
  broadcast(x, g) {
    const at = g.below(x.shape.length + 1);
    const axes = axesFrom(0, x.shape.length + 1).toSpliced(at, 1);
    return broadcast(x, x.shape.toSpliced(at, 0, g.size()), axes);
  },
  reshape(x, g) {
    const sizes = g.shuffle(x.shape);
    const at = g.below(sizes.length);
    return reshape(x, sizes.toSpliced(at, 2, dims.product(sizes.slice(at, at + 2))));
  },
  transpose: (x, g) => layout.transpose(x, g.shuffle(axesFrom(0, x.shape.length))),
  slice(x, g) {
    const axis = g.axis(x);
    const step = 1 + g.below(2);
    const start = g.pick([0, dims.floorDivide(x.shape[axis], 2)]);
    const length = dims.ceilDivide(dims.subtract(x.shape[axis], start), step);
    const along = (own, others) => x.shape.map(() => others).with(axis, own);
    return layout.slice(x, along(start, 0), x.shape.with(axis, length), along(step, 1));
  },
  concat(x, g) {
    const axis = g.axis(x);
    const one = layout.narrow(x, axis, 0, 1);
    return layout.concat(g.shuffle([x, one, multiply(x, -2)]), axis);
  },
  pad(x, g) {
    const amounts = () => x.shape.map(() => g.pick([0, 0, 1, g.size()]));
    return layout.pad(x, scalar('float32', 7), amounts(), amounts());
  },
  gather(x, g) {
    const axis = g.axis(x);
    return layout.gather(x, indicesInto(x.shape[axis], g.integers), axis);
  },
  scatter(x, g) {
    const updates = layout.gather(x, indicesInto(x.shape[0], reversed(g.integers, 0)), 0);
    const reducer = g.pick([...REDUCERS, 'replace']);
    // Updates that replace the same row are alike, so that their order does not matter.
    const rows = reducer === 'replace' ? broadcast(scalar('float32', 9), updates.shape) : updates;
    return layout.scatter(x, indicesInto(x.shape[0], g.integers), rows, reducer);
  },
  // Sorted values, because rounding may swap the positions of two that are nearly equal.
  argsort: (x, g) =>
    layout.gather(flat(x), argsort(flat(x), g.pick(['ascending', 'descending'])), 0),
  cumulative: (x, g) => cumulative(bounded(x), g.pick(REDUCERS), g.axis(x)),
  reduce(x, g) {
    const axes = g.shuffle(axesFrom(0, x.shape.length)).slice(0, 1 + g.below(2));
    const result = reduce(bounded(x), g.pick(REDUCERS), axes);
    return result.shape.length > 0 ? result : flat(result);
  },
  window(x, g) {
    const draw = () => x.shape.map(() => 1 + g.below(2));
    const roomy = layout.pad(x, scalar('float32', 0), draw(), draw());
    return window(roomy, g.pick(['add', 'maximum']), draw(), {
      strides: draw(),
      dilations: draw(),
    });
  },
  dot(x) {
    const a = bounded(x.shape.length > 1 ? x : reshape(x, [1, ...x.shape]));
    const rank = a.shape.length;
    return dot(a, layout.transpose(a, [...axesFrom(0, rank - 2), rank - 1, rank - 2]));
  },
  dense: (x) => math.maximum(add(dot(channels(x), weight(3, 5)), weight(5)), 0),
  conv(x, g) {
    const roomy = layout.pad(channels(x), scalar('float32', 0), [0, 2, 0], [0, 2, 0]);
    const sliding = { strides: [1 + g.below(2)], dilations: [1 + g.below(2)] };
    return conv(roomy, weight(3, 3, 2), 1, sliding);
  },
  grouped(x) {
    const roomy = layout.pad(channels(x), scalar('float32', 0), [0, 1, 0], [0, 1, 0]);
    return conv(roomy, weight(2, 1, 6), 3, { strides: [1], dilations: [1] });
  },
  attention(x) {
    const rows = channels(x);
    return dot(softmax(dot(rows, layout.transpose(rows, [0, 2, 1])), [2]), rows);
  },
  normalization(x) {
    const rows = channels(x);
    return math.divide(rows, math.sqrt(add(meanInPlace(multiply(rows, rows), [2]), 0.5)));
  },
  scan(x) {
    const rows = channels(x);
    const initial = reduce(rows, 'maximum', [0]);
    return scan(rows, initial, [weight(3, 3)], (state, row, [matrix]) =>
      math.elementwise('tanh', add(multiply(dot(state, matrix), 0.1), row)),
    );
  },
  check: (x, g) => check(x, g.integers, { low: -100, high: 100, problem: 'found {found}' }),
};

const flat = (x) => reshape(x, [dims.product(x.shape)]);

/** Within 1 in size, but with any NaN kept. */
const bounded = (x) => math.elementwise('tanh', x);

/** `[first, rest, 3]`. */
function channels(x) {
  const shape = [x.shape[0], dims.product(x.shape.slice(1)), 3];
  return add(broadcast(reshape(bounded(x), shape.slice(0, 2)), shape, [0, 1]), weight(3));
}

function reversed(x, axis) {
  const along = (own, others) => x.shape.map(() => others).with(axis, own);
  return layout.slice(x, along(dims.subtract(x.shape[axis], 1), 0), x.shape, along(-1, 1));
}

/** For each step that is not left out, a short chain from one of `floats` that has it. */
function randomGraph(floats, integers, draws, leftOut) {
  const { int, pick } = draws;
  const g = {
    ...draws,
    integers,
    below: (count) => int(0, count - 1),
    axis: (x) => int(0, x.shape.length - 1),
    size: () => pick([2, ...floats[0].shape]),
  };
  const steps = Object.keys(STEPS).filter((name) => !leftOut.includes(name));
  // These round, so the last bits of what comes before them would decide their results.
  const smooth = steps.filter((name) => !['divide', 'bitcast', 'select'].includes(name));
  const isSmall = (x) => dims.present(dims.product(x.shape)) <= MAX_ELEMENTS && x.shape.length < 5;
  return steps.map((name) => {
    const before = smooth.includes(name) ? [pick(smooth)] : [];
    let value = pick(floats);
    const names = [];
    for (const step of [...before, name, pick(smooth)]) {
      const next = STEPS[step](value, g);
      if (step !== name && !isSmall(next)) continue;
      value = next;
      names.push(step);
    }
    return { name: names.join(' > '), value };
  });
}

const INPUTS = {
  cube: ['float32', (a, b, c) => [a, b, c]],
  sheet: ['float32', (_, b) => [b, 3]],
  integers: ['int64', (_a, _b, c) => [c]],
};

export async function traceRandomGraph(seed, client, leftOut = []) {
  const draws = drawsFor(seed);
  const facts = draws.shape(3, 2, 5);
  const scope = new Scope();
  const symbols = facts.map((fact) => scope.symbol(fact));
  const [cube, sheet, integers] = Object.entries(INPUTS).map(([name, [dtype, shapeOf]]) =>
    make({ kind: 'parameter', name }, [], dtype, shapeOf(...symbols)),
  );
  const chains = randomGraph([cube, sheet], integers, draws, leftOut);
  const target = new PaddedTarget(client, client.kernels);
  const program = await paced(target.lower(chains.map(({ value }) => value)));
  return { facts, scope, program, names: [...chains.map(({ name }) => name), 'status'] };
}

/** A traced graph's inputs for these facts. */
export function inputsOf(client, { program }, facts, seed = 1) {
  return Promise.all(
    program.parameters.map(({ operation, dtype }) =>
      client.tensor(random(INPUTS[operation.name][1](...facts), dtype, seed)),
    ),
  );
}

/** Reads a traced graph's outputs, and disposes them. */
export async function readOutputs({ names }, outputs) {
  const results = {};
  for (const [at, tensor] of outputs.entries()) {
    const { dtype, shape } = tensor;
    results[`${at}: ${names[at]}`] = { dtype, shape, data: await tensor.read() };
    tensor.dispose();
  }
  return results;
}
