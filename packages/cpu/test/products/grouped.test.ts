import { test } from 'vitest';
import { describeBuilds, kernel, noise, type Shape } from './cases.js';
import { CLAMPS, convolve, padded, remembered, sliding, tabulated } from './windows.js';

describeBuilds((build) => {
  test.each([
    ['a filter for each channel', [2, 9, 14, 21], 21, 21, sliding([3, 3]), [1, 1], [1, 1]],
    ['strides', [1, 11, 33, 16], 16, 16, sliding([3, 3], [2, 2]), [0, 0], [1, 1]],
    ['5 × 5', [1, 6, 7, 150], 150, 150, sliding([5, 5], [1, 2]), [2, 2], [2, 2]],
    ['7 × 7', [1, 5, 19, 17], 17, 17, sliding([7, 7]), [3, 3], [3, 3]],
    ['wide padding', [1, 2, 3, 16], 16, 16, sliding([2, 5], [3, 1]), [4, 14], [3, 13]],
    ['a long signal', [2, 290, 18], 18, 18, sliding([7], [2]), [6], [0]],
    ['a long line', [1, 3, 140, 16], 16, 16, sliding([3, 3]), [1, 1], [0, 1]],
    ['dilations', [2, 7, 31, 19], 19, 19, sliding([3, 5], [2, 1], [2, 3]), [3, 7], [2, 4]],
    ['groups of 4', [1, 7, 9, 20], 20, 5, sliding([3, 3]), [1, 1], [1, 1]],
    ['groups of 8', [1, 7, 15, 24], 24, 3, sliding([3, 3], [2, 2]), [1, 1], [1, 1]],
    ['groups of 3', [2, 5, 6, 12], 20, 4, sliding([2, 3], [1, 2], [2, 1]), [1, 2], [2, 0]],
    ['two filters a channel', [1, 5, 5, 9], 18, 9, sliding([3, 3]), [1, 1], [1, 1]],
    ['wide groups', [1, 12, 12, 48], 60, 2, sliding([3, 3]), [1, 1], [1, 1]],
    ['a long kernel', [1, 80, 90], 60, 2, sliding([16]), [8], [7]],
  ] as const)('agrees with %s', async (name, size, filters, groups, window, before, after) => {
    const x = tabulated({ ...noise(size, 1, (x) => 3 * x), layout: 'roomy' });
    const weights = tabulated(noise([...window.sizes, size[size.length - 1] / groups, filters], 2));
    const { shape, at } = convolve(padded(x, before, after), weights, window, groups);
    const [bias, factors] = [noise([filters], 3), noise(shape, 4)];
    const activation = build.kernels.grouped?.activations.relu6;
    const step = kernel('grouped', { ...window, groups, before, activation, tail: 'multiply' });
    const expected = (index: Shape) =>
      CLAMPS.relu6(at(index) + bias.at(index.slice(-1))) * factors.at(index);
    const given = { step, operands: [x, weights, bias, factors], shape };
    await build.expect(given, remembered(name, expected), 2e-4);
  });

  test('NaN stays in its group and its windows', async () => {
    const plain = noise([1, 5, 9, 16], 1);
    const x = { ...plain, at: (at: Shape) => (`${at}` === '0,2,3,5' ? Number.NaN : plain.at(at)) };
    const [weights, bias] = [noise([3, 3, 4, 16], 2), noise([16], 3, () => 0)];
    const { shape, at } = convolve(x, weights, sliding([3, 3]), 4);
    const step = kernel('grouped', { ...sliding([3, 3]), groups: 4, activation: 0 });
    await build.expect({ step, operands: [x, weights, bias], shape }, at, 1e-5);
  });

  test('refuses groups and biases that do not fit', async () => {
    for (const [groups, length, message] of [
      [0, 6, 'does not fit'],
      [3, 6, 'does not fit'],
      [2, 4, 'for each filter'],
    ] as const) {
      const step = kernel('grouped', { ...sliding([2]), groups, activation: 0 });
      const operands = [noise([1, 5, 4], 1), noise([2, 2, 6], 2), noise([length], 3)];
      await build.expectRefusal({ step, operands, shape: [1, 4, 6] }, message);
    }
  });
});
