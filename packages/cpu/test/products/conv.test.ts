import { test } from 'vitest';
import { describeBuilds, kernel, LAYOUTS, noise, type Operand, type Shape } from './cases.js';
import { CLAMPS, convolve, PADDINGS, padded, type Sliding, sliding } from './windows.js';

function conv(x: Operand, weights: Operand, window: Sliding, groups = 1) {
  const { shape, at } = convolve(x, weights, window, groups);
  const step = { kind: 'conv', groups, strides: window.strides, dilations: window.dilations };
  return [{ step, operands: [x, weights], shape }, at] as const;
}

describeBuilds((build) => {
  test.each([
    ['three channels', [2, 9, 8, 3], 20, 1, sliding([3, 3], [2, 1])],
    ['one axis', [1, 40, 5], 2, 1, sliding([4], [3], [2])],
    ['no axis', [7, 5], 4, 1, sliding([])],
    ['three axes', [1, 4, 5, 4, 2], 3, 1, sliding([2, 3, 2], [1, 1, 2], [2, 1, 1])],
    ['groups', [2, 5, 6, 12], 9, 3, sliding([2, 3])],
    ['two filters for each channel', [1, 5, 5, 4], 8, 4, sliding([3, 3])],
    ['a filter for each channel', [2, 7, 6, 37], 37, 37, sliding([3, 3], [2, 1], [1, 2])],
    ['more channels than a panel', [1, 4, 261], 261, 261, sliding([2])],
    ['more taps than a slice', [1, 30, 31, 2], 2, 2, sliding([29, 29])],
    ['more depth than a slice', [1, 5, 4, 90], 3, 1, sliding([3, 3])],
    ['one place', [1, 3, 3, 4], 5, 1, sliding([3, 3], [2 ** 52, 9])],
    ['no channels', [1, 3, 3, 0], 5, 1, sliding([2, 2])],
    ['no places', [1, 3, 3, 2], 5, 1, sliding([2, 2], [1, 1], [2 ** 52, 1])],
  ] as const)('agrees with %s', async (_, shape, filters, groups, window) => {
    const weights = noise([...window.sizes, shape[shape.length - 1] / groups, filters], 2);
    for (const layout of LAYOUTS) {
      const x = { ...noise(shape, 1), layout };
      await build.expect(...conv(x, { ...weights, layout }, window, groups), 3e-5);
    }
  });

  test.each(PADDINGS)(
    'depthwise imagines the zeros around %j',
    async (size, window, before, after) => {
      const x = { ...noise(size, 1), layout: 'roomy' as const };
      const channels = size[size.length - 1];
      const [weights, bias] = [noise([...window.sizes, 1, channels], 2), noise([channels], 3)];
      const { shape, at } = convolve(padded(x, before, after), weights, window, channels);
      const step = kernel('depthwise', { ...window, before, activation: 0 });
      const biased = (index: Shape) => at(index) + bias.at(index.slice(-1));
      await build.expect({ step, operands: [x, weights, bias], shape }, biased, 1e-5);
    },
  );

  test.each(['none', 'relu', 'relu6'] as const)('depthwise adds a bias, then %s', async (name) => {
    const window = sliding([3, 2], [1, 2]);
    const [x, weights] = [noise([1, 6, 7, 21], 1, (x) => 8 * x), noise([3, 2, 1, 21], 2)];
    const bias = noise([21], 3);
    const { shape, at } = convolve(x, weights, window, 21);
    const activation = build.kernels.depthwise?.activations[name];
    await build.expect(
      { step: kernel('depthwise', { ...window, activation }), operands: [x, weights, bias], shape },
      (index) => CLAMPS[name](at(index) + bias.at(index.slice(-1))),
      1e-5,
    );
  });
});

describeBuilds(
  (build) => {
    test.each(['float16', 'float64', 'int32', 'int64'] as const)('%s is exact', async (dtype) => {
      const whole = (shape: number[]) => ({
        ...noise(shape, 1, (x) => Math.round(Math.abs(x) * 5)),
        dtype,
      });
      await build.expect(...conv(whole([2, 5, 4, 6]), whole([2, 3, 3, 4]), sliding([2, 3]), 2));
      await build.expect(...conv(whole([1, 9, 3]), whole([2, 1, 3]), sliding([2], [2], [3]), 3));
    });

    test('refuses operands and attributes that do not fit', async () => {
      const [good] = conv(noise([1, 5, 4], 1), noise([2, 2, 6], 2), sliding([2]), 2);
      const [x] = good.operands;
      for (const [change, message] of [
        [{ groups: 0 }, 'does not fit'],
        [{ groups: 1 }, 'does not fit'],
        [{ groups: 4 }, 'does not fit'],
        [{ strides: [0] }, 'from 1 up'],
        [{ dilations: [-1] }, 'from 1 up'],
        [{ dilations: [] }, 'a dilation for each stride'],
        [{ strides: [1, 1], dilations: [1, 1] }, 'does not fit'],
        [{ dilations: [2] }, '[1, 3, 6]'],
      ] as const) {
        await build.expectRefusal({ ...good, step: { ...good.step, ...change } }, message);
      }
      await build.expectRefusal({ ...good, operands: [x, noise([0, 2, 6], 2)] }, 'not be empty');
      const step = kernel('depthwise', { ...sliding([2]), activation: 0 });
      const operands = [...good.operands, noise([2], 3)];
      await build.expectRefusal({ ...good, step, operands }, 'for each channel');
    });
  },
  { onlyBest: true },
);
