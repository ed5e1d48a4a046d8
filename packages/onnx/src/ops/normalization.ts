import { badFile, invalid, unsupported } from '../errors.js';
import * as dims from '../ir/dim.js';
import { type Dim, equalShapes, format } from '../ir/dim.js';
import {
  add,
  convert,
  divide,
  elementwise,
  equal,
  multiply,
  select,
  sqrt,
  subtract,
  widened,
} from '../ir/elementwise.js';
import { broadcast, pad, reshape } from '../ir/layout.js';
import { scalar } from '../ir/literal.js';
import { reduceInPlace } from '../ir/reduce.js';
import { axesFrom, isFloat, sizeOf, type Value } from '../ir/value.js';
import { window } from '../ir/window.js';
import { axesIn, axisIn } from './arguments.js';
import type { Attributes } from './attributes.js';
import { countIn } from './convolve.js';
import { checkFloats, checkShape } from './expectations.js';
import { layerNorm, momentsOf, rmsNorm, wideFloat } from './moments.js';
import { allOf, type Call, operator } from './operator.js';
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
  const axes = axesFrom(2, spaceOf(input).length);
  return widened(input, (x) =>
    byChannel(layerNorm(x, axes, epsilonOf(attributes))[0], scale, bias),
  );
});

export const GroupNormalization = operator(3, ({ inputs: [x, scale, bias], attributes, opset }) => {
  checkFloats(x, scale, bias);
  const groups = countIn(attributes, 'num_groups');
  const channels = dims.exact(sizeOf(x, axisIn(x.shape.length, 1)));
  if (channels % groups !== 0) {
    throw invalid(`${channels} channels do not divide into ${groups} groups`);
  }
  const shape = x.shape.toSpliced(1, 1, groups, channels / groups);
  const grouped = reshape(atLeastStashed(x, attributes), shape);
  const [standard] = layerNorm(grouped, axesFrom(2, shape.length - 2), epsilonOf(attributes));
  // Before operator set 21, a whole group shares a scale and a bias.
  const y = byChannel(opset < 21 ? standard : reshape(standard, x.shape), scale, bias);
  return convert(reshape(y, x.shape), x.dtype);
});

export const MeanVarianceNormalization = operator(1, ({ inputs: [x], attributes }) => {
  const axes = axesIn(x.shape.length, attributes.ints('axes', [0, 2, 3]));
  const all = axesFrom(0, x.shape.length);
  const { centered, variance } = momentsOf(x, axes.length > 0 ? axes : all);
  return convert(divide(centered, add(sqrt(variance), 1e-9)), x.dtype);
});

export const LpNormalization = operator(1, ({ inputs: [input], attributes }) => {
  checkFloats(input);
  const axes = [axisIn(input.shape.length, attributes.int('axis', -1))];
  const p = attributes.int('p', 2);
  if (p !== 1 && p !== 2) throw badFile(`the attribute "p" must be 1 or 2, but is ${p}`);
  return widened(input, (x) => {
    const sum = reduceInPlace(p === 1 ? elementwise('abs', x) : multiply(x, x), 'add', axes);
    const norm = p === 1 ? sum : sqrt(sum);
    return select(equal(norm, 0), 0, divide(x, norm));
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
  return widened(input, (x) => {
    const squares = pad(multiply(x, x), scalar(x.dtype, 0), before, after);
    const sums = window(squares, 'add', sizes, { strides: ones, dilations: ones });
    const scaled = multiply(sums, attributes.float('alpha', 1e-4) / size);
    const base = add(scaled, attributes.float('bias', 1));
    return divide(x, elementwise('power', base, attributes.float('beta', 0.75)));
  });
});

export const BatchNormalization = operator(5, (call) => {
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
  const current = isTraining(call) ? batchMoments(x, kept) : undefined;
  const [mean, variance] = current ?? running;
  // At inference these two depend on weights alone, so they are computed once.
  const factor = divide(scale, sqrt(add(variance, epsilonOf(attributes))));
  const shift = subtract(bias, multiply(mean, factor));
  const y = add(multiply(x, broadcast(factor, x.shape, kept)), broadcast(shift, x.shape, kept));

  const updated = (current ?? []).map((moment, which) => {
    const blend = add(multiply(running[which] as Value, momentum), multiply(moment, 1 - momentum));
    return convert(blend, inputs[3].dtype);
  });
  return [convert(reshape(y, input.shape), inputs[0].dtype), ...updated];
});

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
  // The standard leaves open what these hold, and runtimes disagree.
  if (outputCount > 3) throw unsupported('the output of a saved mean or variance');
  return opset < 7 ? !attributes.flag('is_test') : outputCount > 1;
}

/** The mean and the variance over every axis but those that are `kept`. */
function batchMoments(x: Value, kept: readonly number[]): [Value, Value] {
  const axes = axesFrom(0, x.shape.length).filter((axis) => !kept.includes(axis));
  const shape = x.shape.filter((_, axis) => kept.includes(axis));
  const { mean, variance } = momentsOf(x, axes);
  return [reshape(mean, shape), reshape(variance, shape)];
}

function epsilonOf(attributes: Attributes): number {
  return attributes.float('epsilon', 1e-5);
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

function byChannel(x: Value, scale: Value, bias: Value): Value {
  checkShape('the scale', scale, [sizeOf(x, 1)]);
  checkShape('the bias', bias, [sizeOf(x, 1)]);
  const spread = (vector: Value): Value => broadcast(convert(vector, x.dtype), x.shape, [1]);
  return add(multiply(x, spread(scale)), spread(bias));
}
