// Each primitive on padded operands. A rule gives the valid part of the result at any capacities, and
// its caller resizes that.

import { blocking, type Steps } from '@tensorport/core/backend';
import * as dims from '../ir/dim.js';
import { add, convert, multiply, select, subtract } from '../ir/elementwise.js';
import {
  broadcast,
  concat,
  gather,
  pad,
  reshape,
  scatter,
  slice,
  transpose,
} from '../ir/layout.js';
import { iota, literal, scalar } from '../ir/literal.js';
import { dot, identityOf, reduce } from '../ir/reduce.js';
import {
  argument,
  axesFrom,
  is,
  isInteger,
  type Kind,
  make,
  operand,
  sizeOf,
  type Value,
} from '../ir/value.js';
import { ancestry } from '../ir/walk.js';
import { conv, window } from '../ir/window.js';
import { type Padder, resize } from './padder.js';
import { reshapePadded } from './reshape.js';

/** One value that is being padded. */
interface Site<K extends Kind = Kind> {
  /** As it was traced, with its true sizes. */
  readonly value: Value<K>;
  /** Its operands, padded. */
  readonly operands: readonly [Value, Value, ...Value[]];
  /** The capacities of its result. */
  readonly shape: readonly number[];
  readonly padder: Padder;
}

const RULES: { [K in Kind]?: (site: Site<K>) => Value } = {
  literal({ value: { dtype, operation }, shape, padder }) {
    const parts = operation.elements.map((element) =>
      typeof element === 'object' ? convert(padder.size(element), dtype) : scalar(dtype, element),
    );
    if (parts.length === 0) return literal(dtype, shape, []);
    return reshape(
      concat(
        parts.map((part) => reshape(part, [1])),
        0,
      ),
      shape,
    );
  },

  iota: ({ value, shape }) => iota(value.dtype, shape, value.operation.axis),

  elementwise({ value, operands, shape, padder }) {
    const resized = operands.map((x) => resize(x, shape));
    // A zero among the garbage would trap on some runtimes.
    if (['divide', 'remainder'].includes(value.operation.name) && isInteger(value.dtype)) {
      resized[1] = padder.mask(resized[1] as Value, value.shape, axesFrom(0, shape.length), 1);
    }
    return make(value.operation, resized, value.dtype, shape);
  },

  convert: ({ value, operands: [x] }) => make(value.operation, [x], value.dtype, x.shape),

  bitcast: ({ value, operands: [x] }) => make(value.operation, [x], value.dtype, x.shape),

  broadcast({ value, operands: [x], shape }) {
    const { axes } = value.operation;
    // The trace guards whichever held: that a size equals its target, or else that it is 1.
    const lengths = operand(value).shape.map((size, own) => {
      const axis = axes[own] as number;
      const repeats =
        size === 1 || dims.present(size) !== dims.present(value.shape[axis] as dims.Dim);
      return repeats ? 1 : (shape[axis] as number);
    });
    return broadcast(resize(x, lengths), shape, axes);
  },

  reshape: ({ value, operands: [x], padder }) =>
    reshapePadded(x, operand(value).shape, value.shape, padder),

  transpose: ({ value, operands: [x] }) => transpose(x, value.operation.permutation),

  slice: ({ value, operands: [x], shape, padder }) =>
    value.operation.starts.reduce<Value>((part, start, axis) => {
      const [step, length] = [value.operation.steps[axis] as number, shape[axis] as number];
      if (!padder.varies(start))
        return sliceAlong(part, axis, padder.capacity(start), step, length);
      return gather(
        part,
        add(multiply(iota('int64', [length], 0), step), padder.size(start)),
        axis,
      );
    }, x),

  /** Each piece is written at its true offset, over the garbage of those before it. */
  concat({ value, operands, shape, padder }) {
    const { axis } = value.operation;
    const lengths = value.operands.map((piece) => sizeOf(piece, axis));
    const pieces = operands.map((piece) =>
      resize(piece, shape.with(axis, sizeOf(piece, axis) as number)),
    );
    if (!lengths.slice(0, -1).some(padder.varies)) return concat(pieces, axis);
    return pieces.reduce((whole, piece, position) => {
      const offset = dims.sum(lengths.slice(0, position));
      const moved = shifted(piece, axis, offset, shape, padder);
      return select(padder.before(shape, axis, offset), resize(whole, shape), moved);
    });
  },

  pad: ({ value, operands: [x, fill], shape, padder }) =>
    value.operation.before.reduce<Value>((part, start, axis) => {
      const [length, total] = [sizeOf(operand(value), axis), value.shape[axis] as dims.Dim];
      if (dims.same(length, total)) return part;
      const target = part.shape.with(axis, shape[axis] as number);
      if (![start, length, total].some(padder.varies))
        return padAlong(part, fill, axis, padder.capacity(start), target);
      const moved = shifted(part, axis, start, target, padder);
      const ended = select(padder.before(target, axis, dims.add(start, length)), moved, fill);
      return start === 0 ? ended : select(padder.before(target, axis, start), fill, ended);
    }, x),

  /** The emitter clamps the indices that are garbage. */
  gather: ({ value, operands: [x, indices] }) => gather(x, indices, value.operation.axis),

  /** The emitter drops an update whose index is past the last row. */
  scatter({ value, operands: [x, indices, updates], padder }) {
    const places = padder.mask(indices, operand(value, 1).shape, [0], sizeOf(x, 0));
    const rows = resize(updates as Value, x.shape.with(0, sizeOf(indices, 0)));
    return scatter(x, places, rows, value.operation.reducer);
  },

  /** Garbage ties with the greatest key at most, and then its position puts it last. */
  argsort({ value, operands: [keys], padder }) {
    const greatest = identityOf('minimum', keys.dtype);
    const masked = padder.mask(keys, value.shape, [keys.shape.length - 1], greatest);
    return make(value.operation, [masked], value.dtype, keys.shape);
  },

  /** Garbage comes after all that is valid. */
  cumulative: ({ value, operands: [x] }) => make(value.operation, [x], value.dtype, x.shape),

  /** The body takes the true sizes that it reads as more operands. */
  scan({ value, operands, padder }) {
    const [rows, initial, ...others] = operands;
    const { parameters, output } = value.operation.body;
    const given = [initial, { ...rows, shape: rows.shape.slice(1) }, ...others];
    const inputs = given.map(({ dtype, shape }) => argument(dtype, shape as number[]));
    const padded = new Map(parameters.map((x, at) => [x, inputs[at] as Value]));
    const [next] = blocking(padValues([output], padded, padder)) as [Value];
    const sizes = blocking(ancestry([next])).filter(
      (x) => is(x, 'parameter') && !inputs.includes(x),
    );
    const body = { parameters: [...inputs, ...sizes], output: resize(next, initial.shape) };
    const shape = [sizeOf(rows, 0), ...initial.shape];
    return make({ kind: 'scan', body }, [...operands, ...sizes], value.dtype, shape);
  },

  reduce({ value, operands: [x], padder }) {
    const { reducer, axes } = value.operation;
    return reduce(
      padder.mask(x, operand(value).shape, axes, identityOf(reducer, x.dtype)),
      reducer,
      axes,
    );
  },

  dot({ value, operands: [a, b], padder }) {
    const { batchRank } = value.operation;
    const alike = resize(b, [...a.shape.slice(0, batchRank), sizeOf(a, -1), sizeOf(b, -1)]);
    const { shape } = operand(value);
    const left = padder.mask(a, shape, [shape.length - 1], 0);
    return dot(
      left,
      padder.mask(alike, b.shape.with(batchRank, shape.at(-1) as dims.Dim), [batchRank], 0),
    );
  },

  /** A window whose result is valid lies wholly in valid data. */
  window: ({ value: { operation }, operands: [x] }) =>
    window(x, operation.reducer, operation.sizes, operation),

  conv: ({ value: { operation }, operands: [x, weights] }) =>
    conv(x, weights, operation.groups, operation),

  /** It skips each position whose mark is cleared. */
  kernel({ value, operands, shape, padder }) {
    const marked = operands.map((x, at) => {
      if (value.operation.roles[at] !== 'valid') return x;
      return padder.mask(x, operand(value, at).shape, axesFrom(0, x.shape.length), 0);
    });
    return make(value.operation, marked, value.dtype, shape);
  },
};

/** Pads all that lies between the values that `padded` has and `outputs`, and adds it there. */
export function* padValues(
  outputs: readonly Value[],
  padded: Map<Value, Value>,
  padder: Padder,
): Steps<Value[]> {
  const of = (values: readonly Value[]): Value[] => values.map((x) => padded.get(x) as Value);
  for (const value of yield* ancestry(outputs, (value) => padded.has(value))) {
    if (!padded.has(value)) padded.set(value, padValue(value, of(value.operands), padder));
    yield;
  }
  return of(outputs);
}

/** The value at its capacities. One with no rule has its exact sizes, and so stays as it is. */
function padValue(value: Value, operands: readonly Value[], padder: Padder): Value {
  const shape = value.shape.map(padder.capacity);
  const rule = RULES[value.operation.kind] as ((site: Site) => Value) | undefined;
  if (!rule) return make(value.operation, operands, value.dtype, shape);
  return resize(rule({ value, operands: operands as Site['operands'], shape, padder }), shape);
}

/** The sizes that a value's rule cannot pad. */
export function exactSizesOf(value: Value): readonly dims.Dim[] {
  if (is(value, 'conv')) return [sizeOf(operand(value), -1), ...operand(value, 1).shape];
  if (is(value, 'scan')) {
    const [rows, initial, ...others] = value.operands as [Value, Value, ...Value[]];
    return [sizeOf(rows, 2), sizeOf(initial, 1), ...others.flatMap((x) => x.shape)];
  }
  const { operation, operands, shape }: Value = value;
  if (operation.kind === 'parameter' || RULES[operation.kind]) return [];
  const fields: unknown[] = Object.values(operation).flat();
  return [...[...operands, { shape }].flatMap((x) => x.shape), ...fields.filter(dims.isExpression)];
}

/** Up to `length` elements, as far as `x` has any. */
function sliceAlong(x: Value, axis: number, start: number, step: number, length: number): Value {
  const stored = sizeOf(x, axis) as number;
  const isInside = start >= 0 && start < stored;
  const count = isInside ? Math.ceil((step > 0 ? stored - start : start + 1) / Math.abs(step)) : 0;
  const along = (own: number, others: number): number[] =>
    x.shape.map((_, at) => (at === axis ? own : others));
  return slice(x, along(start, 0), x.shape.with(axis, Math.min(count, length)), along(step, 1));
}

function padAlong(
  x: Value,
  fill: Value,
  axis: number,
  start: number,
  shape: readonly dims.Dim[],
): Value {
  const rest = Math.max((shape[axis] as number) - start - (sizeOf(x, axis) as number), 0);
  const along = (amount: number): number[] => shape.map((_, at) => (at === axis ? amount : 0));
  return resize(pad(x, fill, along(start), along(rest)), shape);
}

/** `x` moved up an axis by `offset`, with garbage around it. */
function shifted(
  x: Value,
  axis: number,
  offset: dims.Dim,
  shape: readonly dims.Dim[],
  padder: Padder,
): Value {
  if (sizeOf(x, axis) === 1) return broadcast(x, shape);
  if (!padder.varies(offset))
    return padAlong(x, scalar(x.dtype, 0), axis, padder.capacity(offset), shape);
  return gather(x, subtract(iota('int64', [shape[axis] as number], 0), padder.size(offset)), axis);
}
