// The steps of dense layers, and their values in plain arithmetic.

import type { DenseKernel } from '@tensorport/core';
import { type Case, kernel, noise, type Operand, type Shape, sum, tabulate } from './cases.js';
import { CLAMPS, convolve, type Sliding, sliding } from './windows.js';

/** x Φ(x), with Φ by Simpson's rule. */
function gelu(x: number) {
  const weightOf = (at: number) => (at % 200 === 0 ? 1 : 2 + 2 * (at % 2));
  const area = sum(201, (at) => weightOf(at) * Math.exp(-(((x * at) / 200) ** 2) / 2)) * (x / 600);
  return x * (0.5 + area / Math.sqrt(2 * Math.PI));
}

export const ACTIVATIONS = { ...CLAMPS, gelu };

interface Layer {
  readonly x: Operand;
  readonly weights: Operand;
  readonly window?: Sliding;
  readonly activation?: keyof typeof ACTIVATIONS;
}

/** `[...taps, K, N]` as `[panels, steps, panelWidth, depthPerStep]`, for a K of whole steps. */
function packed({ shape, at }: Operand, { panelWidth, depthPerStep, weightDType }: DenseKernel) {
  const columns = shape[shape.length - 1];
  const rows = tabulate(shape.slice(0, -1), (index) => index);
  return {
    shape: [Math.ceil(columns / panelWidth), rows.length / depthPerStep, panelWidth, depthPerStep],
    dtype: weightDType,
    at: ([panel, step, lane, part]: Shape) => {
      const column = panel * panelWidth + lane;
      return column < columns ? at([...rows[step * depthPerStep + part], column]) : 0;
    },
  };
}

/** The step of a layer, its plain sums, and its bias. */
export function dense(description: DenseKernel | undefined, layer: Layer) {
  const own = description as DenseKernel;
  const { x, weights, window = sliding([]), activation = 'none' } = layer;
  const { shape, at } = convolve(x, weights, window);
  const matrix = packed(weights, own);
  const bias = noise([matrix.shape[0] * own.panelWidth], 3);
  const attributes = {
    activation: own.activations[activation],
    ...sliding([1, ...window.sizes], [1, ...window.strides], [1, ...window.dilations]),
  };
  const given: Case = {
    step: kernel(own.target, attributes),
    operands: [{ ...x, dtype: own.dtype }, matrix, bias],
    shape,
    dtype: 'float32',
  };
  const biased = (index: Shape) => at(index) + bias.at(index.slice(-1));
  return { given, attributes, sums: at, biased, bias };
}
