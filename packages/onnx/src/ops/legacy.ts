// Operators that the standard tried out and dropped in operator set 10. Old files from Caffe, CNTK and
// Core ML use them, and onnxruntime still runs them.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  convert,
  elementwise,
  listed,
  multiply,
  narrow,
  sizeOf,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { checkFloats, checkRank, checkShape } from './expectations.js';
import { Slice } from './indexing.js';
import { type Operator, operator } from './operator.js';
import { listIn } from './sliding.js';
import { softplus } from './softplus.js';

function onFloats(compute: (x: Value, attributes: Attributes) => Value): Operator {
  return operator(1, ({ inputs: [x], attributes }) => {
    checkFloats(x);
    return widened(x, (wide) => compute(wide, attributes));
  });
}

/** `alpha * curve(beta * x)`. */
function stretched(curve: (x: Value) => Value): Operator {
  return onFloats((x, attributes) =>
    multiply(curve(multiply(x, attributes.float('beta'))), attributes.float('alpha')),
  );
}

export const ParametricSoftplus = stretched(softplus);
export const ScaledTanh = stretched((x) => elementwise('tanh', x));
export const Scale = onFloats((x, attributes) => multiply(x, attributes.float('scale', 1)));

export const Affine = onFloats((x, attributes) =>
  add(multiply(x, attributes.float('alpha', 1)), attributes.float('beta', 0)),
);

export const ImageScaler = onFloats((x, attributes) => {
  checkRank('the input', x, 4);
  const scaled = multiply(x, attributes.float('scale', 1));
  const numbers = attributes.get('bias', 'floats');
  if (!numbers?.length) return scaled;
  const bias = listed('float32', [numbers.length], numbers);
  checkShape('the bias', bias, [sizeOf(x, 1)]);
  return add(scaled, broadcast(convert(bias, x.dtype), x.shape, [1]));
});

export const Crop = operator(1, ({ inputs: [x], attributes }) => {
  checkRank('the input', x, 4);
  if (!attributes.has('border')) throw badFile('the attribute "border" is missing');
  const [left = 0, top = 0, right = 0, bottom = 0] = listIn(attributes, 'border', 4, 0);
  const hasSizes = attributes.ints('scale', []).length > 0;
  const [height, width] = hasSizes ? listIn(attributes, 'scale', 2, 0) : [];
  return within(within(x, 2, [top, bottom], height), 3, [left, right], width);
});

/** What lies inside two borders, or the `stated` number of elements after the first. */
function within(x: Value, axis: number, [before, after]: [number, number], stated?: number): Value {
  const size = sizeOf(x, axis);
  const needed = before + Math.max(after, stated ?? 0);
  if (dims.less(size, needed)) {
    throw invalid(`axis ${axis} must have ${needed} elements, but has ${dims.present(size)}`);
  }
  return narrow(x, axis, before, stated ?? dims.subtract(size, before + after));
}

export const DynamicSlice: Operator = { ...Slice, leastInputs: 3, mostInputs: 4 };
