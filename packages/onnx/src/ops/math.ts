import { DTYPES } from '@tensorport/core/backend';
import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  broadcast,
  convert,
  describe,
  divide,
  type Elementwise,
  elementwise,
  equal,
  maximum,
  minimum,
  rangeOf,
  reshape,
  scalar,
  select,
  toElement,
  type Value,
} from '@tensorport/graph/ir';
import { LOWEST } from './heads.js';
import { type Operator, operator } from './operator.js';

function unary(name: Elementwise): Operator {
  return operator(1, ({ inputs: [x] }) => elementwise(name, x));
}

export const Abs = unary('abs');
export const Ceil = unary('ceil');
export const Erf = unary('erf');
export const Exp = unary('exponential');
export const Floor = unary('floor');
export const Log = unary('log');
export const Neg = unary('negate');
export const Round = unary('round');
export const Sqrt = unary('sqrt');
export const Reciprocal = operator(1, ({ inputs: [x] }) => divide(1, x));
export const Not = operator(1, ({ inputs: [x] }) => equal(x, 0));
export const Where = operator(3, ({ inputs: [condition, a, b] }) => select(condition, a, b));

export const Sign = operator(1, ({ inputs: [x] }) =>
  DTYPES[x.dtype].kind === 'unsigned' ? minimum(x, 1) : elementwise('sign', x),
);

export const BitwiseNot = operator(1, ({ inputs: [x] }) => {
  const [least, greatest] = rangeOf(x.dtype);
  return elementwise('xor', x, scalar(x.dtype, toElement(least | greatest)));
});

export const IsNaN = operator(1, ({ inputs: [x] }) => elementwise('notEqual', x, x));

export const IsInf = operator(1, ({ inputs: [x], attributes }) => {
  // Most 8-bit floats have no infinity to compare with.
  const wide = x.dtype === 'float64' ? x : convert(x, 'float32');
  const detect = (name: string, infinity: number): Value =>
    attributes.flag(name, true) ? equal(wide, infinity) : broadcast(scalar('bool', 0), x.shape);
  return elementwise(
    'or',
    detect('detect_negative', -Infinity),
    detect('detect_positive', Infinity),
  );
});

export const Clip = operator([1, 3], ({ inputs: [x, min, max], attributes, opset }) => {
  const bound = (input: Value | undefined, name: string): Value | undefined => {
    if (opset < 11 && attributes.has(name)) return scalar(x.dtype, attributes.float(name));
    if (!input || input.shape.every((size) => dims.equal(size, 1)))
      return input && reshape(input, []);
    throw invalid(`${name} must be one number, but is ${describe(input)}`);
  };
  // A bound that is left out is the end of the finite range. onnxruntime clips narrower floats as
  // float32, so their infinities stay.
  const lowest = x.dtype === 'float32' || x.dtype === 'float64' ? LOWEST[x.dtype] : undefined;
  const [low, high] = [bound(min, 'min') ?? lowest, bound(max, 'max') ?? (lowest && -lowest)];
  const raised = low ? maximum(x, low) : x;
  return high ? minimum(raised, high) : raised;
});
