// The primitives that work on one element at a time. Their operands broadcast as in NumPy.

import type { DType } from '@tensorport/core';
import { DTYPES } from '@tensorport/core/backend';
import { badFile } from '../errors.js';
import type { Dim } from './dim.js';
import * as dims from './dim.js';
import { foldFloats } from './float-sizes.js';
import { broadcast, broadcastShapes } from './layout.js';
import { elementsOf, scalar, tabulate } from './literal.js';
import {
  type Element,
  type Elementwise,
  is,
  isFloat,
  isInteger,
  make,
  rangeOf,
  type Value,
} from './value.js';

/** A value, or a number that takes the dtype of the other operands. */
export type Operand = Value | number;

interface Rule {
  /** The dtypes that it takes. Default: all. */
  readonly takes?: (dtype: DType) => boolean;
  readonly givesBool?: true;
  /** Its result for integers or bools that the tracer knows. */
  readonly fold?: (a: Dim, b: Dim, c: Dim) => Dim | undefined;
  /** The same for bools alone, which may depend on sizes. */
  readonly foldBools?: (a: Dim, b: Dim) => Dim;
}

const isNumeric = (dtype: DType): boolean => dtype !== 'bool';
const isReal = (dtype: DType): boolean => isFloat(dtype) || isInteger(dtype);
const isBitwise = (dtype: DType): boolean => dtype === 'bool' || isInteger(dtype);
const floatRule: Rule = { takes: isFloat };

const RULES: Readonly<Record<Elementwise, Rule>> = {
  add: { takes: isNumeric, fold: dims.add },
  subtract: { takes: isNumeric, fold: dims.subtract },
  multiply: { takes: isNumeric, fold: dims.multiply },
  divide: { takes: isNumeric, fold: divideTowardZero },
  /** Has the sign of the dividend. XLA ends the process on a complex one. */
  remainder: { takes: isReal, fold: remainderOf },
  power: { takes: isNumeric },
  maximum: { fold: dims.max },
  minimum: { fold: dims.min },
  negate: { takes: isNumeric, fold: (a) => dims.multiply(a, -1) },
  abs: { takes: isReal, fold: (a) => dims.max(a, dims.multiply(a, -1)) },
  sign: { takes: (dtype) => isFloat(dtype) || DTYPES[dtype].kind === 'signed' },
  sqrt: floatRule,
  rsqrt: floatRule,
  expm1: floatRule,
  log1p: floatRule,
  atan2: floatRule,
  exponential: floatRule,
  log: floatRule,
  logistic: floatRule,
  tanh: floatRule,
  erf: floatRule,
  /** d Φ(-d) for a finite d of 0 or more, where Φ is the normal distribution function. */
  normalTail: { takes: (dtype) => dtype === 'float32' },
  /** x Φ(x). Only steps have it. */
  gelu: { takes: (dtype) => dtype === 'float32' },
  sine: floatRule,
  cosine: floatRule,
  floor: floatRule,
  ceil: floatRule,
  /** A half goes to the even neighbour. */
  round: floatRule,
  /** Runtimes disagree on a shift by the dtype's width or more. */
  shiftLeft: { takes: isInteger },
  /** Shifts in zeros, whatever the sign. */
  shiftRight: { takes: isInteger },
  and: { takes: isBitwise, fold: (a, b) => onBits(a, b, (x, y) => x & y), foldBools: dims.min },
  or: { takes: isBitwise, fold: (a, b) => onBits(a, b, (x, y) => x | y), foldBools: dims.max },
  xor: { takes: isBitwise, fold: (a, b) => onBits(a, b, (x, y) => x ^ y), foldBools: oneIfUnequal },
  equal: { givesBool: true, fold: dims.oneIfEqual },
  notEqual: { givesBool: true, fold: oneIfUnequal },
  less: { givesBool: true, fold: dims.oneIfLess },
  lessOrEqual: { givesBool: true, fold: (a, b) => dims.subtract(1, dims.oneIfLess(b, a)) },
  select: { fold: dims.choose },
};

export function elementwise(name: Elementwise, ...given: readonly Operand[]): Value {
  const rule = RULES[name];
  const dtype = commonDType(name === 'select' ? given.slice(1) : given);
  if (rule.takes && !rule.takes(dtype)) throw badFile(`it cannot take ${dtype}`);
  const values = given.map((x) => (typeof x === 'number' ? scalar(dtype, x) : x));
  const shape = broadcastShapes(values.map((value) => value.shape));
  const result = rule.givesBool ? 'bool' : dtype;
  const spread = (value: Value): Value => broadcast(value, shape);
  const isKnown = isBitwise(dtype) && values.every((value) => is(value, 'literal'));
  const known =
    isKnown &&
    folded((dtype === 'bool' && rule.foldBools) || rule.fold, values.map(spread), result);
  if (known) return known;
  if ((name === 'divide' || name === 'remainder') && isInteger(dtype)) {
    values[1] = withoutZeros(values[1] as Value);
  }
  return foldFloats(make({ kind: 'elementwise', name }, values.map(spread), result, shape), ifHeld);
}

/** The result as a literal, if the tracer can work out each element. */
function folded(fold: Rule['fold'], operands: readonly Value[], dtype: DType): Value | undefined {
  return tabulate(dtype, (operands[0] as Value).shape, (_, flat) => {
    const known = operands.map((operand) => elementsOf(operand)?.[flat]);
    return fold && known.every(isDim)
      ? ifHeld(dtype, fold(...(known as [Dim, Dim, Dim])))
      : undefined;
  });
}

/** XLA ends the process when it folds a division of integers by zero, so that divides by 1. */
function withoutZeros(divisor: Value): Value {
  return select(equal(divisor, 0), 1, divisor);
}

function commonDType(operands: readonly Operand[]): DType {
  let common: DType | undefined;
  for (const x of operands) {
    if (typeof x === 'number') continue;
    common ??= x.dtype;
    if (x.dtype !== common) throw badFile(`it mixes ${common} and ${x.dtype}`);
  }
  return common as DType;
}

function isDim(element: Element | undefined): element is Dim {
  return element !== undefined && typeof element !== 'bigint';
}

/** The integer, if both the dtype and a double hold it. The device deals with overflow. */
function ifHeld(dtype: DType, integer: Dim | undefined): Dim | undefined {
  if (integer === undefined) return undefined;
  if (integer === 0 || integer === 1) return integer;
  const [least, greatest] = rangeOf(dtype).map(Number) as [number, number];
  // Halved, so that the guard's own arithmetic stays exact.
  const limit = 2 ** 52;
  const isOutside =
    dims.less(integer, Math.max(least, -limit)) || dims.less(Math.min(greatest, limit), integer);
  return isOutside ? undefined : integer;
}

function oneIfUnequal(a: Dim, b: Dim): Dim {
  return dims.subtract(1, dims.oneIfEqual(a, b));
}

function divideTowardZero(a: Dim, b: Dim): Dim | undefined {
  if (dims.equal(b, 0)) return undefined;
  const sign = dims.less(b, 0) ? -1 : 1;
  const [dividend, divisor] = [dims.multiply(a, sign), dims.multiply(b, sign)];
  const roundsUp = dims.isMultiple(dividend, divisor) ? 0 : dims.oneIfLess(dividend, 0);
  const raised = dims.add(dividend, dims.multiply(roundsUp, dims.subtract(divisor, 1)));
  return dims.floorDivide(raised, divisor);
}

function remainderOf(a: Dim, b: Dim): Dim | undefined {
  const quotient = divideTowardZero(a, b);
  return quotient === undefined ? undefined : dims.subtract(a, dims.multiply(quotient, b));
}

function onBits(a: Dim, b: Dim, combine: (a: bigint, b: bigint) => bigint): number | undefined {
  return dims.isNumber(a) && dims.isNumber(b) ? Number(combine(BigInt(a), BigInt(b))) : undefined;
}

export const add = (a: Operand, b: Operand): Value => elementwise('add', a, b);
export const subtract = (a: Operand, b: Operand): Value => elementwise('subtract', a, b);
export const multiply = (a: Operand, b: Operand): Value => elementwise('multiply', a, b);
export const divide = (a: Operand, b: Operand): Value => elementwise('divide', a, b);
export const maximum = (a: Operand, b: Operand): Value => elementwise('maximum', a, b);
export const minimum = (a: Operand, b: Operand): Value => elementwise('minimum', a, b);
export const equal = (a: Operand, b: Operand): Value => elementwise('equal', a, b);
export const less = (a: Operand, b: Operand): Value => elementwise('less', a, b);
export const sqrt = (x: Value): Value => elementwise('sqrt', x);
export const exp = (x: Value): Value => elementwise('exponential', x);
export const log = (x: Value): Value => elementwise('log', x);

export function select(condition: Value, a: Operand, b: Operand): Value {
  if (condition.dtype !== 'bool') throw badFile(`a condition must be bool, not ${condition.dtype}`);
  return elementwise('select', condition, a, b);
}

/** Changes the dtype. Floats round to the nearest, and toward zero when they become integers. */
export function convert(x: Value, dtype: DType): Value {
  if (x.dtype === dtype) return x;
  if (dtype === 'bool') return elementwise('notEqual', x, 0);
  const known = tabulate(dtype, x.shape, (_, flat) => {
    const element = elementsOf(x)?.[flat];
    if (!isDim(element)) return undefined;
    if (isInteger(dtype)) {
      if (!isFloat(x.dtype)) return ifHeld(dtype, element);
      return Number.isSafeInteger(element) ? ifHeld(dtype, dims.add(element, 0)) : undefined;
    }
    const isExact = dims.isNumber(element) && (!isFloat(x.dtype) || x.dtype === 'float64');
    return isExact && dtype === 'float32' ? Math.fround(element) : undefined;
  });
  return known ?? foldFloats(make({ kind: 'convert' }, [x], dtype, x.shape), ifHeld);
}

/** The same bits as another dtype of the same width. */
export function bitcast(x: Value, dtype: DType): Value {
  if (x.dtype === dtype) return x;
  if (DTYPES[x.dtype].bits !== DTYPES[dtype].bits) {
    throw badFile(`${x.dtype} and ${dtype} differ in width`);
  }
  return make({ kind: 'bitcast' }, [x], dtype, x.shape);
}

/** A size as a scalar of any dtype. */
export function fromSize(dtype: DType, size: Dim): Value {
  return convert(scalar('int64', size), dtype);
}

/** Computes in float32 if `x` is a narrower float, whose sums would lose too much. */
export function widened(x: Value, compute: (wide: Value) => Value): Value {
  const isNarrow = isFloat(x.dtype) && DTYPES[x.dtype].bits < 32;
  return isNarrow ? convert(compute(convert(x, 'float32')), x.dtype) : compute(x);
}
