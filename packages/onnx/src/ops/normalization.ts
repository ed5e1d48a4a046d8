import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { type Dim, equalShapes, format } from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  broadcast,
  convert,
  divide,
  elementwise,
  equal,
  foldableAffine,
  groupNormalization,
  isFloat,
  leastNormal,
  less,
  maximum,
  multiply,
  pad,
  reshape,
  scalar,
  scaledMoments,
  select,
  sizeOf,
  sqrt,
  standardize,
  subtract,
  type Value,
  widened,
  window,
} from '@tensorport/graph/ir';
import { axisIn, axisSetIn } from './arguments.js';
import type { Attributes } from './attributes.js';
import { countIn } from './convolve.js';
import { checkFloats, checkShape } from './expectations.js';
import { layerNorm, rmsNorm, wideFloat } from './moments.js';
import { scaledNorm } from './norms.js';
import { allOf, type Call, type Operator, operator } from './operator.js';
import { spaceOf } from './sliding.js';

export const LayerNormalization = operator([2, 3], ({ inputs: [x, scale, bias], attributes }) => {
  const stashed = attributes.dtype('stash_type', 'float32');
  const axes = trailingAxes(x, attributes);
  const [y, mean, inverse] = layerNorm(x, axes, epsilonOf(attributes), scale, bias);
  return [y, convert(mean, stashed), convert(inverse, stashed)];
});

export const RMSNormalization = operator(2, ({ inputs: [x, scale], attributes }) => {
  const stashed = atLeastStashed(x, attributes);
  return rmsNorm(stashed, trailingAxes(x, attributes), epsilonOf(attributes), scale)[0];
});

export const InstanceNormalization = operator(3, ({ inputs: [input, scale, bias], attributes }) => {
  checkFloats(input, scale, bias);
  spaceOf(input);
  return widened(input, (x) => {
    const affine = affineOf(x, scale, bias, sizeOf(x, 1));
    return groupNormalization(x, affine, 1, epsilonOf(attributes));
  });
});

export const GroupNormalization = operator(3, ({ inputs: [x, scale, bias], attributes, opset }) => {
  checkFloats(x, scale, bias);
  const groups = countIn(attributes, 'num_groups');
  const channels = dims.exact(sizeOf(x, axisIn(x.shape.length, 1)));
  if (channels % groups !== 0) {
    throw invalid(`${channels} channels do not divide into ${groups} groups`);
  }
  const [wide, groupSize] = [atLeastStashed(x, attributes), channels / groups];
  // Before operator set 21, a whole group shares a scale and a bias.
  const spread = (vector: Value): Value =>
    opset < 21 ? reshape(broadcast(vector, [groups, groupSize], [0]), [channels]) : vector;
  const affine = affineOf(wide, scale, bias, opset < 21 ? groups : channels).map(spread) as [
    Value,
    Value,
  ];
  const y = groupNormalization(wide, affine, Math.max(groupSize, 1), epsilonOf(attributes));
  return convert(y, x.dtype);
});

export const MeanVarianceNormalization = operator(1, ({ inputs: [x], attributes, opset }) => {
  const all = axesFrom(0, x.shape.length);
  // Before operator set 9 it is the experimental operator, with attributes of its own.
  const isWhole = opset < 9 && attributes.flag('across_channels');
  const given =
    attributes.optionalInts('axes') ?? all.filter((axis) => axis < 4 && (isWhole || axis !== 1));
  const axes = given.length > 0 ? axisSetIn(all.length, given) : all;
  const { scale, centered, variance } = scaledMoments(wideFloat(x), axes, 1e-9);
  if (opset < 9 && !attributes.flag('normalize_variance', true)) {
    return convert(divide(centered, scale), x.dtype);
  }
  const offset = maximum(multiply(scale, 1e-9), leastNormal(scale.dtype));
  return convert(divide(centered, add(sqrt(variance), offset)), x.dtype);
});

export const LpNormalization = operator(1, ({ inputs: [input], attributes }) => {
  checkFloats(input);
  const axes = [axisIn(input.shape.length, attributes.int('axis', -1))];
  const p = attributes.int('p', 2);
  if (p !== 1 && p !== 2) throw badFile(`the attribute "p" must be 1 or 2, but is ${p}`);
  return widened(input, (x) => {
    const { scaled, norm } = scaledNorm(x, axes, p);
    return select(equal(norm, 0), 0, divide(scaled, norm));
  });
});

export const LRN = operator(1, ({ inputs: [input], attributes }) => {
  checkFloats(input);
  const size = countIn(attributes, 'size');
  const ones = input.shape.map(() => 1);
  const zeros = input.shape.map(() => 0);
  const sizes = ones.with(axisIn(ones.length, 1), size);
  const before = zeros.with(1, Math.floor((size - 1) / 2));
  const after = zeros.with(1, Math.ceil((size - 1) / 2));
  const weight = attributes.float('alpha', 1e-4) / size;
  const [bias, beta] = [attributes.float('bias', 1), attributes.float('beta', 0.75)];
  const weightedSquares = (x: Value): Value => {
    const squares = pad(multiply(x, x), scalar(x.dtype, 0), before, after);
    return multiply(window(squares, 'add', sizes, { strides: ones, dilations: ones }), weight);
  };
  return widened(input, (x) => {
    // Where the squares overflow, those of numbers that are this much smaller stand in.
    const scale = Math.sqrt(leastNormal(x.dtype)) / 2 ** 16;
    const base = add(weightedSquares(x), bias);
    const fits = less(elementwise('abs', base), Infinity);
    const divisor = elementwise(
      'power',
      select(fits, base, weightedSquares(multiply(x, scale))),
      beta,
    );
    const amends = select(fits, 1, scalar(x.dtype, scale ** beta));
    return multiply(divide(multiply(x, amends), divisor), amends);
  });
});

const normalizeBatch = operator(5, (call) => {
  const { inputs, attributes, opset } = call;
  const integer = allOf(inputs).find(({ dtype }) => !isFloat(dtype));
  if (integer) throw badFile(`it cannot take ${integer.dtype}`);
  const dtype = inputs[0].dtype === 'float64' ? 'float64' : 'float32';
  const [input, ...statistics] = allOf(inputs).map((given) => convert(given, dtype)) as [
    Value,
    Value,
    Value,
    Value,
    Value,
  ];
  // A vector is a batch with one channel.
  const x = input.shape.length === 1 ? reshape(input, [...input.shape, 1]) : input;
  const [scale, bias, ...running] = statistics;
  const isPerElement = opset < 9 && !attributes.flag('spatial', true) && scale.shape.length > 1;
  const kept = axesFrom(1, isPerElement ? x.shape.length - 1 : 1);
  checkStatistics(x, statistics, kept);

  const momentum = attributes.float('momentum', 0.9);
  const epsilon = epsilonOf(attributes);
  const axes = axesFrom(0, x.shape.length).filter((axis) => !kept.includes(axis));
  const batch = isTraining(call) ? standardize(x, axes, epsilon, true) : undefined;
  // At inference these two depend on weights alone, so they are computed once.
  const factor = batch ? scale : divide(scale, sqrt(add(running[1], epsilon)));
  const shift = batch ? bias : subtract(bias, multiply(running[0], factor));
  const spread = (vector: Value): Value => broadcast(vector, x.shape, kept);
  const y = foldableAffine(batch?.standard ?? x, spread(factor), spread(shift));

  const current = batch
    ? [batch.mean, batch.variance].map((moment) => reshape(moment, scale.shape))
    : [];
  const updated = current.map((moment, which) => {
    const blend = add(multiply(running[which] as Value, momentum), multiply(moment, 1 - momentum));
    return convert(blend, inputs[3].dtype);
  });
  // The standard leaves open what the saved variance is, and onnxruntime gives the inverse deviation.
  const saved = batch && opset < 14 ? [batch.mean, batch.inverse] : [];
  return [
    convert(reshape(y, input.shape), inputs[0].dtype),
    ...updated,
    ...saved.map((moment) => convert(reshape(moment, scale.shape), inputs[3].dtype)),
  ];
});

export const BatchNormalization: Operator = {
  ...normalizeBatch,
  // Outputs that are left out must not count, since any but the first ask for training.
  split: (node) => [
    { ...node, outputs: node.outputs.slice(0, node.outputs.findLastIndex(Boolean) + 1) },
  ],
};

function checkStatistics(x: Value, statistics: readonly Value[], kept: readonly number[]): void {
  if (x.shape.length === 0) throw invalid('the input is a scalar');
  const expected = kept.map((axis) => x.shape[axis] as Dim);
  const wrong = statistics.find(({ shape }) => !equalShapes(shape, expected));
  if (wrong) {
    throw invalid(
      `the scale, bias, mean and variance must have the shape ${format(expected)}, not ${format(wrong.shape)}`,
    );
  }
}

function isTraining({ attributes, opset, outputCount }: Call<5>): boolean {
  if (opset >= 14) return attributes.flag('training_mode');
  return opset < 7 ? !attributes.flag('is_test') : outputCount > 1;
}

function epsilonOf(attributes: Attributes): number {
  return attributes.float('epsilon', Math.fround(1e-5));
}

function trailingAxes({ shape }: Value, attributes: Attributes): number[] {
  const axis = axisIn(shape.length, attributes.int('axis', -1));
  return axesFrom(axis, shape.length - axis);
}

/** `stash_type` asks for a precision, and float32 is the least that statistics get. */
function atLeastStashed(x: Value, attributes: Attributes): Value {
  const isDouble = attributes.dtype('stash_type', 'float32') === 'float64';
  return isDouble ? convert(x, 'float64') : wideFloat(x);
}

function affineOf(x: Value, scale: Value, bias: Value, length: Dim): [Value, Value] {
  checkShape('the scale', scale, [length]);
  checkShape('the bias', bias, [length]);
  return [convert(scale, x.dtype), convert(bias, x.dtype)];
}
