// Weights of a few bits each, with a scale and a zero point for each block of them.

import { badFile, invalid, unsupported } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  axesFrom,
  broadcast,
  convert,
  describe,
  divide,
  dot,
  elementwise,
  fromSize,
  gather,
  iota,
  isFloat,
  less,
  narrow,
  reshape,
  scalar,
  select,
  sizeOf,
  transpose,
  unpack,
  type Value,
} from '@tensorport/graph/ir';
import { axisIn } from '../arguments.js';
import type { Attributes } from '../attributes.js';
import { blockMatrix, packedProduct } from '../block-codes.js';
import { checkFloats, checkShape } from '../expectations.js';
import { operator } from '../operator.js';
import { checkIndexType, fromStart } from '../positions.js';
import { rowsAt } from '../rotation.js';
import { fromCodes } from '../scales.js';
import { blockSizeIn, middle } from './bit-fields.js';
import { withBias } from './features.js';

/** The `accuracy_level` that lets the input be rounded to 8 bits. The others are computed in float32. */
const INT8_ACCURACY = 4;

export const MatMulNBits = operator([3, 6], ({ inputs, attributes, label }) => {
  const [x, packed, givenScales, givenZeros, groups, bias] = inputs;
  const roundsInput = attributes.int('accuracy_level', 0) === INT8_ACCURACY;
  if (attributes.flag('weight_prepacked')) throw unsupported('a weight that is packed for CUDA');
  const [depth, columns] = [attributes.int('K'), attributes.int('N')];
  const [bits, blockSize] = [bitsIn(attributes), blockSizeIn(attributes)];
  if (x.shape.length === 0) throw invalid('the input is a scalar');
  checkShape('the input', x, x.shape.with(-1, depth));
  // Empty weights stand for a projection that is left out.
  if (packed.shape.some((size) => dims.equal(size, 0))) {
    return withBias(broadcast(scalar(x.dtype, 0), x.shape.with(-1, columns)), bias);
  }
  checkFloats(x);
  if (packed.dtype !== 'uint8') throw badFile(`packed weights must be uint8, not ${packed.dtype}`);
  const blocks = Math.ceil(depth / blockSize);
  const byColumn = (flat: Value, count: number): Value => reshape(flat, [columns, count]);
  const bytesOf = (flat: Value, count: number): Value =>
    byColumn(flat, Math.ceil((count * bits) / 8));

  const [bytes, scales] = [bytesOf(packed, blocks * blockSize), byColumn(givenScales, blocks)];
  const zeros =
    givenZeros?.dtype === 'uint8'
      ? unpack(bytesOf(givenZeros, blocks), bits, blocks)
      : givenZeros && byColumn(givenZeros, blocks);
  if (!groups) {
    const matrix = blockMatrix({ bits, blockSize, depth, bytes, scales, zeros });
    return withBias(packedProduct(x, { ...matrix, roundsInput }), bias);
  }
  const each = (parameter: Value): Value =>
    transpose(rowsAt(transpose(parameter, [1, 0]), narrowed(groups, depth), label), [1, 0]);
  const codes = unpack(bytes, bits, depth);
  const real = fromCodes(codes, each(scales), zeros ? each(zeros) : middle(bits));
  return withBias(dot(x, transpose(convert(real, x.dtype), [1, 0])), bias);
});

/** A list of blocks may go on to the end of the last one. */
function narrowed(groups: Value, depth: number): Value {
  if (groups.shape.length === 1 && !dims.less(sizeOf(groups, 0), depth)) {
    return narrow(groups, 0, 0, depth);
  }
  throw invalid(`g_idx must name a block for each of ${depth} rows, but is ${describe(groups)}`);
}

/** Only the rows that are asked for become real, so a large table stays small. */
export const GatherBlockQuantized = operator([3, 4], ({ inputs, attributes }) => {
  const [data, indices, givenScales, zeros] = inputs;
  const rank = data.shape.length;
  const gathered = axisIn(rank, attributes.int('gather_axis', 0));
  const blocked = axisIn(rank, attributes.int('quantize_axis', 1));
  const isReal = isFloat(data.dtype);
  const isPacked = data.dtype === 'uint8';
  if (!BLOCKED_DTYPES.test(data.dtype)) throw badFile(`it cannot take ${data.dtype}`);
  if (zeros && (isReal || zeros.dtype !== data.dtype)) {
    throw badFile(`data of ${data.dtype} cannot have zero points of ${zeros.dtype}`);
  }
  attributes.ignore('bits');
  const bits = isPacked ? bitsIn(attributes) : 8;
  if (isPacked && (blocked !== rank - 1 || gathered === blocked)) {
    throw unsupported(
      'uint8 data that is not quantized along its last axis and gathered along another',
    );
  }
  const size = dims.exact(sizeOf(data, blocked)) * (8 / bits);
  const isOneBlock = isReal && attributes.int('block_size', 128) === 0;
  const blockSize = isOneBlock ? Math.max(size, 1) : blockSizeIn(attributes, 128);
  const blocks = Math.ceil(size / blockSize);
  const each = data.shape.with(blocked, blocks);
  const shared = each.map((own, axis) =>
    axis !== blocked && dims.equal(givenScales.shape[axis] ?? 0, 1) ? 1 : own,
  );
  checkShape('the scales', givenScales, isReal ? shared : each);
  const scales = broadcast(givenScales, each);
  const stored = Math.ceil((blocks * bits) / 8);
  checkShape('the zero points', zeros, data.shape.with(blocked, stored));

  const { places, isInside } = within(indices, sizeOf(data, gathered));
  const rowsOf = (table: Value): Value => gather(table, places, gathered);
  const codesOf = (rows: Value, count: number): Value =>
    isPacked ? unpack(rows, bits, count) : rows;
  const parameterOf = (table: Value, decode = (rows: Value): Value => rows): Value => {
    if (gathered === blocked) return gather(table, divide(places, blockSize), gathered);
    const axis = blocked < gathered ? blocked : blocked + indices.shape.length - 1;
    return gather(decode(rowsOf(table)), divide(iota('int32', [size], 0), blockSize), axis);
  };
  const implied = isPacked ? middle(bits) : undefined;
  const zero = zeros ? parameterOf(zeros, (rows) => codesOf(rows, blocks)) : implied;
  const real = fromCodes(codesOf(rowsOf(data), size), parameterOf(scales), zero);
  const isKept = broadcast(isInside, real.shape, axesFrom(gathered, indices.shape.length));
  return convert(select(isKept, real, 0), scales.dtype);
});

const BLOCKED_DTYPES = /^(u?int4|uint8|float4e2m1|float8e[45]m)/;

/** Unlike in Gather, an index that is out of range is no error: it gives zeros. */
function within(indices: Value, size: dims.Dim): Record<'places' | 'isInside', Value> {
  checkIndexType(indices);
  const places = fromStart(indices, size);
  const isInside = elementwise(
    'and',
    less(-1, places),
    less(places, fromSize(indices.dtype, size)),
  );
  return { places: select(isInside, places, 0), isInside };
}

function bitsIn(attributes: Attributes): number {
  const bits = attributes.int('bits', 4);
  if ([2, 4, 8].includes(bits)) return bits;
  throw unsupported(`a weight of ${bits} bits`);
}
