// Adds a first axis, for requests, to a padded program. Each request keeps its own sizes and status, so
// this needs no proof that a model's rows are independent.

import type { Steps } from '@tensorport/core/backend';
import { add, convert, maximum, minimum, multiply } from '../ir/elementwise.js';
import { broadcast, concat, gather, pad, reshape, slice, transpose } from '../ir/layout.js';
import { iota } from '../ir/literal.js';
import { dot, reduce } from '../ir/reduce.js';
import { argument, axesFrom, type Kind, make, sizeOf, type Value } from '../ir/value.js';
import { ancestry } from '../ir/walk.js';
import { conv, window } from '../ir/window.js';
import type { Padded } from './program.js';

/** One value that is being batched. At least one of its operands is. */
interface Site<K extends Kind = Kind> {
  readonly value: Value<K>;
  /** Its operands, each with the new axis, along which some may only repeat. */
  readonly operands: readonly [Value, Value, ...Value[]];
  /** The operand as it was, if all requests share it. */
  shared(position: number): Value | undefined;
  /** The shape of its result. */
  readonly shape: readonly [number, ...number[]];
}

const later = (axes: readonly number[]): number[] => axes.map((axis) => axis + 1);

const asItIs = ({ value, operands, shape }: Site): Value =>
  make(value.operation, operands, value.dtype, shape);

/** The requests as more of the operand's own batch. */
function folded(x: Value): Value {
  const [count, batch, ...rest] = x.shape as [number, number, ...number[]];
  return reshape(x, [count * batch, ...rest]);
}

/** A rule gives nothing where it cannot batch. */
const RULES: { [K in Kind]?: (site: Site<K>) => Value | undefined } = {
  elementwise: asItIs,
  convert: asItIs,
  bitcast: asItIs,
  argsort: asItIs,
  broadcast: ({ value, operands: [x], shape }) =>
    broadcast(x, shape, [0, ...later(value.operation.axes)]),
  reshape: ({ operands: [x], shape }) => reshape(x, shape),
  transpose: ({ value, operands: [x] }) => transpose(x, [0, ...later(value.operation.permutation)]),
  slice: ({ value: { operation }, operands: [x], shape }) =>
    slice(x, [0, ...operation.starts], shape, [1, ...operation.steps]),
  concat: ({ value, operands }) => concat(operands, value.operation.axis + 1),
  reduce: ({ value: { operation }, operands: [x] }) =>
    reduce(x, operation.reducer, later(operation.axes)),
  cumulative: ({ value: { operation, dtype }, operands, shape }) =>
    make({ ...operation, axis: operation.axis + 1 }, operands, dtype, shape),

  pad({ value, operands: [x], shared, shape }) {
    const fill = shared(1);
    const before = [0, ...value.operation.before] as number[];
    const after = shape.map(
      (size, axis) => size - (before[axis] as number) - (sizeOf(x, axis) as number),
    );
    return fill && pad(x, fill, before, after);
  },

  window: ({ value: { operation }, operands: [x] }) =>
    window(x, operation.reducer, [1, ...operation.sizes], {
      strides: [1, ...operation.strides],
      dilations: [1, ...operation.dilations],
    }),

  gather({ value, operands: [x, indices], shared, shape }) {
    const { axis } = value.operation;
    const [table, sharedIndices] = [shared(0), shared(1)];
    if (sharedIndices) return gather(x, sharedIndices, axis + 1);
    const requestsFirst = axesFrom(0, shape.length).toSpliced(axis, 1).toSpliced(0, 0, axis);
    if (table) return transpose(gather(table, indices, axis), requestsFirst);
    // The requests' tables lie end to end, and each index is kept within its own.
    const length = sizeOf(x, axis + 1) as number;
    const beside = transpose(x, axesFrom(1, x.shape.length - 1).toSpliced(axis, 0, 0));
    const joined = reshape(beside, beside.shape.toSpliced(axis, 2, shape[0] * length));
    const own = maximum(minimum(convert(indices, 'int64'), length - 1), 0);
    const places = add(own, multiply(iota('int64', indices.shape, 0), length));
    return transpose(gather(joined, places, axis), requestsFirst);
  },

  dot: ({ value, operands: [a, b], shared }) =>
    dot(a, (value.operation.batchRank === 0 && shared(1)) || b),

  conv({ value: { operation }, operands: [x], shared, shape }) {
    const weights = shared(1);
    return weights && reshape(conv(folded(x), weights, operation.groups, operation), shape);
  },

  kernel({ value: { operation, dtype }, operands, shared, shape }) {
    const given = operands.map((x, at) =>
      operation.roles[at] === 'shared' ? shared(at) : folded(x),
    );
    if (!given.every((x) => x !== undefined)) return undefined;
    const [count, batch = 1, ...rest] = shape;
    return reshape(make(operation, given, dtype, [count * batch, ...rest]), shape);
  },
};

/**
 * The program for `count` requests at once, or nothing if a primitive has no rule. Its last
 * `constantCount` inputs are shared.
 */
export function* batchProgram(
  program: Padded,
  constantCount: number,
  count: number,
): Steps<Padded | undefined> {
  const batched = new Map<Value, Value>();
  for (const input of program.inputs.slice(0, program.inputs.length - constantCount)) {
    batched.set(input, argument(input.dtype, [count, ...(input.shape as number[])]));
  }
  const lifted = (x: Value): Value => batched.get(x) ?? broadcast(x, [count, ...x.shape]);
  for (const value of yield* ancestry(program.outputs)) {
    if (!value.operands.some((x) => batched.has(x))) continue;
    const rule = RULES[value.operation.kind] as ((site: Site) => Value | undefined) | undefined;
    const result = rule?.({
      value,
      operands: value.operands.map(lifted) as [Value, Value],
      shared: (at) => (batched.has(value.operands[at] as Value) ? undefined : value.operands[at]),
      shape: [count, ...(value.shape as number[])],
    });
    if (!result) return undefined;
    batched.set(value, result);
    yield;
  }
  const inputs = program.inputs.map((x) => batched.get(x) ?? x);
  return { ...program, inputs, outputs: program.outputs.map(lifted) };
}
