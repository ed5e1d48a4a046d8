import * as dims from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  broadcast,
  convert,
  divide,
  elementwise,
  equal,
  gelu,
  iota,
  isFloat,
  less,
  logSoftmax,
  maximum,
  minimum,
  multiply,
  reshape,
  select,
  sizeOf,
  softmax,
  subtract,
  tanhGelu,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import { axisIn } from './arguments.js';
import type { Attributes } from './attributes.js';
import { positionOf } from './extreme.js';
import { type Operator, operator } from './operator.js';
import { softplus } from './softplus.js';

export const Relu = operator(1, ({ inputs: [x] }) => maximum(x, 0));
export const Sigmoid = curve((x) => elementwise('logistic', x));
export const Tanh = operator(1, ({ inputs: [x] }) => elementwise('tanh', x));

export const LeakyRelu = operator(1, ({ inputs: [x], attributes }) =>
  select(less(x, 0), multiply(x, attributes.float('alpha', Math.fround(0.01))), x),
);

export const Gelu = operator(1, ({ inputs: [x], attributes }) =>
  widened(x, attributes.choice('approximate', ['none', 'tanh']) === 'none' ? gelu : tanhGelu),
);

/** A function of each element, whose steps are not rounded to a narrow float. */
function curve(compute: (x: Value, attributes: Attributes) => Value): Operator {
  return operator(1, ({ inputs: [x], attributes }) =>
    widened(x, (wide) => compute(wide, attributes)),
  );
}

function elu(x: Value, alpha: number): Value {
  return select(less(x, 0), multiply(elementwise('expm1', x), alpha), x);
}

function hardSigmoid(x: Value, alpha: number, beta: number): Value {
  return minimum(maximum(add(multiply(x, alpha), beta), 0), 1);
}

export const Elu = curve((x, attributes) => elu(x, attributes.float('alpha', 1)));

export const Selu = curve((x, attributes) =>
  multiply(
    elu(x, attributes.float('alpha', Math.fround(1.6732632))),
    attributes.float('gamma', Math.fround(1.050701)),
  ),
);

export const Celu = curve((x, attributes) => {
  const alpha = attributes.float('alpha', 1);
  return select(less(x, 0), multiply(elementwise('expm1', divide(x, alpha)), alpha), x);
});

export const HardSigmoid = curve((x, attributes) =>
  hardSigmoid(x, attributes.float('alpha', Math.fround(0.2)), attributes.float('beta', 0.5)),
);

export const HardSwish = curve((x) => multiply(x, hardSigmoid(x, 1 / 6, 0.5)));
export const Softplus = curve(softplus);
export const Softsign = curve((x) => divide(x, add(elementwise('abs', x), 1)));
export const Mish = curve((x) => multiply(x, elementwise('tanh', softplus(x))));

export const Swish = curve((x, attributes) =>
  multiply(x, elementwise('logistic', multiply(x, attributes.float('alpha', 1)))),
);

export const ThresholdedRelu = curve((x, attributes) =>
  select(less(attributes.float('alpha', 1), x), x, 0),
);

export const Shrink = curve((input, attributes) => {
  const [bias, limit] = [attributes.float('bias', 0), attributes.float('lambd', 0.5)];
  const x = isFloat(input.dtype) ? input : convert(input, 'float64');
  const above = select(less(limit, x), subtract(x, bias), 0);
  return convert(select(less(x, -limit), add(x, bias), above), input.dtype);
});

export const PRelu = operator(2, ({ inputs: [x, slope], opset }) => {
  // Before operator set 7, a vector has a slope for each channel.
  const isByChannel = opset < 7 && slope.shape.length === 1 && x.shape.length > 1;
  const slopes = isByChannel ? broadcast(slope, x.shape, [1]) : slope;
  return select(less(x, 0), multiply(x, slopes), x);
});

function alongRows(compute: (x: Value, axes: readonly number[]) => Value): Operator {
  return operator(1, ({ inputs: [input], attributes, opset }) => {
    const rank = input.shape.length;
    const axis = axisIn(rank, attributes.int('axis', opset < 13 ? 1 : -1));
    // Before operator set 13, the input counts as a matrix whose rows start at the axis.
    const axes = axesFrom(axis, opset < 13 ? rank - axis : 1);
    return widened(input, (x) => compute(x, axes));
  });
}

export const Softmax = alongRows(softmax);
export const LogSoftmax = alongRows(logSoftmax);

export const Hardmax = alongRows((x, axes) => {
  const length = dims.product(axes.map((axis) => sizeOf(x, axis)));
  if (dims.equal(length, 0)) return x;
  const axis = axes[0] as number;
  const rows = reshape(x, x.shape.toSpliced(axis, axes.length, length));
  const isFirst = equal(iota('int64', rows.shape, axis), positionOf('maximum', rows, axis));
  return reshape(convert(isFirst, x.dtype), x.shape);
});
