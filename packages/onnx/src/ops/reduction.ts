import * as dims from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  convert,
  countAlong,
  cumulative,
  divide,
  elementwise,
  identityOf,
  isFloat,
  less,
  log,
  multiply,
  narrow,
  pad,
  type Reducer,
  reduceInPlace,
  reshape,
  scalar,
  scaledMeanInPlace,
  scaleFor,
  select,
  sizeOf,
  slice,
  subtract,
  totalMagnitude,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import { axisIn, axisSetIn, intsFrom, numberIn } from './arguments.js';
import { positionOf } from './extreme.js';
import { logSumExp } from './logits.js';
import { lpNorm } from './norms.js';
import { type Operator, operator } from './operator.js';

/** Leaves each of the axes in place, with a size of 1. */
type Reduce = (x: Value, axes: readonly number[]) => Value;

function reduction(compute: Reduce): Operator {
  return operator([1, 2], ({ inputs: [x, input], attributes }) => {
    const rank = x.shape.length;
    const given = intsFrom(input, attributes, 'axes') ?? [];
    const emptyMeansAll = !attributes.flag('noop_with_empty_axes');
    // PyTorch lets a scalar be reduced along an axis.
    const isAll = rank === 0 || (given.length === 0 && emptyMeansAll);
    const axes = isAll ? axesFrom(0, rank) : axisSetIn(rank, given);
    const result = widened(x, (wide) => compute(wide, axes));
    if (attributes.flag('keepdims', true)) return result;
    return reshape(
      result,
      x.shape.filter((_, axis) => !axes.includes(axis)),
    );
  });
}

/** A reduction whose result on integers is the real one, rounded toward zero. */
function realReduction(compute: Reduce): Operator {
  return reduction((x, axes) =>
    convert(compute(isFloat(x.dtype) ? x : convert(x, 'float64'), axes), x.dtype),
  );
}

const sum: Reduce = (x, axes) => reduceInPlace(x, 'add', axes);
const sumOfSquares: Reduce = (x, axes) => sum(multiply(x, x), axes);

function logSum(x: Value, axes: readonly number[]): Value {
  const total = sum(x, axes);
  const scale = scaleFor(totalMagnitude(x, axes));
  const beyondRange = subtract(log(sum(multiply(x, scale), axes)), log(scale));
  return select(less(elementwise('abs', total), Infinity), log(total), beyondRange);
}

/** The standard leaves the mean of nothing open, and onnxruntime gives 0. */
function mean(x: Value, axes: readonly number[]): Value {
  const isEmpty = axes.some((axis) => dims.equal(sizeOf(x, axis), 0));
  return (isEmpty ? sum : scaledMeanInPlace)(x, axes);
}

/** Rounds toward zero. Quotients and remainders are summed apart, since the whole sum could wrap. */
function integerMean(input: Value, axes: readonly number[]): Value {
  const x = input.dtype === 'uint64' ? input : convert(input, 'int64');
  const count = countAlong(x, axes);
  const rests = sum(elementwise('remainder', x, count), axes);
  const whole = add(sum(divide(x, count), axes), divide(rests, count));
  const rest = elementwise('remainder', rests, count);
  const isOpposite = (a: Value, b: Value): Value =>
    convert(elementwise('and', less(a, 0), less(0, b)), x.dtype);
  return convert(
    subtract(add(whole, isOpposite(whole, rest)), isOpposite(rest, whole)),
    input.dtype,
  );
}

export const ReduceL1 = reduction(totalMagnitude);
export const ReduceL2 = realReduction((x, axes) => lpNorm(x, axes, 2));
export const ReduceLogSum = realReduction(logSum);
export const ReduceLogSumExp = realReduction(logSumExp);
export const ReduceMax = reduction((x, axes) => reduceInPlace(x, 'maximum', axes));
export const ReduceMean = reduction((x, axes) => (isFloat(x.dtype) ? mean : integerMean)(x, axes));
export const ReduceMin = reduction((x, axes) => reduceInPlace(x, 'minimum', axes));
export const ReduceProd = reduction((x, axes) => reduceInPlace(x, 'multiply', axes));
export const ReduceSum = reduction(sum);
export const ReduceSumSquare = reduction(sumOfSquares);

function search(extreme: 'maximum' | 'minimum'): Operator {
  return operator(1, ({ inputs: [x], attributes }) => {
    const [given, keeps] = [attributes.int('axis', 0), attributes.flag('keepdims', true)];
    const tie = attributes.flag('select_last_index') ? 'last' : 'first';
    if (x.shape.length === 0) return scalar('int64', 0);
    const axis = axisIn(x.shape.length, given);
    const found = positionOf(extreme, x, axis, tie);
    return keeps ? found : reshape(found, x.shape.toSpliced(axis, 1));
  });
}

export const ArgMax = search('maximum');
export const ArgMin = search('minimum');

function running(reducer: Reducer): Operator {
  return operator(2, ({ inputs: [input, along], attributes }) => {
    const axis = axisIn(input.shape.length, numberIn(along));
    const [isExclusive, isReverse] = [attributes.flag('exclusive'), attributes.flag('reverse')];
    if (dims.equal(sizeOf(input, axis), 0)) return input;
    const turned = (x: Value): Value => (isReverse ? flipped(x, axis) : x);
    return widened(input, (x) => {
      const terms = isExclusive ? delayed(turned(x), axis, reducer) : turned(x);
      return turned(cumulative(terms, reducer, axis));
    });
  });
}

function flipped(x: Value, axis: number): Value {
  const starts = x.shape.map((size, own) => (own === axis ? dims.subtract(size, 1) : 0));
  return slice(x, starts, x.shape, x.shape.map(() => 1).with(axis, -1));
}

/** Each element moved one place up the axis, after one that changes nothing. */
function delayed(x: Value, axis: number, reducer: Reducer): Value {
  const zeros = x.shape.map(() => 0);
  const longer = pad(x, scalar(x.dtype, identityOf(reducer, x.dtype)), zeros.with(axis, 1), zeros);
  return narrow(longer, axis, 0, sizeOf(x, axis));
}

export const CumSum = running('add');
export const CumProd = running('multiply');
