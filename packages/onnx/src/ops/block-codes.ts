// Matrices of codes of 2, 4 or 8 bits, with a scale and perhaps a zero point for each block of a row.

import { DTYPES } from '@tensorport/core/backend';
import {
  add,
  broadcast,
  convert,
  elementwise,
  narrow,
  type PackedMatrix,
  packedDense,
  reshape,
  scalar,
  sizeOf,
  slice,
  transpose,
  unpack,
  unpacked,
  type Value,
  withZeros,
} from '@tensorport/graph/ir';
import { axisIn } from './arguments.js';
import { fromCodes } from './scales.js';

const LEAST_BLOCK_SIZE = 16;

/** Each value has a row for each of the matrix's. */
interface Blocks {
  readonly bits: number;
  readonly blockSize: number;
  readonly depth: number;
  /** Whole blocks, with a byte's first code in its lowest bits. */
  readonly bytes: Value;
  readonly scales: Value;
  /** Uint8 or floats, one for each block. Default: the middle code. */
  readonly zeros: Value | undefined;
}

export function blockMatrix({
  bits,
  blockSize,
  depth,
  bytes,
  scales,
  zeros,
}: Blocks): PackedMatrix {
  const decode = (parts: readonly Value[]): Value => {
    const [ownBytes, ownScales, ownZeros] = parts as [Value, Value, Value?];
    const length = (sizeOf(ownScales, 1) as number) * blockSize;
    const perBlock = (x: Value): Value => reshape(x, [...x.shape, 1]);
    const codes = reshape(unpack(ownBytes, bits, length), [...ownScales.shape, blockSize]);
    const zero = ownZeros ? perBlock(ownZeros) : scalar('uint8', 2 ** (bits - 1));
    const real = fromCodes(codes, perBlock(ownScales), zero);
    return narrow(reshape(real, ownScales.shape.with(1, length)), 1, 0, depth);
  };
  const shifts = zeros ? [zeros.dtype === 'uint8' ? zeros : convert(zeros, 'float32')] : [];
  return {
    coding: { name: 'nBits', attributes: { bits, blockSize }, decode },
    depth,
    parts: [bytes, convert(scales, 'float32'), ...shifts],
    roundsInput: false,
  };
}

/** The product in the dtype of `x`. */
export function packedProduct(x: Value, matrix: PackedMatrix): Value {
  return convert(packedDense(convert(x, 'float32'), matrix), x.dtype);
}

/**
 * The float32 of a matrix of weights that is quantized in blocks along `along`, in a form that a layer leaves
 * packed. It gives nothing for any other tensor. The caller has checked the shapes.
 */
export function fromBlocks(
  [codes, scales, zeros]: readonly [Value, Value, Value | undefined],
  along: number,
  blockSize: number,
): Value | undefined {
  const isMatrix = (x: Value | undefined): boolean =>
    !x || (x.isFixed && x.shape.length === 2 && !x.shape.includes(0));
  if (!/^u?int[48]$/.test(codes.dtype) || ![codes, scales, zeros].every(isMatrix)) return undefined;
  const axis = axisIn(2, along);
  const depth = sizeOf(codes, axis) as number;
  const isUsual = blockSize >= LEAST_BLOCK_SIZE && Number.isInteger(Math.log2(blockSize));
  if (!isUsual || blockSize > 2 * depth) return undefined;

  const { bits, kind } = DTYPES[codes.dtype];
  const byRow = (x: Value): Value => (axis === 0 ? transpose(x, [1, 0]) : x);
  const unsigned = (x: Value): Value =>
    byRow(convert(kind === 'signed' ? add(convert(x, 'int16'), 2 ** (bits - 1)) : x, 'uint8'));
  const whole = withZeros(unsigned(codes), 1, 0, (blockSize - (depth % blockSize)) % blockSize);
  const each = byRow(scales);
  const implied = kind === 'signed' ? undefined : broadcast(scalar('uint8', 0), each.shape);
  const matrix = blockMatrix({
    bits,
    blockSize,
    depth,
    bytes: bits === 4 ? inPairs(whole) : whole,
    scales: each,
    zeros: zeros ? unsigned(zeros) : implied,
  });
  return byRow(unpacked(matrix));
}

/** Two codes of a row to each byte. */
function inPairs(codes: Value): Value {
  const shape = codes.shape.with(1, (sizeOf(codes, 1) as number) / 2);
  const from = (start: number): Value => slice(codes, [0, start], shape, [1, 2]);
  return elementwise('or', from(0), elementwise('shiftLeft', from(1), 4));
}
