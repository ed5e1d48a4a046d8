import type { DType } from '@tensorport/core';
import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  check,
  convert,
  describe,
  divide,
  elementwise,
  isFloat,
  less,
  log,
  multiply,
  reshape,
  scalar,
  select,
  sqrt,
  subtract,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import { numberIn } from './arguments.js';
import { Attributes } from './attributes.js';
import { positionOf } from './extreme.js';
import { type Draw, drawing } from './generator.js';
import type { Operator } from './operator.js';

type Distribution = (
  draw: Draw,
  dtype: DType,
  shape: readonly dims.Dim[],
  attributes: Attributes,
) => Value;

/** The dtype to compute in. */
function wide(dtype: DType): DType {
  if (!isFloat(dtype)) throw badFile(`it needs a float type where it has ${dtype}`);
  return dtype === 'float64' ? dtype : 'float32';
}

const uniform: Distribution = (draw, dtype, shape, attributes) => {
  const [low, high] = [attributes.float('low', 0), attributes.float('high', 1)];
  return add(multiply(draw(dtype, shape), high - low), low);
};

/** The Box-Muller transform. */
const normal: Distribution = (draw, dtype, shape, attributes) => {
  const radius = sqrt(multiply(log(subtract(1, draw(wide(dtype), shape))), -2));
  const angle = multiply(draw(wide(dtype), shape), 2 * Math.PI);
  const standard = multiply(radius, elementwise('cosine', angle));
  return add(multiply(standard, attributes.float('scale', 1)), attributes.float('mean', 0));
};

/** Draws in the shape of its input if it has one, and otherwise in a stated shape. */
function sampling(inputCount: 0 | 1, distribution: Distribution): Operator {
  return drawing([inputCount, inputCount], ({ inputs, attributes }, draw) => {
    const like = inputCount === 1 ? inputs[0] : undefined;
    const dtype = attributes.dtype('dtype', like?.dtype ?? 'float32');
    if (!isFloat(dtype)) throw badFile(`it cannot draw ${dtype}`);
    const shape = like?.shape ?? attributes.ints('shape');
    if (shape.some((size) => dims.present(size) < 0)) {
      throw badFile(`the shape ${dims.format(shape)} has a negative size`);
    }
    return convert(distribution(draw, dtype, shape, attributes), dtype);
  });
}

export const RandomUniform = sampling(0, uniform);
export const RandomUniformLike = sampling(1, uniform);
export const RandomNormal = sampling(0, normal);
export const RandomNormalLike = sampling(1, normal);

export const Bernoulli = drawing([1, 1], ({ inputs: [chances], attributes }, draw) => {
  const dtype = wide(chances.dtype);
  const isOne = less(draw(dtype, chances.shape), convert(chances, dtype));
  return convert(isOne, attributes.dtype('dtype', chances.dtype));
});

/** With Gumbel noise added, each logit is the greatest as often as its probability says. */
export const Multinomial = drawing([1, 1], ({ inputs: [logits], attributes }, draw) => {
  if (logits.shape.length !== 2)
    throw invalid(`it needs a matrix where it has ${describe(logits)}`);
  const count = attributes.int('sample_size', 1);
  if (count < 0) throw badFile(`sample_size must not be negative, but is ${count}`);
  const shape = logits.shape.toSpliced(1, 0, count);
  const dtype = wide(logits.dtype);
  // The offset keeps a draw of 0 from tying with a class that is impossible.
  const waits = elementwise('negate', log(add(draw(dtype, shape), 2 ** -60)));
  const scores = subtract(broadcast(convert(logits, dtype), shape, [0, 2]), log(waits));
  const classes = reshape(positionOf('maximum', scores, 2), shape.slice(0, 2));
  return convert(classes, attributes.dtype('dtype', 'int32'));
});

export const Dropout: Operator = {
  ...drawing([1, 3], ({ inputs: [x, given, mode], attributes, opset, label }, draw) => {
    const ratio = given ?? scalar('float32', attributes.float('ratio', 0.5));
    const isTraining = opset < 7 ? !attributes.flag('is_test') : mode && numberIn(mode) !== 0;
    const maskType = opset < 10 ? x.dtype : 'bool';
    // Operator sets 7 to 11 leave the mask open outside training, and onnxruntime clears it.
    const mask = Number(opset < 7 || opset >= 12);
    if (!isTraining) return [x, broadcast(scalar(maskType, mask), x.shape)];
    const dropped = checkRatio(convert(reshape(ratio, []), wide(x.dtype)), label);
    const isKept = elementwise('lessOrEqual', dropped, draw(dropped.dtype, x.shape));
    const result = widened(x, (all) => select(isKept, divide(all, subtract(1, dropped)), 0));
    return [result, convert(isKept, maskType)];
  }),
  draws: ({ opset, inputs, attributes }) =>
    opset < 7 ? !new Attributes(attributes).flag('is_test') : Boolean(inputs[2]),
};

function checkRatio(ratio: Value, label: string): Value {
  const isValid = elementwise('and', elementwise('lessOrEqual', 0, ratio), less(ratio, 1));
  const problem = `${label}: the ratio must be at least 0 and less than 1`;
  return check(ratio, convert(isValid, 'int32'), { low: 1, high: 1, problem });
}
