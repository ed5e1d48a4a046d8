// Convolutions that are large enough to take fewer multiplications.

import { test } from 'vitest';
import { describeBuilds, kernel, noise, type Operand, type Shape } from './cases.js';
import { dense } from './layers.js';
import { padded, remembered, sliding, tabulated } from './windows.js';

const SQUARE = sliding([3, 3]);

describeBuilds((build) => {
  test.each([
    ['3 × 3', [2, 11, 14, 19], 21, SQUARE, [1, 1], [1, 1]],
    ['no padding', [1, 14, 13, 32], 70, SQUARE, [0, 0], [0, 0]],
    ['many tiles', [1, 47, 50, 16], 16, SQUARE, [2, 0], [0, 3]],
    ['many weights', [2, 7, 8, 150], 70, SQUARE, [1, 1], [1, 1]],
    ['dilations', [1, 15, 23, 24], 17, sliding([3, 3], [1, 1], [2, 3]), [2, 3], [2, 3]],
    ['strides', [1, 17, 17, 96], 96, sliding([3, 3], [2, 2]), [1, 1], [1, 1]],
    ['3 taps', [2, 70, 35], 33, sliding([3]), [1], [1]],
    ['5 taps', [1, 101, 35], 33, sliding([5], [1], [3]), [12], [0]],
    ['7 taps', [1, 99, 41], 33, sliding([7]), [3], [3]],
    ['11 taps', [1, 84, 130], 66, sliding([11]), [5], [5]],
    ['3 taps and a stride', [1, 200, 130], 64, sliding([3], [2]), [0], [0]],
    ['1 × 7', [1, 4, 20, 40], 33, sliding([1, 7]), [0, 3], [0, 3]],
  ] as const)('agrees with %s', async (name, shape, columns, window, before, after) => {
    const x = tabulated({ ...noise(shape, 1), layout: 'roomy' });
    const weights = tabulated(noise([...window.sizes, shape[shape.length - 1], columns], 2));
    const layer = { x: padded(x, before, after), weights, window, activation: 'relu' } as const;
    const { given, attributes, biased } = dense(build.kernels.dense, layer);
    const [residual, factors] = [noise(given.shape, 4), noise(given.shape, 5)];
    const more = { before: [0, ...before], residual: true, tail: 'multiply' };
    await build.expect(
      {
        ...given,
        step: kernel('dense', { ...attributes, ...more }),
        operands: [...given.operands.with(0, x), residual, factors],
      },
      remembered(
        name,
        (index) => Math.max(biased(index) + residual.at(index), 0) * factors.at(index),
      ),
      2e-4,
    );
  });

  test.each([Number.NaN, Infinity, 1e30])('%f reaches only its own windows', async (odd) => {
    const plain = noise([1, 10, 10, 16], 1);
    const at = (index: Shape) => (index.join() === '0,4,5,3' ? odd : plain.at(index));
    const [x, weights]: Operand[] = [tabulated({ ...plain, at }), noise([3, 3, 16, 16], 2)];
    const { given, biased } = dense(build.kernels.dense, { x, weights, window: SQUARE });
    await build.expect(given, remembered(`${odd}`, biased), 1e-5);
  });
});
