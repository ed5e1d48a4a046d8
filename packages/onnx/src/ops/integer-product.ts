// Exact products of 8-bit matrices.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  convert,
  describe,
  integerDense,
  integerDot,
  is,
  multiply,
  reduceInPlace,
  reshape,
  scalar,
  sizeOf,
  splatOf,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import { matMul } from './products.js';
import { isPerTensor, perTensor } from './scales.js';

/** Which terms each element of a product sums. */
export interface Contraction {
  /** The product of `a - zero` and `b`, for uint8, int32 and int8. */
  multiply(a: Value, zero: Value, b: Value): Value;
  /** The product of int32 with one column of ones. */
  total(a: Value): Value;
}

/** That of `dot`. */
export const ROWS: Contraction = {
  multiply: integerDot,
  total: (a) => reduceInPlace(a, 'add', [a.shape.length - 1]),
};

/** That of `dot` with a matrix that is the same in each run, which a kernel can take. */
export const LAYER: Contraction = { ...ROWS, multiply: integerDense };

function contractionOf(a: Value, b: Value): Contraction {
  const isLayer =
    b.isFixed && !a.isFixed && b.shape.length === 2 && dims.equal(sizeOf(a, -1), sizeOf(b, 0));
  return isLayer ? LAYER : ROWS;
}

/**
 * `dot(a - aZero, b - bZero)` in int32, for int8 or uint8. A zero point has its operand's dtype and
 * broadcasts against the result: `aZero` is the same along a row, and `bZero` along a column.
 */
export function integerProduct(
  a: Value,
  aZero: Value,
  b: Value,
  bZero: Value,
  contraction = contractionOf(a, b),
): Value {
  const [left, leftZero] = [recoded(a, a, 'uint8'), convert(recoded(aZero, a, 'uint8'), 'int32')];
  const [right, rightZero] = [recoded(b, b, 'int8'), convert(recoded(bZero, b, 'int8'), 'int32')];
  const sums = contraction.multiply(left, leftZero, right);
  if (isMiddle(bZero)) return sums;
  const totals = contraction.total(subtract(convert(left, 'int32'), leftZero));
  return subtract(sums, multiply(totals, broadcast(rightZero, sums.shape)));
}

/** Throws unless both are int8, or both uint8. */
export function checkCodes(codes: Value, like: Value): void {
  if (like.dtype !== 'int8' && like.dtype !== 'uint8')
    throw badFile(`it cannot take ${like.dtype}`);
  if (codes.dtype !== like.dtype) throw badFile(`it mixes ${like.dtype} and ${codes.dtype}`);
}

/** Codes less their zero point, in float32. */
export function centered(codes: Value, zero: Value): Value {
  checkCodes(zero, codes);
  return subtract(convert(codes, 'float32'), convert(zero, 'float32'));
}

/** `codes`, which have the dtype of `like`, moved by 128 if that is what it takes to fit `dtype`. */
function recoded(codes: Value, like: Value, dtype: 'int8' | 'uint8'): Value {
  checkCodes(codes, like);
  if (codes.dtype === dtype) return codes;
  return convert(add(convert(codes, 'int32'), dtype === 'int8' ? -128 : 128), dtype);
}

/** The code in the middle of a dtype's range, which costs a product nothing as a zero point. */
export function middleCode({ dtype }: Value): number {
  return dtype === 'int8' ? 0 : 128;
}

/** Whether each of these zero points is known to be that code. */
export function isMiddle(codes: Value): boolean {
  const code = middleCode(codes);
  if (!is(codes, 'weight')) return splatOf(codes) === code;
  return codes.operation.weight.bytes.every((byte) => byte === code);
}

/** NumPy's `matmul` of codes less their zero points, which are in the form that ONNX gives them. */
export function integerMatMul(
  a: Value,
  aZero: Value | undefined,
  b: Value,
  bZero: Value | undefined,
): Value {
  const rows = aZero ? perRow(aZero, a) : scalar(a.dtype, 0);
  const columns = bZero ? perColumn(bZero, b) : scalar(b.dtype, 0);
  return matMul(a, b, (left, right) => integerProduct(left, rows, right, columns));
}

/** A scale or a zero point of the left operand, in a shape that broadcasts against the product. */
export function perRow(parameter: Value, a: Value): Value {
  if (isPerTensor(parameter)) return perTensor(parameter);
  const column =
    parameter.shape.length === 1 ? reshape(parameter, [...parameter.shape, 1]) : parameter;
  if (a.shape.length > 1 && dims.equal(sizeOf(column, -1), 1)) return column;
  throw invalid(`${describe(parameter)} is not one number for each row of ${describe(a)}`);
}

/** The same for the right operand. */
export function perColumn(parameter: Value, b: Value): Value {
  if (isPerTensor(parameter)) return perTensor(parameter);
  const isRow = parameter.shape.length === 1 || dims.equal(sizeOf(parameter, -2), 1);
  if (b.shape.length > 1 && isRow) return parameter;
  throw invalid(`${describe(parameter)} is not one number for each column of ${describe(b)}`);
}
