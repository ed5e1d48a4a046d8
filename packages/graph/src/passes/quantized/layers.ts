// Finds the products, the pooling and the means of dequantized codes, and takes them on the codes.

import { MEAN } from '../../composites/mean.js';
import { asRow, eitherWay, isClose, operandsOf } from '../../composites/patterns.js';
import { dequantize } from '../../composites/quantized/codes.js';
import { CODE_LAYER, codeLayer, depthOf, NO_WINDOWS } from '../../composites/quantized/layer.js';
import type { CodeLayer } from '../../composites/quantized/packing.js';
import { alongColumns, numbersIn, storedBehind } from '../../composites/quantized/stored.js';
import {
  CODE_MAX_POOL,
  type CodeWindows,
  fitsKernels,
  MOST_CHANNEL_TAPS,
  sumCodes,
} from '../../composites/quantized/windows.js';
import * as dims from '../../ir/dim.js';
import { convert, divide, fromSize, multiply, subtract } from '../../ir/elementwise.js';
import { broadcast, reshape, transpose } from '../../ir/layout.js';
import { splatOf } from '../../ir/literal.js';
import { identityOf } from '../../ir/reduce.js';
import { is, madeBy, make, operand, type Sliding, sizeOf, type Value } from '../../ir/value.js';
import type { Rule } from '../../ir/walk.js';
import { codesBehind, MOST_LINKS, moved } from './moves.js';

/** The greatest product of a code and a weight, less their zero points. */
const GREATEST_PRODUCT = 255 * 255;

/** No int32 overflows with so many codes. */
const MOST_SUMMED = 2 ** 23;

/** A `dot` or a `conv` of dequantized codes and dequantized weights. */
export function matchCodeLayer(value: Value): Value | undefined {
  const isMatrix = is(value, 'dot') && operand(value, 1).shape.length === 2;
  if (!isMatrix && !is(value, 'conv')) return undefined;
  const stored = storedBehind(operand(value, 1));
  if (!stored) return undefined;
  const sizes = stored.integers.shape.slice(0, -2) as number[];
  const { x, windows } = is(value, 'conv')
    ? windowsOver(operand(value), 0, sizes, value.operation)
    : { x: operand(value), windows: NO_WINDOWS };
  const input = codesBehind(x);
  const weights = stored.integers;
  const [weightZeros, own] = [stored.zeros, stored.scales].map((x) => alongColumns(x, weights));
  if (!input || !weightZeros || !own) return undefined;
  const { scale, zero } = input.mapping;
  const scales = own.map((each) => Math.fround(scale * each));
  const groups = is(value, 'conv') ? value.operation.groups : 1;
  return codeLayer(
    [input.codes, weights],
    { ...windows, groups, zero, weightZeros, scales },
    value.shape,
  );
}

/** What lies within a padding of `fill` along the axes of space, or else all of `padded`. */
function windowsOver(
  input: Value,
  fill: unknown,
  sizes: readonly number[],
  { strides, dilations }: Sliding,
): { x: Value; windows: CodeWindows } {
  const padded = paddedLast(input);
  const isFrame =
    is(padded, 'pad') &&
    splatOf(operand(padded, 1)) === fill &&
    [0, -1].every((axis) => dims.same(sizeOf(operand(padded), axis), sizeOf(padded, axis)));
  const x = isFrame ? operand(padded) : padded;
  const before = isFrame ? padded.operation.before.slice(1, -1) : sizes.map(() => 0);
  const after = before.map((amount, at) =>
    dims.subtract(sizeOf(padded, at + 1), dims.add(amount, sizeOf(x, at + 1))),
  );
  return { x, windows: { sizes, strides, dilations, before, after } };
}

/** Takes back a transpose that has sunk past a padding. */
function paddedLast(value: Value): Value {
  const [padded] = value.operands;
  if (!is(value, 'transpose') || !is(padded, 'pad')) return value;
  const { permutation } = value.operation;
  const before = permutation.map((axis) => padded.operation.before[axis] as dims.Dim);
  const operands = padded.operands.with(0, transpose(operand(padded), permutation));
  return make({ kind: 'pad', before }, operands, value.dtype, value.shape);
}

/** Draws a fixed row into the layer to whose floats it is added. */
export const drawBias: Rule = (value, isSoleUse) => {
  const draw = (x: Value, row: Value, links: number): Value | undefined => {
    if (!isSoleUse(x) || links === 0) return undefined;
    const layer = CODE_LAYER.attributesOf(x);
    if (layer) return madeBy(x.origin, () => withBias(x, layer, row));
    const source = keepsColumns(x, row) ? draw(operand(x), row, links - 1) : undefined;
    return source && moved(x, source);
  };
  if (value.dtype !== 'float32') return undefined;
  return eitherWay(operandsOf(value, 'add'), (x, other) => {
    const row = x.isFixed ? undefined : asRow(other);
    return row?.isFixed ? draw(x, row, MOST_LINKS) : undefined;
  });
};

/** Whether `row`, said over and over along the last axis, meets the same elements before this move. */
function keepsColumns(move: Value, row: Value): boolean {
  const last = move.shape.length - 1;
  if (is(move, 'transpose')) return move.operation.permutation[last] === last;
  const isCut = is(move, 'slice') && move.operation.steps[last] === 1;
  if (!isCut && !is(move, 'reshape')) return false;
  const [before, length] = [sizeOf(operand(move), -1), sizeOf(row, 0) as number];
  return isCut ? before === move.shape[last] : dims.isNumber(before) && before % length === 0;
}

/** Integers on the scale of the sums join them exactly. */
function withBias(node: Value, layer: CodeLayer, row: Value): Value | undefined {
  if (node.dtype !== 'float32' || !node.operands.slice(2).every((x) => splatOf(x) === 0)) {
    return undefined;
  }
  const columns = layer.scales.length;
  const repeated = (x: Value): Value =>
    reshape(broadcast(x, [columns / (sizeOf(x, 0) as number), sizeOf(x, 0)]), [columns]);
  const stored = storedBehind(row);
  const scales =
    stored?.integers.dtype === 'int32' &&
    stored.zeros.numbers.every((zero) => zero === 0) &&
    alongColumns(stored.scales, row);
  const room = 2 ** 31 - GREATEST_PRODUCT * depthOf(operand(node, 1));
  const isWhole =
    scales &&
    layer.scales.every((scale, at) => isClose(scales[at % scales.length], scale)) &&
    numbersIn(beneathReshapes(stored.integers))?.every((number) => Math.abs(number) < room);
  const operands = isWhole
    ? node.operands.with(2, repeated(stored.integers))
    : node.operands.with(3, repeated(row));
  return make(node.operation, operands, node.dtype, node.shape);
}

function beneathReshapes(value: Value): Value {
  return is(value, 'reshape') || is(value, 'transpose') ? beneathReshapes(operand(value)) : value;
}

/** The greatest of each window over the space of uint8, or of dequantized codes. */
export function matchCodePool(value: Value): Value | undefined {
  if (!is(value, 'window') || value.operation.reducer !== 'maximum') return undefined;
  const lists = [value.operation.sizes, value.operation.strides, value.operation.dilations];
  if (value.shape.length < 3 || lists.some((list) => list[0] !== 1 || list.at(-1) !== 1)) {
    return undefined;
  }
  const [sizes = [], strides = [], dilations = []] = lists.map((list) => list.slice(1, -1));
  const least = identityOf('maximum', value.dtype);
  const { x, windows } = windowsOver(operand(value), least, sizes, { strides, dilations });
  const taps = dims.product(sizes) as number;
  const input = codesBehind(x);
  const codes = input?.codes ?? x;
  if (codes.dtype !== 'uint8' || taps > MOST_CHANNEL_TAPS || !fitsKernels(x, windows)) {
    return undefined;
  }
  // A window of nothing but padding gives minus infinity, for which no code stands.
  if (value.dtype === 'float32' && !alwaysMeetsImage(windows)) return undefined;
  const greatest = CODE_MAX_POOL.make(windows, [codes], { dtype: 'uint8', shape: value.shape });
  return input ? dequantize(greatest, input.mapping, value.dtype) : greatest;
}

function alwaysMeetsImage({ sizes, dilations, before, after }: CodeWindows): boolean {
  return sizes.every((size, axis) =>
    [before, after].every((ends) =>
      dims.less(ends[axis] as dims.Dim, dilations[axis] === 1 ? size : 1),
    ),
  );
}

/** The mean of dequantized codes along neighbouring axes, but not the last. */
export function matchCodeMean(value: Value): Value | undefined {
  const axes = MEAN.attributesOf(value)?.axes;
  const input = axes && codesBehind(operand(value));
  if (!axes || !input) return undefined;
  const { codes, mapping } = input;
  const first = Math.min(...axes);
  const end = first + axes.length;
  if (Math.max(...axes) !== end - 1 || end === codes.shape.length) return undefined;
  const count = dims.product(codes.shape.slice(first, end));
  if (!dims.less(count, MOST_SUMMED)) return undefined;
  const zeros = fromSize('int32', dims.multiply(count, mapping.zero));
  const total = convert(subtract(sumCodes(codes, first, axes.length), zeros), 'float32');
  return multiply(divide(total, fromSize('float32', count)), mapping.scale);
}
