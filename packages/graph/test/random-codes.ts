// Random nodes for the kernels on codes, in the form of random-composites.ts. All must be exact.

import { bytesOf } from '@tensorport/core/backend';
import { ALL_CODES, LOOK_UP } from '../src/composites/quantized/codes.js';
import { CODE_LAYER } from '../src/composites/quantized/layer.js';
import { CODE_MAX_POOL } from '../src/composites/quantized/windows.js';
import * as ir from '../src/ir.js';

const exactly = (output) => ({ outputs: [output], absolute: 0, relative: 0 });
const mapping = (draw) => ({ scale: Math.fround(draw.float(0.01, 0.1)), zero: draw.int(0, 255) });

function rangeOf(draw) {
  const bounds = draw.pick([ALL_CODES, { low: draw.int(0, 90), high: draw.int(160, 255) }]);
  return { zero: draw.int(60, 190), ...bounds };
}

function fixed(draw, shape, dtype, make) {
  const { data } = draw.filled(shape, dtype, make);
  return ir.constant({ dtype, shape, bytes: bytesOf(data) });
}

/** Half of the time, a part of something larger. */
function codes({ draw, feed }, shape) {
  const spare = draw.flag() ? shape.map(() => draw.int(0, 1)) : shape.map(() => 0);
  const whole = shape.map((size, axis) => size + spare[axis]);
  return ir.slice(feed(draw.filled(whole, 'uint8', () => draw.int(0, 255))), spare, shape);
}

function lookedUp(draw, x) {
  return LOOK_UP.make({}, [x, fixed(draw, [256], 'uint8', () => draw.int(0, 255))], x);
}

/** Half of the time, with a table as its last operand. */
function perhapsLookedUp(draw, node) {
  if (draw.flag()) return node;
  const table = lookedUp(draw, node).operands[1];
  return ir.make(node.operation, [...node.operands, table], node.dtype, node.shape);
}

function windowsOf({ draw, isLarge }, rank) {
  const isPointwise = draw.int(0, 3) === 0;
  const each = (least, most) => draw.shape(rank, least, isPointwise ? least : most);
  const sizes = each(1, isLarge ? 3 : 5);
  const windows = { sizes, strides: each(1, 2), dilations: each(1, 2) };
  const [before, after] = [each(0, 3), each(0, 3)];
  const space = sizes.map(
    (size, at) =>
      ir.spanOf(size, windows.dilations[at]) + (isLarge ? [0, 900, 21][rank] : draw.int(0, 8)),
  );
  const padded = space.map((length, at) => length + before[at] + after[at]);
  const batch = draw.int(1, 2);
  return {
    windows: { ...windows, before, after },
    leading: [batch, ...space],
    places: [batch, ...ir.slide(padded, sizes, windows)],
  };
}

function layer(context, rank, [groups, channels, filters], givesCodes) {
  const { draw } = context;
  const { windows, leading, places } = windowsOf(context, rank);
  if (rank === 0) leading[0] = places[0] = context.isLarge ? 777 : draw.int(1, 30);
  const columns = groups * filters;
  const [least, most] = draw.pick([
    [-64, 64],
    [-128, 127],
  ]);
  const shape = [...windows.sizes, channels, columns];
  const weights = fixed(draw, shape, 'int8', () => draw.pick([least, most, draw.int(least, most)]));
  const spread = Math.sqrt(shape.slice(0, -1).reduce((a, b) => a * b)) * most * 2;
  const attributes = {
    ...windows,
    groups,
    zero: draw.int(0, 255),
    weightZeros: draw.maybe(draw.list(columns, () => draw.pick([-128, 127, draw.int(-9, 9)]))),
    scales: draw.list(columns, () =>
      Math.fround(draw.pick([draw.float(0.3, 1) / spread, 2 ** -7])),
    ),
    range: givesCodes ? rangeOf(draw) : undefined,
  };
  const operands = [
    codes(context, [...leading, groups * channels]),
    weights,
    fixed(draw, [columns], 'int32', () => draw.int(-999, 999)),
    draw.flag()
      ? ir.scalar('float32', 0)
      : fixed(draw, [columns], 'float32', () => draw.float(-9, 9)),
  ];
  const type = { dtype: givesCodes ? 'uint8' : 'float32', shape: [...places, columns] };
  const node = CODE_LAYER.make(attributes, operands, type);
  return exactly(givesCodes ? perhapsLookedUp(draw, node) : node);
}

function shapeOf({ draw, isLarge }) {
  return isLarge ? [2, 523, 21] : draw.list(draw.int(1, 4), () => draw.pick([1, 2, 5, 9, 37]));
}

export const CODE_COMPOSITES = {
  quantizedConv(context) {
    const { draw, isLarge } = context;
    const rank = draw.pick([0, 1, 2, 2]);
    const groups = rank === 0 ? 1 : draw.pick([1, 1, 2, 6]);
    const isWide = groups === 1 && !(isLarge && rank > 0);
    const channels = draw.pick(isWide ? [1, 3, 8, 70, 132] : [2, 3, 4]);
    const filters = draw.pick(isWide ? [1, 16, 23, 40, 133] : [1, 4, 17]);
    return layer(context, rank, [groups, channels, filters], draw.int(0, 2) > 0);
  },

  quantizedDepthwise(context) {
    const { draw } = context;
    return layer(context, draw.pick([1, 2, 2]), [draw.pick([2, 7, 24, 64, 75]), 1, 1], true);
  },

  quantizedMaxPool(context) {
    const { windows, leading, places } = windowsOf(context, context.draw.int(1, 2));
    const channels = context.draw.pick([1, 5, 64, 75]);
    const type = { dtype: 'uint8', shape: [...places, channels] };
    return exactly(CODE_MAX_POOL.make(windows, [codes(context, [...leading, channels])], type));
  },

  quantizedElements(context) {
    const { draw, feed } = context;
    const shape = shapeOf(context);
    const name = draw.pick([
      'to',
      'from',
      'add',
      'subtract',
      'multiply',
      'fusedAdd',
      'scaledProduct',
    ]);
    if (name === 'from') return exactly(ir.dequantize(codes(context, shape), mapping(draw)));
    if (name === 'to') {
      const odd = [Number.NaN, Infinity, -Infinity, 3e38];
      const real = () =>
        draw.pick([draw.pick(odd), draw.float(-500, 500), draw.int(-99, 99) * 1.5]);
      const x = feed(draw.filled(shape, 'float32', real));
      return exactly(perhapsLookedUp(draw, ir.quantize(x, { scale: 3, zero: draw.int(0, 255) })));
    }
    const repeated = shape.map((size) => draw.pick([size, size, 1]));
    const [a, b] = draw.shuffle([codes(context, shape), codes(context, repeated)]);
    const formula = {
      name,
      left: mapping(draw),
      right: mapping(draw),
      scale: name === 'scaledProduct' ? 2 ** -7 : mapping(draw).scale,
      shift: draw.int(-9, 9) / 2,
      range: rangeOf(draw),
    };
    return exactly(perhapsLookedUp(draw, ir.combineCodes(a, b, formula)));
  },

  quantizedLookUp: (context) => exactly(lookedUp(context.draw, codes(context, shapeOf(context)))),

  quantizedSum(context) {
    const x = codes(context, shapeOf(context));
    const first = context.draw.int(0, x.shape.length - 1);
    return exactly(ir.sumCodes(x, first, context.draw.int(1, x.shape.length - first)));
  },
};
