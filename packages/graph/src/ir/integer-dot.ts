import * as dims from './dim.js';
import { add, convert, multiply, subtract } from './elementwise.js';
import { broadcast, gather, narrow, reshape, transpose } from './layout.js';
import { iota } from './literal.js';
import { dot, reduce } from './reduce.js';
import { axesFrom, type Sliding, sizeOf, type Value } from './value.js';
import { slide } from './window.js';

/** A product of two int8 is 2¹⁴ at most, and float32 holds every integer up to 2²⁴. */
const EXACT_DEPTH = 1024;
const MOST_PIECES = 16;

/** `dot(a - zero, b)`, exactly and in int32, for uint8, int32 and int8. `zero` is the same along a row. */
export function integerDot(a: Value, zero: Value, b: Value): Value {
  const right = convert(b, 'int32');
  const product = signedProduct(subtract(convert(a, 'int32'), 128), right);
  const { shape } = product;
  const depthAxis = b.shape.length - 2;
  const columnAxes = [...axesFrom(0, depthAxis), shape.length - 1];
  const columnSums = broadcast(reduce(right, 'add', [depthAxis]), shape, columnAxes);
  return subtract(product, multiply(broadcast(subtract(zero, 128), shape), columnSums));
}

/** Runtimes multiply floats far faster than integers, so it sums pieces that floats hold exactly. */
function signedProduct(a: Value, b: Value): Value {
  const inFloats = (x: Value, y: Value): Value =>
    convert(dot(convert(x, 'float32'), convert(y, 'float32')), 'int32');
  const depth = sizeOf(b, -2);
  const isShallow = !dims.equal(sizeOf(a, -1), depth) || !dims.less(EXACT_DEPTH, depth);
  if (isShallow) return inFloats(a, b);
  if (dims.less(EXACT_DEPTH * MOST_PIECES, depth)) return dot(a, b);
  const pieces = axesFrom(0, dims.exact(dims.ceilDivide(depth, EXACT_DEPTH))).map((piece) => {
    const start = piece * EXACT_DEPTH;
    const length = dims.min(dims.subtract(depth, start), EXACT_DEPTH);
    const cut = (x: Value, fromEnd: number): Value =>
      narrow(x, x.shape.length - fromEnd, start, length);
    return inFloats(cut(a, 1), cut(b, 2));
  });
  return pieces.reduce((sum, piece) => add(sum, piece));
}

/** `integerDot` of each window of `[N, ...space, C]` with `[...kernel, C, M]`. */
export function integerConvolution(x: Value, zero: Value, filters: Value, sliding: Sliding): Value {
  const windows = windowsOf(x, filters.shape.slice(0, -2), sliding);
  const depth = dims.product(filters.shape.slice(0, -1));
  const rows = reshape(windows, [...windows.shape.slice(0, x.shape.length - 1), depth]);
  return integerDot(rows, zero, reshape(filters, [depth, sizeOf(filters, -1)]));
}

/** From `[N, ...space, C]` to `[N, ...places, ...kernel, C]`. */
export function windowsOf(x: Value, kernel: readonly dims.Dim[], sliding: Sliding): Value {
  const { strides, dilations } = sliding;
  const places = slide(x.shape.slice(1, -1), kernel, sliding);
  const paired = places.reduce<Value>((part, count, axis) => {
    const shape = [count, kernel[axis] as dims.Dim];
    const starts = multiply(iota('int64', shape, 0), strides[axis] as number);
    const offsets = multiply(iota('int64', shape, 1), dilations[axis] as number);
    return gather(part, add(starts, offsets), 1 + 2 * axis);
  }, x);
  const alternate = (first: number): number[] => places.map((_, axis) => first + 2 * axis);
  return transpose(paired, [0, ...alternate(1), ...alternate(2), paired.shape.length - 1]);
}
