// Products with weights of four bits in other formats than that of MatMulNBits.

import { badFile, invalid, unsupported } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  axesFrom,
  bitcast,
  broadcast,
  type Coding,
  concat,
  convert,
  divide,
  elementwise,
  gather,
  iota,
  listed,
  multiply,
  narrow,
  reshape,
  sizeOf,
  transpose,
  unpack,
  type Value,
  withZeros,
} from '@tensorport/graph/ir';
import { intsIn } from '../../arguments.js';
import { packedProduct } from '../../block-codes.js';
import { countIn } from '../../convolve.js';
import { checkFloats, checkShape } from '../../expectations.js';
import { operator } from '../../operator.js';
import { matMul } from '../../products.js';
import { fromCodes } from '../../scales.js';
import { blockSizeIn, middle } from '../bit-fields.js';

const LEVEL_COUNT = 16;

const FP4_SIZES = [0, 1 / 192, 2 / 3, 1, 1 / 3, 1 / 2, 1 / 6, 1 / 4];

/** What each code stands for in the formats FP4 and NF4 of bitsandbytes, as a share of its block's greatest size. */
const LEVELS = [
  [...FP4_SIZES, ...FP4_SIZES.map((size) => -size)],
  [
    -1, -0.6961928, -0.52507305, -0.3949175, -0.28444138, -0.18477343, -0.091050036, 0, 0.0795803,
    0.1609302, 0.2461123, 0.33791524, 0.44070983, 0.562617, 0.72295684, 1,
  ],
];

/** Its blocks run on from one column into the next. */
export const MatMulBnb4 = operator(3, ({ inputs: [x, packed, sizes], attributes }) => {
  checkFloats(x, sizes);
  attributes.ignore('training_mode');
  const [depth, columns] = [countIn(attributes, 'K'), countIn(attributes, 'N')];
  const [format, blockSize] = [attributes.int('quant_type'), blockSizeIn(attributes)];
  const levels = LEVELS[format];
  if (!levels) throw unsupported(`the quant_type ${format}`);
  const count = depth * columns;
  const [blocks, length] = [Math.ceil(count / blockSize), Math.ceil(count / 2)];
  if (packed.dtype !== 'uint8') throw badFile(`packed weights must be uint8, not ${packed.dtype}`);
  const [bytes, scales] = [reshape(packed, [length]), convert(reshape(sizes, [blocks]), 'float32')];
  const table = listed('float32', [LEVEL_COUNT], levels);
  const isTransposed = attributes.flag('transB', true);
  // The longest runs of codes that lie within both a block and a column.
  const run = Math.min(blockSize, depth & -depth);
  if (isTransposed && run >= LEVEL_COUNT && x.shape.length > 0) {
    checkShape('the input', x, x.shape.with(-1, depth));
    const each = gather(scales, divide(iota('int32', [count / run], 0), blockSize / run), 0);
    const parts = [
      reshape(bytes, [columns, depth / 2]),
      reshape(run === blockSize ? scales : each, [columns, depth / run]),
      broadcast(table, [columns, LEVEL_COUNT]),
    ] as const;
    return packedProduct(x, { coding: tableCoding(run), depth, parts, roundsInput: false });
  }
  const whole = withZeros(bytes, 0, 0, (blocks * blockSize) / 2 - length);
  const shares = gather(table, codesIn(reshape(whole, [blocks, blockSize / 2])), 0);
  const real = multiply(shares, reshape(scales, [blocks, 1]));
  const flat = narrow(reshape(convert(real, x.dtype), [blocks * blockSize]), 0, 0, count);
  const weights = reshape(flat, [columns, depth]);
  return matMul(x, isTransposed ? transpose(weights, [1, 0]) : weights);
});

/** Its parts are codes, a scale for each block, and the same table for each row. */
function tableCoding(blockSize: number): Coding {
  return {
    name: 'table4',
    attributes: { blockSize },
    decode(parts, depth) {
      const [bytes, scales, tables] = parts as [Value, Value, Value];
      const table = reshape(narrow(tables, 0, 0, 1), [LEVEL_COUNT]);
      const shares = reshape(gather(table, codesIn(bytes), 0), [...scales.shape, blockSize]);
      const real = multiply(shares, reshape(scales, [...scales.shape, 1]));
      return reshape(real, [sizeOf(bytes, 0), depth]);
    },
  };
}

/** Here a byte's highest bits come first. */
function codesIn(bytes: Value): Value {
  return convert(unpack(swapNibbles(bytes), 4, 2 * dims.exact(sizeOf(bytes, -1))), 'int32');
}

function swapNibbles(bytes: Value): Value {
  return elementwise('or', elementwise('shiftLeft', bytes, 4), elementwise('shiftRight', bytes, 4));
}

/** By `blk_quant_type`: the codes in a block, and the bytes before them, which are a scale and perhaps a zero point. */
const BLOCK_FORMATS = [
  { size: 32, header: 4 },
  { size: 32, header: 5 },
  { size: 64, header: 4 },
];

export const MatMulFpQ4 = operator(3, ({ inputs: [x, packed, shape], attributes }) => {
  const type = attributes.int('blk_quant_type', 1);
  if (!BLOCK_FORMATS[type]) throw unsupported(`the blk_quant_type ${type}`);
  const { size, header } = BLOCK_FORMATS[type];
  if (packed.dtype !== 'uint8') throw badFile(`packed weights must be uint8, not ${packed.dtype}`);
  const sizes = intsIn(shape);
  if (sizes.length !== 2 || sizes.some((length) => length < 1)) {
    throw invalid(`B_shape must be that of a matrix, but is ${dims.format(sizes)}`);
  }
  const [depth, columns] = sizes as [number, number];
  const perColumn = Math.ceil(depth / size);
  const [count, width] = [columns * perColumn, header + size / 2];
  checkShape('B', packed, [count * width]);

  const blocks = reshape(packed, [count, width]);
  // Each run of 16 bytes has 16 codes in its low halves, and the next 16 in its high ones.
  const runs = reshape(narrow(blocks, 1, header, size / 2), [count, size / 32, 16]);
  const halves = concat([elementwise('and', runs, 15), elementwise('shiftRight', runs, 4)], 2);
  const zero = header > 4 ? narrow(blocks, 1, 4, 1) : middle(4);
  const real = fromCodes(reshape(halves, [count, size]), leadingFloat(blocks), zero);
  const weights = narrow(reshape(real, [columns, perColumn * size]), 1, 0, depth);
  return matMul(x, transpose(weights, [1, 0]));
});

/** The float32 in the first four bytes of each row. */
function leadingFloat(rows: Value): Value {
  const parts = axesFrom(0, 4).map((at) =>
    elementwise('shiftLeft', convert(narrow(rows, 1, at, 1), 'uint32'), 8 * at),
  );
  return bitcast(
    parts.reduce((bits, part) => elementwise('or', bits, part)),
    'float32',
  );
}
