// For each kernel, by its target: a random node, and how close its results must be. A large one takes
// many tasks.

import { hostTensor } from '@tensorport/core';
import * as ir from '../src/ir.js';
import { CODE_COMPOSITES } from './random-codes.js';
import { randomPagedAttention } from './random-pages.js';

const ODD = [Number.NaN, Infinity, -Infinity, 0, -0, 1e-40];

/** Half of the time, with a few numbers that are not ordinary. */
function spiced(draw, shape, odd = ODD) {
  const tensor = draw.tensor(shape);
  const { data } = tensor;
  for (let left = draw.pick([0, 0, 1, 4]); left > 0 && data.length > 0; left--) {
    data[draw.int(0, data.length - 1)] = draw.pick(odd);
  }
  return tensor;
}

function sizes(draw, rank) {
  return draw.list(rank, () => draw.pick([1, 1, 2, 3, 5, 16, 19, rank < 4 ? 70 : 4]));
}

/** The same values, half of the time as a transpose that a pass moves past the node. */
function perhapsTransposed(draw, feed, tensor) {
  const rank = tensor.shape.length;
  if (rank < 3 || draw.flag()) return feed(tensor);
  const shape = [tensor.shape[0], ...tensor.shape.slice(2), tensor.shape[1]];
  return ir.transpose(feed({ ...tensor, shape }), [0, rank - 1, ...ir.axesFrom(1, rank - 2)]);
}

export const COMPOSITES = {
  ...CODE_COMPOSITES,

  softmax({ draw, feed, isLarge }) {
    const shape = isLarge
      ? draw.pick([[300_001], [4500, 67], [900, 300]])
      : sizes(draw, draw.int(1, 3));
    const axis = isLarge ? Number(shape[0] === 900) : draw.int(0, shape.length - 1);
    const axes = ir.axesFrom(axis, isLarge ? 1 : draw.int(1, shape.length - axis));
    const tensor = spiced(draw, shape, [...ODD, -95, 3e38]);
    const x = axes.length > 1 ? feed(tensor) : perhapsTransposed(draw, feed, tensor);
    const isLogarithm = draw.flag();
    const y = (isLogarithm ? ir.logSoftmax : ir.softmax)(x, axes);
    return { outputs: [y], absolute: isLogarithm ? 1e-5 : 1e-44 };
  },

  groupNormalization({ draw, feed, isLarge }) {
    const groupSize = draw.pick([1, 1, 2, 5]);
    const channels = groupSize * draw.pick(isLarge ? [1, 2] : [1, 3, 8]);
    const shape = [
      draw.int(1, 2),
      channels,
      ...(isLarge ? [130, 131] : sizes(draw, draw.int(1, 2))),
    ];
    const x = perhapsTransposed(draw, feed, spiced(draw, shape));
    const affine = [0, 1].map(() => feed(draw.tensor([channels])));
    return { outputs: [ir.groupNormalization(x, affine, groupSize, 1e-3)], absolute: 2e-5 };
  },

  dynamicQuantization({ draw, feed, isLarge }) {
    const shape = isLarge ? [3, 211, 301] : sizes(draw, draw.int(0, 3));
    const tensor = spiced(draw, shape, [...ODD, 3e38, -3e38]);
    const change = draw.pick([(x) => x, Math.abs, (x) => -Math.abs(x), (x) => x * 1e-39, () => 0]);
    tensor.data.set(tensor.data.map(change));
    const outputs = ir.dynamicQuantization(perhapsTransposed(draw, feed, tensor));
    return { outputs, absolute: 0, relative: 0 };
  },

  codeTotals({ draw, feed, isLarge }) {
    const shape = isLarge
      ? draw.pick([
          [2, 2 ** 20 + 9],
          [5000, 91],
        ])
      : [...sizes(draw, draw.int(0, 2)), draw.pick([2, 3, 7, 8, 27, 64, 219])];
    const codes = ir.convert(feed(draw.filled(shape, 'uint8', () => draw.int(0, 255))), 'int32');
    const zero = feed(hostTensor('int32', [], [draw.int(0, 255)]));
    const totals = ir.reduce(ir.subtract(codes, zero), 'add', [shape.length - 1]);
    return { outputs: [totals], absolute: 0, relative: 0 };
  },

  rotation({ draw, feed, isLarge }) {
    const half = draw.pick([1, 8, 19, 32]);
    const shape = isLarge
      ? draw.pick([
          [1, 2 ** 19 + 6],
          [3, 5, 301, 2 * half],
        ])
      : [...draw.shape(draw.int(0, 3), 1, 4), 2 * half];
    const [axis, length] = [shape.length - 1, shape.at(-1) / 2];
    const x = perhapsTransposed(draw, feed, spiced(draw, shape));
    const table = () => feed(draw.tensor(shape.map((size) => draw.pick([1, size, size]))));
    const [first, second] = ir.partsAlong(x, axis, [length, length]);
    const turned = ir.concat([ir.elementwise('negate', second), first], axis);
    const y = ir.add(ir.multiply(x, table()), ir.multiply(table(), turned));
    return { outputs: [y], absolute: 0, relative: 0 };
  },

  gatheredDot({ draw, feed, isLarge }) {
    const [repeats, heads] = draw.shape(2, 1, 3);
    const [rows, depth, width] = isLarge ? [170, 9, 171] : sizes(draw, 3);
    const columns = draw.pick([1, 7, 90]);
    const least = draw.int(0, columns - 1);
    const greatest = draw.pick([least, draw.int(least, columns - 1)]);
    const positions = draw.filled([rows, width], 'int64', () => draw.int(least, greatest));
    const isSwapped = draw.flag();
    const matrix = isSwapped ? [columns, depth] : [depth, columns];
    const tiles = ir.broadcast(feed(spiced(draw, [heads, ...matrix])), [repeats, heads, ...matrix]);
    const list = ir.reshape(tiles, [repeats * heads, ...matrix]);
    const a = feed(spiced(draw, [repeats * heads, rows, depth]));
    const b = isSwapped ? ir.transpose(list, [0, 2, 1]) : list;
    return { outputs: [ir.gatheredDot(a, b, feed(positions))] };
  },

  resize({ draw, feed, isLarge }) {
    const shape = isLarge ? draw.shuffle([3, 40, 900]) : sizes(draw, draw.int(1, 4));
    const axis = draw.int(0, shape.length - 1);
    const [from, to] = [shape[axis], draw.int(1, 2 * shape[axis] + 3)];
    const mode = draw.pick(['nearest', 'linear', 'cubic']);
    const dtype = mode === 'nearest' ? draw.pick(['uint8', 'float32', 'int64']) : 'float32';
    const tensor = dtype === 'float32' ? spiced(draw, shape) : draw.tensor(shape, dtype);
    const y = ir.resizeAxis(perhapsTransposed(draw, feed, tensor), to, {
      axis,
      mode,
      line: draw.pick([
        [from, 0, to],
        [2 * from, from - to, 2 * to],
      ]),
      rounding: draw.pick(['round_prefer_floor', 'round_prefer_ceil', 'floor', 'ceil']),
      cubicSlope: draw.pick([-0.75, -0.5]),
      shrink: to < from && draw.flag() ? [to, from] : [],
      excludesOutside: !!draw.flag(),
    });
    return { outputs: [y] };
  },

  topK({ draw, feed, isLarge }) {
    const shape = isLarge ? draw.shuffle([draw.int(1, 2), 100_003]) : sizes(draw, draw.int(1, 3));
    const axis = isLarge ? shape.indexOf(100_003) : draw.int(0, shape.length - 1);
    const tensor = spiced(draw, shape);
    if (draw.flag()) tensor.data.set(tensor.data.map((x) => Math.round(x * 8)));
    const k = draw.pick([
      1,
      Math.min(draw.pick([3, 40]), shape[axis]),
      draw.int(0, shape[axis]),
      shape[axis],
    ]);
    const outputs = ir.topK(feed(tensor), k, { axis, largest: !!draw.flag() });
    return { outputs, absolute: 0, relative: 0 };
  },

  nonZero({ draw, feed, isLarge }) {
    const shape = isLarge ? [3, 101, 203] : sizes(draw, draw.int(0, 4));
    const share = draw.pick([0.001, 0.1, 0.5, 1]);
    const marks = draw.filled(shape, 'int32', () => Number(draw.float(0, 1) < share));
    return { outputs: [ir.nonZero(feed(marks), marks.data.filter(Boolean).length)] };
  },

  nonMaxSuppression({ draw, feed, isLarge }) {
    const [batch, classes] = isLarge ? [1, 1] : draw.shape(2, 1, 3);
    const count = isLarge ? 2500 : draw.pick([1, 5, 40, 100]);
    const boxes = spiced(draw, [batch, count, 4]);
    const scores = spiced(draw, [batch, classes, count]);
    if (draw.flag()) scores.data.set(scores.data.map((x) => Math.round(x * 4)));
    const most = draw.pick([-1, 1, 3, 1e6, 1e6]);
    const number = (x) => feed(hostTensor('float32', [], [x]));
    const candidates = {
      boxes: feed(boxes),
      scores: feed(scores),
      limit: draw.flag() ? ir.scalar('int64', most) : feed(hostTensor('int64', [], [most])),
      overlap: number(draw.pick(isLarge ? [0.5, 1] : [0, 0.2, 0.5, 1])),
      floor: draw.flag() ? number(draw.float(-2, 1)) : undefined,
    };
    return { outputs: ir.nonMaxSuppression(candidates, !!draw.flag()) };
  },

  roiAlign({ draw, feed, isLarge }) {
    const shape = [...draw.shape(3, 1, 9), isLarge ? 70 : draw.pick([1, 3, 16])];
    const regions = isLarge ? 30 : draw.int(1, 4);
    const images = draw.filled([regions], 'int64', () => draw.int(0, shape[0] - 1));
    const bins = draw.shape(2, 1, 4).map((count) => {
      const table = (dtype, make) => feed(draw.filled([regions, count], dtype, make));
      return {
        first: table('float32', () => draw.float(-2, 8)),
        step: table('float32', () => draw.float(0, 1.5)),
        counts: table('int64', () => draw.int(-1, 3)),
      };
    });
    const how = { room: 3, isMean: !!draw.flag() };
    return { outputs: [ir.roiAlign(feed(spiced(draw, shape)), feed(images), bins, how)] };
  },

  fourier({ draw, feed, isLarge }) {
    const short = [67, 70, 74, 81, 96, 128, 143, 400, 961];
    const length = draw.pick(isLarge ? [400, 1031, 70_000] : short);
    const batch = isLarge ? [Math.ceil(70_000 / length)] : draw.shape(draw.int(0, 2), 1, 5);
    const x = feed(spiced(draw, [...batch, length, draw.int(1, 2)], [Number.NaN]));
    const bins = draw.pick([length, Math.floor(length / 2) + 1]);
    return { outputs: [ir.fourier(x, bins, !!draw.flag())], absolute: 1e-5 * Math.sqrt(length) };
  },

  cacheUpdate({ draw, feed, isLarge }) {
    const [batch, heads, added] = draw.shape(3, 1, 3);
    const [depth, stored] = isLarge ? [64, 700] : [draw.int(1, 5), draw.int(0, 6)];
    const capacity = Math.max(stored + draw.int(0, added), added);
    const dtype = draw.pick(['float32', 'float16']);
    const part = (length) => feed(draw.tensor([batch, heads, length, depth], dtype));
    const places = draw.list(batch, () => draw.int(0, capacity - added));
    const starts = feed(hostTensor('int32', [batch, 1, 1, 1], places));
    const outputs = [ir.cacheUpdate(part(stored), part(added), starts, capacity)];
    return { outputs, absolute: 0, relative: 0 };
  },

  expertProduct({ draw, feed, isLarge }) {
    const [tokens, count, columns] = isLarge
      ? [150, 3, 70]
      : [draw.pick([1, 1, 9]), ...draw.shape(2, 1, 9)];
    const depth = isLarge ? 1100 : draw.pick([1, 7, 32, 100, 300]);
    const k = draw.int(1, Math.min(count, 3));
    const chosen = draw.list(tokens, () => draw.shuffle(ir.axesFrom(0, count)).slice(0, k));
    const [bits, blockSize] = [draw.pick([2, 4, 8, 32]), draw.pick([5, 16, 64, depth])];
    const rows = (length, dtype, make) => feed(draw.filled([count, columns, length], dtype, make));
    const small = (length) => rows(length, 'float32', () => draw.float(-1, 1) / depth / 2 ** bits);
    const blocks = Math.ceil(depth / blockSize);
    const coded = () => ({
      ...{ bits, blockSize, scales: small(blocks) },
      codes: rows(Math.ceil((depth * bits) / 8), 'uint8', () => draw.int(0, 255)),
      zeros: draw.flag() ? rows(blocks, 'uint8', () => draw.int(0, 2 ** bits - 1)) : undefined,
    });
    const x = feed(draw.tensor([tokens, draw.pick([1, k]), depth]));
    const choices = feed(hostTensor('int64', [tokens, k], chosen.flat()));
    const experts =
      bits === 32 ? { weights: rows(depth, 'float32', () => draw.float(-1, 1) / depth) } : coded();
    return { outputs: [ir.expertProduct(x, choices, experts)] };
  },

  linearAttention({ draw, feed, isLarge }) {
    const [batch, heads, sharing] = draw.shape(3, 1, 3);
    const [length, depth, width] = isLarge ? [400, 64, 70] : sizes(draw, 3);
    const tokens = (least, most, ...sizes) =>
      feed(draw.filled([batch, length, heads, ...sizes], 'float32', () => draw.float(least, most)));
    const unit = 1 / Math.sqrt(depth);
    const initial = feed(draw.tensor([batch, heads, depth, width]));
    const outputs = ir.linearAttention(tokens(-unit, unit, sharing, depth), initial, {
      key: tokens(-unit, unit, depth),
      value: tokens(-1, 1, width),
      kept: tokens(0.5, 1, depth),
      rate: draw.flag() ? tokens(0, 1, 1) : undefined,
    });
    return { outputs };
  },

  pagedAttention: randomPagedAttention,

  recurrence({ draw, feed, isLarge }) {
    const [cell, gates, parts, isQuantized] = draw.pick([
      ['lstm', 4, 2, false],
      ['lstm', 4, 2, true],
      ['gru', 3, 1, false],
    ]);
    const [steps, batch, hidden] = isLarge
      ? draw.pick([
          [4, 70, 90],
          [3, 1, 771],
          [900, 1, 130],
        ])
      : [draw.int(1, 4), draw.pick([1, 1, 2, 7]), draw.pick([1, 5, 16, 35])];
    const weight = (shape, dtype, make) => {
      const { data } = draw.filled(shape, dtype, make);
      return ir.constant({ dtype, shape, bytes: new Uint8Array(data.buffer) });
    };
    const floats = (...shape) =>
      weight(shape, 'float32', () => draw.float(-1, 1) / Math.sqrt(hidden));
    const codes = (shape, dtype) => weight(shape, dtype, () => draw.int(-128, 127));
    const [hasZeros, isMasked] = [draw.flag(), draw.flag()];
    const layer = () => {
      if (!isQuantized) return [floats(hidden, gates * hidden), floats(hidden)].slice(0, 3 - parts);
      const scales = weight([4 * hidden], 'float32', () => draw.float(0.001, 0.004) / hidden);
      const zeros = hasZeros ? [codes([4 * hidden], 'int32')] : [];
      return [codes([hidden, 4 * hidden], 'int8'), scales, ...zeros];
    };
    // A last bit of a state can change its code, so only a first step compares closely.
    const length = isQuantized && !isLarge && draw.flag() ? 1 : steps;
    const sweeps = draw.list(draw.int(1, 2), () => {
      const shape = [length, batch, gates * hidden + Number(isMasked)];
      const given = feed(isLarge && batch === 1 ? draw.tensor(shape) : spiced(draw, shape));
      const rows = draw.flag() ? given : ir.slice(given, [length - 1, 0, 0], shape, [-1, 1, 1]);
      return [rows, feed(draw.tensor([batch, parts * hidden])), ...layer()];
    });
    const tolerance = isQuantized && length > 1 ? { absolute: 1e-3 } : {};
    return { outputs: ir.recurrence(cell, sweeps, isMasked), ...tolerance };
  },

  treeEnsemble({ draw, feed, isLarge }) {
    const [rows, trees, nodes] = isLarge
      ? [600, 40, 400]
      : [draw.int(1, 18), draw.int(1, 1500), 30];
    const [targetCount, dtype] = [draw.int(1, 4), draw.pick(['float32', 'float64'])];
    const width = draw.int(1, targetCount);
    const integers = (shape, make) => feed(draw.filled(shape, 'int32', make));
    // Each child comes after its parent, so that no path is longer than the table.
    const links = draw.list(nodes, (at) =>
      at < nodes - 8 && draw.int(0, 9) > 0
        ? [draw.flag(), draw.int(0, 4), draw.int(at + 1, Math.min(at + nodes / 5, nodes - 2))]
        : [0, draw.int(0, 9), at],
    );
    const numbers = [...ODD.slice(1), -1, 0.5, 1];
    const forest = {
      columns: integers([5, 2], (at) => draw.int(0, at % 2 ? 1 : 2)),
      roots: integers([trees], () => draw.int(0, nodes - 1)),
      thresholds: feed(
        draw.filled([nodes], dtype, (at) =>
          links[at][2] === at ? Number.NaN : draw.pick(numbers),
        ),
      ),
      links: integers([nodes, 3], (at) => links[Math.floor(at / 3)][at % 3]),
      leaves: feed(draw.filled([10, width], dtype, () => draw.int(-8, 8) / 8)),
      targets: integers([10], () => draw.int(0, targetCount - width)),
    };
    const x = feed(draw.filled([rows, 3], dtype, () => draw.pick([...ODD, -1, 0.5, 1])));
    const reducer = draw.pick(['add', 'minimum', 'maximum']);
    return { outputs: [ir.treeEnsemble(x, forest, { reducer, depth: 30, targetCount })] };
  },

  paddedConcat({ draw, feed, isLarge }) {
    const shape = isLarge ? [90, 80, 20] : draw.shape(draw.int(2, 4), 2, 5);
    const [axis, dtype] = [draw.int(0, shape.length - 1), draw.pick(['float32', 'uint8'])];
    const amounts = (least) => shape.map((_, own) => (own === axis ? 0 : draw.int(least, 1)));
    const parts = draw.list(draw.int(2, 3), () => {
      const [before, after] = [amounts(0), amounts(0)];
      const own = shape
        .map((size, at) => size - before[at] - after[at])
        .with(axis, draw.int(1, 20));
      return ir.pad(
        feed(draw.tensor(own, dtype)),
        ir.scalar(dtype, draw.pick([7, 7, 1])),
        before,
        after,
      );
    });
    return {
      outputs: [ir.pad(ir.concat(parts, axis), ir.scalar(dtype, 7), amounts(1), amounts(0))],
    };
  },

  attention({ draw, feed }) {
    const [batch, groups, share, queries, keys, depth] = draw.shape(6, 1, 3);
    const heads = (count, length) => feed(draw.tensor([batch, count, length, depth]));
    const scores = [batch, 1, queries, keys];
    const inputs = [heads(groups * share, queries), heads(groups, keys), heads(groups, keys)];
    const masks = [feed(draw.tensor(scores)), feed(draw.tensor(scores, 'bool'))];
    if (draw.flag()) masks.push(feed(draw.tensor([batch, groups * share, 1, keys])));
    const weighing = {
      scale: 0.5,
      hiddenScore: draw.pick([-Infinity, -9]),
      zeroes: draw.int(0, 2),
    };
    return { outputs: [ir.attention([...inputs, ...masks], weighing)] };
  },
};
