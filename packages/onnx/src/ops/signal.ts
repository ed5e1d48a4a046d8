import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  concat,
  convert,
  divide,
  elementwise,
  equal,
  exp,
  fromSize,
  gather,
  iota,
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
import { type Complex, eachPart, fitted, fourier, isOwnMirror } from './fourier.js';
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
  const length = dims.exact(positive('the length', size ? sizeIn(size) : natural));

  const order = axesFrom(0, rank).toSpliced(axis, 1).toSpliced(-1, 0, axis);
  const back = order.map((_, at) => order.indexOf(at));
  return widened(input, (x) => {
    const signal = eachPart(partsOf(transpose(x, order)), (part) => fitted(part, length));
    const result = (isInverse ? inverse : forward)(signal, length, isOneSided);
    return transpose(joined(result), back);
  });
});

export const DFT: Operator = { ...anyTransform, parts: { phase } };

export const STFT = operator([2, 4], ({ inputs: [input, hop, window, size], attributes }) => {
  checkFloats(input, window);
  // Exporters leave out the last axis of a real signal.
  const signal = input.shape.length === 2 ? reshape(input, [...input.shape, 1]) : input;
  checkRank('the signal', signal, 3);
  const total = sizeOf(signal, 1);
  const step = dims.exact(positive('frame_step', sizeIn(hop)));
  const stated = size ? sizeIn(size) : (window?.shape[0] ?? total);
  const length = dims.exact(positive('frame_length', stated));
  checkShape('the window', window, [length]);
  if (dims.less(total, length)) {
    throw invalid(`a frame of ${length} samples does not fit in ${dims.present(total)}`);
  }

  const shape = [dims.add(dims.floorDivide(dims.subtract(total, length), step), 1), length];
  const samples = add(multiply(iota('int64', shape, 0), step), iota('int64', shape, 1));
  return widened(signal, (x) => {
    const frames = eachPart(partsOf(x), (part) => {
      const plain = gather(part, samples, 1);
      return window ? multiply(plain, convert(window, x.dtype)) : plain;
    });
    return joined(forward(frames, length, attributes.flag('onesided', true)));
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

function forward(x: Complex, length: number, isOneSided: boolean): Complex {
  if (!isOneSided) return fourier(x, -1);
  if (x.length === 2) throw badFile('a complex signal has no one-sided spectrum');
  return eachPart(fourier(x, -1), (part) => fitted(part, Math.floor(length / 2) + 1));
}

function inverse(x: Complex, length: number, isOneSided: boolean): Complex {
  if (!isOneSided) return eachPart(fourier(x, 1), (part) => divide(part, length));
  // A bin also stands for its mirror image, unless it is its own.
  const isOwn = isOwnMirror(length);
  const isImage = less(length, multiply(iota('int64', [length], 0), 2));
  const folded = (part: Value, own: Value | 0): Value =>
    select(isImage, 0, select(isOwn, own, multiply(part, 2)));
  const whole: Complex = x[1] ? [folded(x[0], x[0]), folded(x[1], 0)] : [folded(x[0], x[0])];
  return [divide(fourier(whole, 1)[0], length)];
}

function partsOf(x: Value): Complex {
  const axis = x.shape.length - 1;
  const count = dims.exact(sizeOf(x, axis));
  const part = (at: number): Value => reshape(narrow(x, axis, at, 1), x.shape.slice(0, -1));
  if (count === 1 || count === 2) return count === 1 ? [part(0)] : [part(0), part(1)];
  throw invalid(`the last axis must have 1 real or 2 complex parts, but has ${count}`);
}

function joined(x: Complex): Value {
  const parts = x.map((part) => reshape(part, [...part.shape, 1]));
  return concat(parts, x[0].shape.length);
}

function positive(name: string, size: dims.Dim): dims.Dim {
  if (dims.less(0, size)) return size;
  throw invalid(`${name} must be 1 or more, but is ${dims.present(size)}`);
}
