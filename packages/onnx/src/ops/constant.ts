import { badFile, invalid } from '@tensorport/graph';
import type { Dim } from '@tensorport/graph/dims';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  bitsIn,
  broadcast,
  constant,
  convert,
  describe,
  equal,
  fromSize,
  iota,
  is,
  isFloat,
  isInteger,
  less,
  listed,
  multiply,
  narrow,
  operand,
  reshape,
  scalar,
  select,
  sizeOf,
  subtract,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import { axisIn, numberIn, realsIn, shapeIn, sizeFrom, sizeIn } from './arguments.js';
import { type Operator, onContainers, operator } from './operator.js';

const EXACT_IN_FLOAT32 = 2 ** 24;

const constantOf = operator(0, ({ attributes }) => {
  const tensor =
    attributes.get('value', 'tensor') ??
    attributes.get('sparse_value', 'tensor') ??
    attributes.get('value_strings', 'tensor');
  if (tensor) return constant(tensor);
  const text = attributes.get('value_string', 'tensor');
  if (text) return reshape(constant(text), []);
  const forms = [
    ['value_int', 'integers', 'int64'],
    ['value_float', 'floats', 'float32'],
  ] as const;
  for (const [name, kind, dtype] of forms) {
    const one = attributes.get(name, kind);
    if (one?.length === 1) return listed(dtype, [], one);
    const list = attributes.get(`${name}s`, kind);
    if (list) return listed(dtype, [list.length], list);
  }
  attributes.checkAllRead();
  throw badFile('it has no value');
});

export const Constant: Operator = {
  ...constantOf,
  text: {
    attributes: { value_string: [], value_strings: [] },
    mayMakeText: ({ attributes }) =>
      [...attributes.values()].some(
        ({ kind, value }) => kind === 'strings' || (kind === 'tensor' && value.isText),
      ),
    gives: () => [true],
  },
};

export const ConstantOfShape = operator(1, ({ inputs: [shape], attributes }) => {
  const value = attributes.get('value', 'tensor');
  return broadcast(value ? reshape(constant(value), []) : scalar('float32', 0), shapeIn(shape));
});

export const Range = operator(3, ({ inputs: [start, limit, delta], attributes }) => {
  attributes.ignore('stash_type');
  const length = rangeLength(start, limit, delta);
  return widened(reshape(start, []), (first) =>
    add(first, multiply(iota(first.dtype, [length], 0), convert(reshape(delta, []), first.dtype))),
  );
});

function rangeLength(start: Value, limit: Value, delta: Value): Dim {
  const open = isFloat(start.dtype) ? openLength([start, limit, delta]) : undefined;
  if (open !== undefined) return open;
  const [from, to, step] = [endIn(start), endIn(limit), numberIn(delta)];
  if ([from, to, step].every((x) => Number.isInteger(dims.present(x))) && step !== 0) {
    const distance = dims.multiply(dims.subtract(to, from), Math.sign(step));
    return dims.ceilDivide(dims.max(distance, 0), Math.abs(step));
  }
  const count = Math.ceil((dims.exact(to) - dims.exact(from)) / step);
  if (Number.isFinite(count)) return Math.max(count, 0);
  throw invalid('the range has no end');
}

/** The length of a range of floats, if each is one that the trace knows or may leave open. */
function openLength(values: readonly Value[]): Dim | undefined {
  if (!values.every((value) => bitsIn(value)?.length === 1)) return undefined;
  return sizeFrom(values.flatMap(realsIn), (from = 0, to = 0, step = 0) => {
    const count = Math.ceil((to - from) / step);
    return Number.isFinite(count) ? Math.max(count, 0) : NaN;
  });
}

/** A size that was cast to float32 stays a size, or each length would cost a stage and a compile. */
function endIn(end: Value): Dim {
  if (!isFloat(end.dtype)) return sizeIn(end);
  const source = is(end, 'convert') && end.dtype === 'float32' ? operand(end) : end;
  if (!is(source, 'literal') || !isInteger(source.dtype)) return numberIn(end);
  const size = sizeIn(source);
  return dims.less(size, -EXACT_IN_FLOAT32) || dims.less(EXACT_IN_FLOAT32, size)
    ? numberIn(end)
    : size;
}

export const Identity = onContainers(1, ({ inputs: [x] }) => x);

export const EyeLike = operator(1, ({ inputs: [x], attributes }) => {
  if (x.shape.length !== 2) throw invalid(`the input must have two axes, but is ${describe(x)}`);
  const isOne = equal(diagonalsOf(x), attributes.int('k', 0));
  return convert(isOne, attributes.dtype('dtype', x.dtype));
});

export const Trilu = operator([1, 2], ({ inputs: [x, k], attributes }) => {
  if (x.shape.length < 2) throw invalid(`the input needs two axes, but is ${describe(x)}`);
  const [diagonals, edge] = [diagonalsOf(x), k ? reshape(k, []) : 0];
  const isCut = attributes.flag('upper', true) ? less(diagonals, edge) : less(edge, diagonals);
  return select(isCut, 0, x);
});

/** How far above the main diagonal each element of the last two axes lies. */
function diagonalsOf(x: Value): Value {
  const shape = x.shape.slice(-2);
  return subtract(iota('int64', shape, 1), iota('int64', shape, 0));
}

export const OneHot = operator(3, ({ inputs: [indices, depth, values], attributes, opset }) => {
  const size = isFloat(depth.dtype) ? Math.trunc(numberIn(depth)) : sizeIn(depth);
  if (!Number.isFinite(dims.present(size)) || dims.less(size, 1)) {
    throw invalid(`the depth must be at least 1, but is ${dims.present(size)}`);
  }
  if (values.shape.length !== 1 || !dims.equal(sizeOf(values, 0), 2)) {
    throw invalid(`the values must be one for off and one for on, but are ${describe(values)}`);
  }
  const axis = axisIn(indices.shape.length + 1, attributes.int('axis', -1));
  const given = reshape(convert(indices, 'int64'), indices.shape.toSpliced(axis, 0, 1));
  const hot =
    opset < 11 ? given : select(less(given, 0), add(given, fromSize('int64', size)), given);
  const isHot = equal(hot, iota('int64', given.shape.with(axis, size), axis));
  return select(isHot, narrow(values, 0, 1, 1), narrow(values, 0, 0, 1));
});
