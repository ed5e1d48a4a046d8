// Codes are uint8 that stand for `(code - zero) * scale`. A model's int8 are moved up by 128 where they
// come in and down where they go out, so that all between knows one dtype.

import type { DType } from '@tensorport/core';
import {
  add,
  convert,
  divide,
  elementwise,
  maximum,
  minimum,
  multiply,
  subtract,
} from '../../ir/elementwise.js';
import { callStep } from '../../ir/kernel.js';
import { gather } from '../../ir/layout.js';
import { splatOf } from '../../ir/literal.js';
import { operand, type Value } from '../../ir/value.js';
import { Composite } from '../composite.js';

/** What the codes of a whole tensor stand for. The scale is a positive float32. */
export interface CodeMapping {
  readonly scale: number;
  readonly zero: number;
}

/** A number is rounded, ties to even. It then gains `zero`, and stops at `low` and `high`. */
export interface CodeRange {
  readonly zero: number;
  readonly low: number;
  readonly high: number;
}

export const ALL_CODES = { low: 0, high: 255 } as const;

/** Under this, codes stand for int8. */
const SIGNED: CodeMapping = { scale: 1, zero: 128 };

/** Between these, a code's real number is a normal float32, and so gives that code back. */
const [LEAST_SCALE, GREATEST_SCALE] = [2 ** -100, 2 ** 100];

/** The codes of float32 or of int8. A second operand is a table, through which they then go. */
export const QUANTIZE = new Composite<CodeMapping>({
  expand: (node, { scale, zero }) =>
    rounded(
      divide(convert(operand(node), 'float32'), scale),
      { zero, ...ALL_CODES },
      node.operands[1],
    ),
  call: (node, { scale, zero }, { kernels: { quantizedElements: kernel } }) =>
    kernel && operand(node).dtype === 'float32'
      ? callStep(kernel, node.operands, { name: 'quantize', scale, zero, ...ALL_CODES }, node)
      : undefined,
  untransposed: (attributes) => attributes,
});

/** The float32 or the int8 that codes stand for. */
export const DEQUANTIZE = new Composite<CodeMapping>({
  expand: (node, mapping) => convert(realsOf(operand(node), mapping), node.dtype),
  call: (node, { scale: leftScale, zero: leftZero }, { kernels: { quantizedElements: kernel } }) =>
    kernel && node.dtype === 'float32'
      ? callStep(kernel, node.operands, { name: 'dequantize', leftScale, leftZero }, node)
      : undefined,
  untransposed: (attributes) => attributes,
});

/** Its operands are codes, and a table with a code for each of the 256. */
export const LOOK_UP = new Composite<object>({
  expand: (node) => lookedUp(operand(node), operand(node, 1)),
  call: (node, _, { kernels: { quantizedLookUp: kernel } }) =>
    kernel && callStep(kernel, node.operands, {}, node),
  untransposed: (attributes) => attributes,
});

/** The mapping of int8 or uint8, if the tracer knows it and it is the same for all elements. */
export function knownMapping(
  dtype: DType,
  scale: Value,
  zero: Value | undefined,
): CodeMapping | undefined {
  const isBytes = (dtype === 'int8' || dtype === 'uint8') && (zero?.dtype ?? dtype) === dtype;
  if (!isBytes || scale.dtype !== 'float32') return undefined;
  if (scale.shape.length > 0 || (zero && zero.shape.length > 0)) return undefined;
  const [step = 0, middle] = [splatOf(scale), zero ? splatOf(zero) : 0];
  if (middle === undefined || !(step >= LEAST_SCALE && step <= GREATEST_SCALE)) return undefined;
  const code = middle + (dtype === 'int8' ? SIGNED.zero : 0);
  return code >= ALL_CODES.low && code <= ALL_CODES.high ? { scale: step, zero: code } : undefined;
}

export function isSameMapping(a: CodeMapping, b: CodeMapping): boolean {
  return a.scale === b.scale && a.zero === b.zero;
}

/** The nearest codes. NaN gets the least. */
export function quantize(real: Value, mapping: CodeMapping): Value {
  return QUANTIZE.make(mapping, [real], { dtype: 'uint8', shape: real.shape });
}

export function dequantize(codes: Value, mapping: CodeMapping, dtype: DType = 'float32'): Value {
  return DEQUANTIZE.make(mapping, [codes], { dtype, shape: codes.shape });
}

/** A model's int8 or uint8 as codes. */
export function fromBytes(bytes: Value): Value {
  if (bytes.dtype === 'uint8') return bytes;
  return DEQUANTIZE.attributesOf(bytes) ? operand(bytes) : quantize(bytes, SIGNED);
}

/** Codes as a model's int8 or uint8. */
export function toBytes(codes: Value, dtype: DType): Value {
  return dtype === 'uint8' ? codes : dequantize(codes, SIGNED, dtype);
}

/** The code of one number. */
export function codeOf(real: number, { scale, zero }: CodeMapping): number {
  const steps = Math.fround(real / scale);
  const whole = Math.abs(steps % 1) === 0.5 ? 2 * Math.round(steps / 2) : Math.round(steps);
  return Math.min(Math.max(whole + zero, ALL_CODES.low), ALL_CODES.high);
}

// The rest is in primitives, for expansions.

export function realsOf(codes: Value, { scale, zero }: CodeMapping): Value {
  return multiply(subtract(convert(codes, 'float32'), zero), scale);
}

export function rounded(steps: Value, { zero, low, high }: CodeRange, table?: Value): Value {
  const held = minimum(maximum(add(elementwise('round', steps), zero), low), high);
  const codes = convert(convert(held, 'int32'), 'uint8');
  return table ? lookedUp(codes, table) : codes;
}

function lookedUp(codes: Value, table: Value): Value {
  return gather(table, convert(codes, 'int32'), 0);
}
