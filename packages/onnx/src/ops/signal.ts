import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  broadcast,
  convert,
  divide,
  elementwise,
  equal,
  exp,
  fitted,
  fourier,
  fromSize,
  gather,
  iota,
  isOwnMirror,
  less,
  maximum,
  multiply,
  narrow,
  reshape,
  select,
  sizeOf,
  subtract,
  transpose,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import { axisIn, numberIn, sizeIn } from './arguments.js';
import { checkFloats, checkRank, checkShape } from './expectations.js';
import { type Operator, operator } from './operator.js';
import { phase } from './phase.js';

const anyTransform = operator([1, 3], ({ inputs: [input, size, along], attributes, opset }) => {
  checkFloats(input);
  const rank = input.shape.length;
  const stated = opset < 20 ? attributes.int('axis', 1) : along ? numberIn(along) : -2;
  const axis = axisIn(rank, stated);
  if (axis === rank - 1) throw invalid('the last axis holds complex parts, and is not a signal');
  const [isInverse, isOneSided] = [attributes.flag('inverse'), attributes.flag('onesided')];
  const given = sizeOf(input, axis);
  const natural = isInverse && isOneSided ? dims.multiply(dims.subtract(given, 1), 2) : given;
  const length = positive('the length', size ? sizeIn(size) : natural);

  const order = axesFrom(0, rank).toSpliced(axis, 1).toSpliced(-1, 0, axis);
  const back = order.map((_, at) => order.indexOf(at));
  return widened(input, (x) => {
    const signal = fitted(transpose(x, order), length, rank - 2);
    const result = (isInverse ? inverse : forward)(signal, length, isOneSided);
    return transpose(result, back);
  });
});

export const DFT: Operator = { ...anyTransform, parts: { phase } };

export const STFT = operator([2, 4], ({ inputs: [input, hop, window, size], attributes }) => {
  checkFloats(input, window);
  // Exporters leave out the last axis of a real signal.
  const signal = input.shape.length === 2 ? reshape(input, [...input.shape, 1]) : input;
  checkRank('the signal', signal, 3);
  const total = sizeOf(signal, 1);
  const step = positive('frame_step', sizeIn(hop));
  const stated = size ? sizeIn(size) : (window?.shape[0] ?? total);
  const length = positive('frame_length', stated);
  checkShape('the window', window, [length]);
  if (dims.less(total, length)) {
    throw invalid(
      `a frame of ${dims.present(length)} samples does not fit in ${dims.present(total)}`,
    );
  }

  const shape = [dims.add(dims.floorDivide(dims.subtract(total, length), step), 1), length];
  const samples = add(
    multiply(iota('int64', shape, 0), fromSize('int64', step)),
    iota('int64', shape, 1),
  );
  return widened(signal, (x) => {
    const plain = gather(x, samples, 1);
    const frames = window
      ? multiply(plain, broadcast(convert(window, x.dtype), plain.shape, [2]))
      : plain;
    return forward(frames, length, attributes.flag('onesided', true));
  });
});

export const HannWindow = cosineWindow(0.5, -0.5);
export const HammingWindow = cosineWindow(25 / 46, -21 / 46);
export const BlackmanWindow = cosineWindow(0.42, -0.5, 0.08);

export const MelWeightMatrix = operator(5, ({ inputs, attributes }) => {
  const bands = positive('num_mel_bins', sizeIn(inputs[0]));
  const length = positive('dft_length', sizeIn(inputs[1]));
  const rate = positive('sample_rate', sizeIn(inputs[2]));
  const [low, high] = [numberIn(inputs[3]), numberIn(inputs[4])];
  const bins = dims.add(dims.floorDivide(length, 2), 1);
  const binsPerHertz = (dims.exact(length) + 1) / dims.exact(rate);
  if (!(low >= 0 && low <= high && high * binsPerHertz < dims.exact(bins) + 1)) {
    throw invalid(`the edges ${low} and ${high} must ascend from 0 to half of the sample rate`);
  }

  const edges = melEdges(low, high, dims.add(bands, 2), binsPerHertz);
  const edge = (first: number): Value => narrow(edges, 0, first, bands);
  const [left, peak, right] = [edge(0), edge(1), edge(2)];
  const bin = iota('float32', [bins, bands], 0);
  const rising = divide(subtract(bin, left), maximum(subtract(peak, left), 1));
  const falling = divide(subtract(right, bin), maximum(subtract(right, peak), 1));
  const weights = select(equal(bin, peak), 1, maximum(select(less(bin, peak), rising, falling), 0));
  return convert(weights, attributes.dtype('output_datatype', 'float32'));
});

/** The bins of `count` points that are evenly spaced in mels. The last is a step short of `high`. */
function melEdges(low: number, high: number, count: dims.Dim, binsPerHertz: number): Value {
  const step = Math.log((700 + high) / (700 + low)) / dims.exact(count);
  const growth = exp(multiply(iota('float64', [count], 0), step));
  const hertz = subtract(multiply(growth, 700 + low), 700);
  return convert(elementwise('floor', multiply(hertz, binsPerHertz)), 'float32');
}

/** The window whose k-th coefficient weighs a cosine with k periods. */
function cosineWindow(constant: number, ...coefficients: readonly number[]): Operator {
  return operator(1, ({ inputs: [size], attributes }) => {
    const length = sizeIn(size);
    if (dims.less(length, 0)) throw invalid(`the size ${dims.present(length)} is negative`);
    const dtype = attributes.dtype('output_datatype', 'float32');
    const wide = dtype === 'float64' ? dtype : 'float32';
    const period = attributes.flag('periodic', true) ? length : dims.subtract(length, 1);
    const turns = divide(iota(wide, [length], 0), fromSize(wide, period));
    const waves = coefficients.map((coefficient, at) =>
      multiply(elementwise('cosine', multiply(turns, 2 * Math.PI * (at + 1))), coefficient),
    );
    return convert(add(waves.reduce(add), constant), dtype);
  });
}

/** `x` is `[...batch, length, parts]`, as it is for `inverse`. */
function forward(x: Value, length: dims.Dim, isOneSided: boolean): Value {
  if (partCountOf(x) === 2 && isOneSided)
    throw badFile('a complex signal has no one-sided spectrum');
  return fourier(x, isOneSided ? dims.add(dims.floorDivide(length, 2), 1) : length, false);
}

function inverse(x: Value, length: dims.Dim, isOneSided: boolean): Value {
  const shape = [length, partCountOf(x)];
  const scaled = (sums: Value): Value => divide(sums, fromSize(x.dtype, length));
  if (!isOneSided) return scaled(fourier(x, length, true));
  // A bin also stands for its mirror image, unless it is its own. Then it is real.
  const isOwn = reshape(isOwnMirror(length), [length, 1]);
  const isImage = less(fromSize('int64', length), multiply(iota('int64', shape, 0), 2));
  const real = select(equal(iota('int64', shape, 1), 0), x, 0);
  const whole = select(isImage, 0, select(isOwn, real, multiply(x, 2)));
  return scaled(narrow(fourier(whole, length, true), x.shape.length - 1, 0, 1));
}

function partCountOf(x: Value): number {
  const count = dims.exact(sizeOf(x, -1));
  if (count === 1 || count === 2) return count;
  throw invalid(`the last axis must have 1 real or 2 complex parts, but has ${count}`);
}

function positive(name: string, size: dims.Dim): dims.Dim {
  if (dims.less(0, size)) return size;
  throw invalid(`${name} must be 1 or more, but is ${dims.present(size)}`);
}
