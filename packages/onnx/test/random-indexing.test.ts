import { hostTensor } from '@tensorport/core';
import { testRandomNodes } from './random-nodes.js';
import { fed } from './single-node.js';

const ints = (list) => hostTensor('int64', [list.length], list);
const one = (dtype, value) => hostTensor(dtype, [], [value]);
const range = (length) => Array.from({ length }, (_, at) => at);
const product = (shape) => shape.reduce((count, size) => count * size, 1);

const data = (d, shape) => fed(d.tensor(shape, d.pick(['float32', 'int32', 'int64'])));
/** An initializer, or an input that the model has to read. */
const either = (d, tensor) => d.pick([tensor, fed(tensor)]);
const someAxes = (d, rank) => d.shuffle(range(rank)).slice(0, d.int(1, rank));
const indicesInto = (d, size, shape, dtype = 'int64') =>
  fed(d.filled(shape, dtype, () => d.int(-size, size - 1)));
/** Few values, so that many are equal. */
const tied = (d, shape, dtype) => fed(d.filled(shape, dtype, () => d.int(-2, 1)));

/** No two indices meet, since the standard leaves open which would win. */
function scatterElements(d, opset, reduction) {
  const shape = d.shape();
  const axis = d.axis(shape.length);
  const part = shape.map((size) => d.int(1, size));
  const [size, inner] = [shape.at(axis), product(part.slice(axis).slice(1))];
  const order = d.shuffle(range(size));
  const apart = d.filled(part, 'int64', (at) => order[Math.floor(at / inner) % part.at(axis)]);
  const indices = reduction ? indicesInto(d, size, part) : fed(apart);
  const inputs = [fed(d.tensor(shape)), indices, fed(d.tensor(part))];
  return { inputs, attributes: { axis, reduction }, opset };
}

function pad(d, mode) {
  const shape = d.shape(d.int(1, 3), 3);
  const axes = someAxes(d, shape.length);
  const amounts = () => axes.map(() => (mode === 'constant' ? d.int(-1, 3) : d.int(0, 2)));
  const pads = either(d, ints([...amounts(), ...amounts()]));
  const inputs = [fed(d.tensor(shape)), pads, d.maybe(fed(d.tensor([]))), ints(axes)];
  return { inputs, attributes: { mode }, opset: 19 };
}

testRandomNodes({
  Gather(d) {
    const shape = d.shape();
    const axis = d.axis(shape.length);
    const indices = indicesInto(
      d,
      shape.at(axis),
      d.shape(d.int(0, 2)),
      d.pick(['int32', 'int64']),
    );
    return { inputs: [data(d, shape), indices], attributes: { axis } };
  },
  GatherElements(d) {
    const shape = d.shape();
    const axis = d.axis(shape.length);
    const part = shape.map((size) => d.int(1, size)).with(axis, d.int(1, 8));
    const indices = indicesInto(d, shape.at(axis), part, d.pick(['int32', 'int64']));
    return { inputs: [data(d, shape), indices], attributes: { axis } };
  },
  GatherND(d) {
    const shape = d.shape(d.int(2, 4));
    const batch = d.int(0, shape.length - 1);
    const sizes = shape.slice(batch, d.int(batch + 1, shape.length));
    const outer = [...shape.slice(0, batch), ...d.shape(d.int(0, 2)), sizes.length];
    const indices = d.filled(outer, 'int64', (at) => d.axis(sizes[at % sizes.length]));
    return { inputs: [data(d, shape), fed(indices)], attributes: { batch_dims: batch } };
  },
  Slice(d) {
    const shape = d.shape();
    const axes = someAxes(d, shape.length);
    const ends = () => either(d, ints(axes.map(() => d.int(-7, 7))));
    const steps = ints(axes.map(() => d.pick([1, 2, -1, -3])));
    return { inputs: [data(d, shape), ends(), ends(), ints(axes), steps] };
  },
  ReverseSequence(d) {
    const [shape, time] = [d.shape(d.int(2, 4)), d.flag()];
    const lengths = fed(ints(d.list(shape[1 - time], () => d.int(1, shape[time]))));
    const attributes = { time_axis: time, batch_axis: 1 - time };
    return { inputs: [data(d, shape), lengths], attributes };
  },
  Scatter: (d) => scatterElements(d, 10),
  ScatterElements: (d) => scatterElements(d, 18, d.pick([undefined, 'add', 'mul', 'max', 'min'])),
  ScatterND(d) {
    const shape = d.shape();
    const [depth, outer] = [d.int(1, shape.length), d.shape(d.int(1, 2), 1, 3)];
    const indices = d.filled([...outer, depth], 'int64', (at) => d.axis(shape[at % depth]));
    const updates = d.tensor([...outer, ...shape.slice(depth)]);
    const attributes = { reduction: d.pick(['add', 'mul', 'max', 'min']) };
    return { inputs: [d.tensor(shape), indices, updates].map(fed), attributes, opset: 18 };
  },
  TensorScatter(d) {
    const shape = d.shape(d.int(3, 4));
    const [axis, mode] = [d.int(1, shape.length - 2), d.pick(['linear', 'circular'])];
    const length = d.int(1, shape[axis]);
    const starts = d.list(shape[0], () => d.int(0, mode === 'linear' ? shape[axis] - length : 9));
    const inputs = [d.tensor(shape), d.tensor(shape.with(axis, length)), ints(starts)].map(fed);
    return { inputs, attributes: { axis, mode }, opset: 24 };
  },

  'Pad with a constant': (d) => pad(d, 'constant'),
  'Pad with its own elements': (d) => pad(d, d.pick(['edge', 'reflect', 'wrap'])),
  'Pad with attributes'(d) {
    const mode = d.pick(['constant', 'edge', 'reflect']);
    const attributes = { mode, pads: [d.int(-1, 2), 1, 2, d.int(-1, 2)], value: { float: 0.5 } };
    return { inputs: [fed(d.tensor(d.shape(2, 4)))], attributes, opset: 10 };
  },
  CenterCropPad(d) {
    const shape = d.shape();
    const axes = someAxes(d, shape.length);
    const inputs = [fed(d.tensor(shape)), either(d, ints(d.shape(axes.length, 1, 9)))];
    return { inputs, attributes: { axes }, opset: 18 };
  },

  Split(d) {
    const [shape, lengths] = [d.shape(), d.shape(d.int(1, 4), 0, 4)];
    const [axis, opset] = [d.axis(shape.length), d.pick([11, 13])];
    const x = fed(
      d.tensor(
        shape.with(
          axis,
          lengths.reduce((a, b) => a + b),
        ),
      ),
    );
    const outputs = lengths.map(() => 'float32');
    if (opset === 11) return { inputs: [x], attributes: { axis, split: lengths }, outputs, opset };
    return { inputs: [x, either(d, ints(lengths))], attributes: { axis }, outputs, opset };
  },
  'Split into a number of parts': (d) => ({
    inputs: [fed(d.tensor(d.shape(2, 5, 12)))],
    attributes: { axis: d.axis(2), num_outputs: 3 },
    outputs: d.list(3, () => 'float32'),
    opset: 18,
  }),
  Tile(d) {
    const shape = d.shape();
    return { inputs: [data(d, shape), either(d, ints(d.shape(shape.length, 1, 3)))] };
  },
  DepthToSpace(d) {
    const [shape, blocksize] = [d.shape(4, 1, 4), d.int(2, 3)];
    const x = fed(d.tensor(shape.with(1, shape[1] * blocksize ** 2)));
    return { inputs: [x], attributes: { blocksize, mode: d.pick(['DCR', 'CRD']) } };
  },
  SpaceToDepth(d) {
    const blocksize = d.int(2, 3);
    const shape = d.shape(4, 1, 4).map((size, axis) => (axis < 2 ? size : size * blocksize));
    return { inputs: [fed(d.tensor(shape))], attributes: { blocksize } };
  },
  Shape: (d) => ({
    inputs: [data(d, d.shape())],
    attributes: { start: d.int(-5, 2), end: d.maybe(d.int(-2, 5)) },
    outputs: ['int64'],
  }),
  Size: (d) => ({ inputs: [data(d, d.shape())], outputs: ['int64'] }),
  Reshape(d) {
    const shape = d.shape();
    const target = d.shuffle(shape).with(d.axis(shape.length), -1);
    return { inputs: [data(d, shape), either(d, ints(target))] };
  },
  Flatten: (d) => ({ inputs: [data(d, d.shape(3))], attributes: { axis: d.int(-3, 3) } }),
  Squeeze(d) {
    const axis = d.axis(3);
    return { inputs: [data(d, d.shape(3).with(axis, 1)), ints([axis])].slice(0, d.int(1, 2)) };
  },
  Unsqueeze: (d) => ({ inputs: [data(d, d.shape(2)), ints(d.shuffle(range(4)).slice(2))] }),
  Transpose: (d) => ({
    inputs: [data(d, d.shape(4))],
    attributes: { perm: d.maybe(d.shuffle(range(4))) },
  }),
  Expand(d) {
    const shape = d.shape();
    const part = () => shape.map((size) => d.pick([1, size])).slice(d.int(0, shape.length - 1));
    return { inputs: [data(d, part()), either(d, ints(part()))] };
  },
  Concat(d) {
    const [shape, axis] = [d.shape(3), d.axis(3)];
    const inputs = d.list(d.int(1, 3), () => fed(d.tensor(shape.with(axis, d.int(0, 5)))));
    return { inputs, attributes: { axis } };
  },

  Identity: (d) => ({ inputs: [data(d, d.shape())] }),
  Constant: (d) => ({
    inputs: [],
    attributes: { value: d.tensor(d.shape()) },
    outputs: ['float32'],
  }),
  ConstantOfShape: (d) => ({
    inputs: [fed(ints(d.shape()))],
    attributes: { value: d.tensor([1], 'int32') },
    outputs: ['int32'],
  }),
  Range(d) {
    const dtype = d.pick(['float32', 'int32', 'int64']);
    const numbers = [d.int(-9, 9), d.int(-20, 20), d.pick([1, 3, -2])];
    return { inputs: numbers.map((value) => fed(one(dtype, value))) };
  },
  EyeLike: (d) => ({ inputs: [data(d, d.shape(2))], attributes: { k: d.int(-3, 3) } }),
  Trilu: (d) => ({
    inputs: [data(d, d.shape(d.int(2, 4))), d.maybe(fed(one('int64', d.int(-4, 4))))],
    attributes: { upper: d.flag() },
  }),
  OneHot(d) {
    const [shape, depth] = [d.shape(d.int(1, 3)), d.int(1, 6)];
    return {
      inputs: [indicesInto(d, depth + 1, shape), either(d, one('int64', depth)), d.tensor([2])],
      attributes: { axis: d.axis(shape.length + 1) },
      outputs: ['float32'],
    };
  },

  NonZero: (d) => ({ inputs: [tied(d, d.shape(), 'float32')], outputs: ['int64'] }),
  Compress(d) {
    const [shape, axis] = [d.shape(3), d.axis(3)];
    const condition = fed(d.tensor([d.int(1, shape.at(axis))], 'bool'));
    return { inputs: [data(d, shape), condition], attributes: { axis: d.maybe(axis) } };
  },
  TopK(d) {
    const [shape, dtype] = [d.shape(), d.pick(['float32', 'float64', 'int64'])];
    const axis = d.axis(shape.length);
    return {
      inputs: [tied(d, shape, dtype), either(d, ints([d.int(1, shape.at(axis))]))],
      attributes: { axis, largest: d.flag() },
      outputs: [dtype, 'int64'],
    };
  },
  'TopK of a vocabulary': (d) => ({
    inputs: [fed(d.tensor([1, 50_257])), fed(ints([d.int(2, 50)]))],
    outputs: ['float32', 'int64'],
  }),
  Unique(d) {
    const [shape, dtype] = [d.shape(d.int(1, 3), 2, 7), d.pick(['float32', 'int64'])];
    return {
      inputs: [tied(d, shape, dtype)],
      attributes: { axis: d.maybe(d.axis(shape.length)), sorted: d.flag() },
      outputs: [dtype, 'int64', 'int64', 'int64'],
    };
  },
  NonMaxSuppression(d) {
    const [batch, classes, count] = [d.int(1, 2), d.int(1, 3), d.int(2, 150)];
    const inputs = [
      fed(d.filled([batch, count, 4], 'float32', () => d.float(0, 4))),
      fed(d.tensor([batch, classes, count])),
      either(d, ints([d.pick([3, 20, 2n ** 63n - 1n])])),
      either(d, one('float32', d.float(0.1, 0.6))),
      d.maybe(fed(one('float32', d.float(-1, 1)))),
    ];
    return { inputs, attributes: { center_point_box: d.flag() }, outputs: ['int64'] };
  },
  TfIdfVectorizer(d) {
    const shortest = d.int(1, 3);
    const attributes = {
      mode: d.pick(['TF', 'IDF', 'TFIDF']),
      min_gram_length: shortest,
      max_gram_length: d.int(shortest, 3),
      max_skip_count: d.int(0, 3),
      pool_int64s: [[0], [-2], [0, 1], [1, 1], [-1, 0], [1, 0, -1]].flat(),
      ngram_counts: [0, 2, 8],
      ngram_indexes: d.shuffle(range(6)),
      weights: d.maybe({ floats: d.list(6, () => d.float(0.1, 2)) }),
    };
    const x = tied(d, [...d.shape(d.flag()), d.int(1, 30)], d.pick(['int32', 'int64']));
    return { inputs: [x], attributes, outputs: ['float32'] };
  },
});
