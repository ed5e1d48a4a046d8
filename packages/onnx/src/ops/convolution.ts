import { convolveCausally } from './causal-convolution.js';
import { convolve } from './convolve.js';
import { checkFloats } from './expectations.js';
import { operator } from './operator.js';
import { padsIn, spaceOf } from './sliding.js';
import { convolveTransposed } from './transposed-convolution.js';

export const Conv = operator([2, 3], ({ inputs: [x, weights, bias], attributes }) => {
  checkFloats(x, weights, bias);
  return convolve(x, weights, bias, attributes);
});

export const ConvTranspose = operator([2, 3], ({ inputs: [x, weights, bias], attributes }) =>
  convolveTransposed([x, weights, bias], padsIn(attributes, spaceOf(x).length, true), attributes),
);

export const CausalConvWithState = operator(
  [2, 4],
  ({ inputs: [x, weights, bias, past], attributes }) =>
    convolveCausally([x, weights, bias, past], 1, attributes),
);
