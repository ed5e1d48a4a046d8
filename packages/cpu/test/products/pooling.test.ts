import { test } from 'vitest';
import { describeBuilds, kernel, noise, type Shape } from './cases.js';
import { PADDINGS, placesOf, sliding, tapsOf } from './windows.js';

const REDUCERS = {
  maximum: (elements: number[]) => Math.max(...elements),
  add: (elements: number[]) => elements.reduce((sum, x) => sum + x, 0),
};

describeBuilds((build) => {
  test.each(PADDINGS)('finds nothing around %j', async (size, window, before, after) => {
    const x = {
      ...noise(size, 1, (x) => (x > 0.99 ? Number.NaN : x - 1)),
      layout: 'roomy' as const,
    };
    const space = size.slice(1, -1);
    const whole = space.map((length, axis) => before[axis] + length + after[axis]);
    const shape = [size[0], ...placesOf(whole, window), size[size.length - 1]];
    const elementsAt = ([image, ...rest]: Shape) =>
      tapsOf(rest, window)
        .map(({ source }) => source.map((at, axis) => at - before[axis]))
        .filter((place) => place.every((at, axis) => at >= 0 && at < space[axis]))
        .map((place) => x.at([image, ...place, rest[rest.length - 1]]));
    for (const [reducer, reduce] of Object.entries(REDUCERS)) {
      const step = kernel('pooling', { ...window, before, reducer });
      await build.expect({ step, operands: [x], shape }, (at) => reduce(elementsAt(at)), 1e-5);
    }
  });

  test('refuses what does not fit', async () => {
    for (const [change, shape, message] of [
      [{}, [2, 5, 4], '[1, 5, 4]'],
      [{}, [1, 5], 'each axis of space'],
      [{ before: [] }, [1, 5, 4], 'before must have'],
      [{ sizes: [65] }, [1, 5, 4], '64 taps'],
    ] as const) {
      const step = kernel('pooling', { ...sliding([3]), before: [1], reducer: 'add', ...change });
      await build.expectRefusal({ step, operands: [noise([1, 5, 4], 1)], shape }, message);
    }
  });
});
