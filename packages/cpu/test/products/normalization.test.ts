import { test } from 'vitest';
import { describeBuilds, kernel, LAYOUTS, noise, type Operand, type Shape, sum } from './cases.js';

const EPSILON = 2 ** -17;

function normalization(x: Operand, centers: boolean, residual?: Operand) {
  const length = x.shape[1];
  const [scale, bias] = [noise([length], 2), noise([length], 3)];
  const yAt = (index: Shape) => Math.fround(x.at(index) + (residual?.at(index) ?? 0));
  let [center, deviation] = [0, 0];
  const at = ([row, column]: Shape) => {
    if (column === 0) {
      center = centers ? sum(length, (k) => yAt([row, k])) / length : 0;
      deviation = Math.sqrt(sum(length, (k) => (yAt([row, k]) - center) ** 2) / length + EPSILON);
    }
    return ((yAt([row, column]) - center) / deviation) * scale.at([column]) + bias.at([column]);
  };
  const step = kernel('normalization', { epsilon: EPSILON, centers });
  const operands = [x, scale, bias, ...(residual ? [residual] : [])];
  return [{ step, operands, shape: x.shape }, at] as const;
}

describeBuilds((build) => {
  test.each([0, 1, 7, 48, 389])('rows of %i agree in each layout', async (length) => {
    for (const [at, layout] of LAYOUTS.entries()) {
      const [x, residual] = [1, 4].map((seed) => ({ ...noise([9, length], seed), layout }));
      await build.expect(...normalization(x, at % 2 === 0, at < 3 ? residual : undefined), 1e-5);
    }
  });

  test('a row that float32 cannot hold is computed in float64', async () => {
    const huge = noise([2, 21], 1, (x) => x * 2 ** 100);
    const flat = noise([2, 21], 1, (x) => Math.fround(10_000 + x));
    for (const x of [huge, flat]) await build.expect(...normalization(x, true), 1e-5);
  });
});

describeBuilds(
  (build) => {
    test('threads share a row that is too long for one task', async () => {
      await build.expect(...normalization(noise([1, 2 ** 20 + 5], 1), true), 1e-5);
    });

    test('refuses operands that do not fit', async () => {
      const [good] = normalization(noise([3, 4], 1), true, noise([3, 4], 4));
      for (const [at, shape, message] of [
        [0, [], 'a rank of 1'],
        [1, [5], 'x must be [3, 5]'],
        [2, [3], 'bias must be [4]'],
        [3, [2, 4], 'residual must be [3, 4]'],
      ] as const) {
        const operands = good.operands.with(at, noise(shape, 1));
        await build.expectRefusal({ ...good, operands }, message);
      }
      await build.expectRefusal({ ...good, shape: [4, 4] }, 'result must be [3, 4]');
    });
  },
  { onlyBest: true },
);
