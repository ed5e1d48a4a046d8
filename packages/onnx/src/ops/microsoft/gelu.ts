import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  elementwise,
  gelu,
  multiply,
  narrow,
  sizeOf,
  tanhGelu,
  widened,
} from '@tensorport/graph/ir';
import { operator } from '../operator.js';
import { withBias } from './features.js';

export const Gelu = operator(1, ({ inputs: [x] }) => widened(x, gelu));

export const BiasGelu = operator(2, ({ inputs: [x, bias] }) => widened(withBias(x, bias), gelu));

export const FastGelu = operator([1, 2], ({ inputs: [x, bias] }) =>
  widened(withBias(x, bias), tanhGelu),
);

export const QuickGelu = operator(1, ({ inputs: [input], attributes }) => {
  const alpha = attributes.float('alpha', Math.fround(1.702));
  return widened(input, (x) => multiply(x, elementwise('logistic', multiply(x, alpha))));
});

/** The second half of the features gates the first. */
export const BiasSplitGelu = operator(2, ({ inputs: [input, bias] }) =>
  widened(withBias(input, bias), (x) => {
    const [axis, half] = [x.shape.length - 1, dims.exact(sizeOf(x, -1)) / 2];
    if (!Number.isInteger(half)) throw invalid(`${2 * half} features do not split in two`);
    return multiply(narrow(x, axis, 0, half), gelu(narrow(x, axis, half, half)));
  }),
);
