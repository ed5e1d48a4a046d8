import { type DType, hostTensor } from '@tensorport/core';
import { expect, test } from 'vitest';
import { Writer } from '../writer.js';
import { describeBuilds, LAYOUTS, noise, type Operand, type Shape, sum } from './cases.js';

function dot(a: Operand, b: Operand) {
  const batchRank = b.shape.length - 2;
  const [depth, columns] = b.shape.slice(-2);
  const at = (index: Shape) => {
    const [left, right] = [[...index], [...index.slice(0, batchRank), 0, index[index.length - 1]]];
    return sum(depth, (k) => {
      left[left.length - 1] = right[batchRank] = k;
      return a.at(left) * b.at(right);
    });
  };
  const shape = a.shape.with(-1, columns);
  return [{ step: { kind: 'dot', batchRank }, operands: [a, b], shape }, at] as const;
}

describeBuilds((build) => {
  test.each([
    { rows: 1, depth: 1, columns: 1 },
    { rows: 1, depth: 790, columns: 261 },
    { rows: 2, depth: 19, columns: 7 },
    { rows: 37, depth: 53, columns: 1 },
    { rows: 9, depth: 5, columns: 1 },
    { rows: 13, depth: 21, columns: 35 },
    { rows: 5, depth: 800, columns: 18 },
    { rows: 150, depth: 17, columns: 83 },
  ])('$rows × $depth × $columns agrees in each layout', async ({ rows, depth, columns }) => {
    for (const [at, layout] of LAYOUTS.entries()) {
      const a = { ...noise([rows, depth], 1), layout: LAYOUTS[(at + 2) % LAYOUTS.length] };
      await build.expect(...dot(a, { ...noise([depth, columns], 2), layout }), 3e-5);
    }
  });

  test.each(['float64', 'int32'] as const)('%s is exact in each layout', async (dtype) => {
    const whole = (shape: Shape, seed: number) => noise(shape, seed, (x) => Math.round(x * 30));
    for (const layout of LAYOUTS) {
      const [a, b] = [whole([11, 790], 1), whole([790, 19], 2)];
      await build.expect(...dot({ ...a, dtype }, { ...b, dtype, layout }));
    }
  });

  test.each(LAYOUTS)('takes a %s batch, with several axes of rows or none', async (layout) => {
    const b = { ...noise([2, 3, 11, 6], 2), layout };
    await build.expect(...dot({ ...noise([2, 3, 2, 4, 11], 1), layout }, b), 1e-5);
    await build.expect(...dot({ ...noise([2, 3, 11], 1), layout }, b), 1e-5);
    await build.expect(...dot({ ...noise([2, 7, 11], 1), layout }, noise([2, 11, 1], 2)), 1e-5);
  });

  test('takes operands that repeat along the batch', async () => {
    const repeated = (shape: Shape, repeatedTo: Shape) => ({ ...noise(shape, 3), repeatedTo });
    for (const shape of [
      [2, 1, 9, 20],
      [1, 3, 9, 20],
      [1, 1, 1, 20],
    ]) {
      const b = repeated(shape, [2, 3, 9, 20]);
      const [given, at] = dot(noise([2, 3, 2, 9], 1), { ...b, shape: b.repeatedTo });
      await build.expect({ ...given, operands: [given.operands[0], b] }, at, 1e-5);
    }
  });

  test('an empty sum is 0, and subnormals and NaN stay', async () => {
    await build.expect(...dot(noise([7, 0], 1), noise([0, 70], 2)));
    await build.expect(...dot(noise([1, 0], 1), noise([0, 3], 2)));
    await build.expect(...dot(noise([0, 4], 1), noise([4, 3], 2)));
    const b = { shape: [2, 3], at: ([, column]: Shape) => [2 ** -140, Number.NaN, 1][column] };
    for (const rows of [1, 5]) await build.expect(...dot({ shape: [rows, 2], at: () => 2 }, b));
  });
});

describeBuilds(
  (build) => {
    const whole = (shape: Shape, seed: number, dtype: DType, most: number): Operand => ({
      ...noise(shape, seed, (x) => Math.round(Math.abs(x) * most)),
      dtype,
      layout: 'transposed',
    });

    test('a sum that is too deep for one task goes on from round to round', async () => {
      const [rows, depth, columns] = [130, 6000, 250];
      const a = { ...whole([rows, 1], 1, 'float32', 9), repeatedTo: [rows, depth] };
      const b = { ...whole([1, columns], 2, 'float32', 9), repeatedTo: [depth, columns] };
      const given = { step: { kind: 'dot', batchRank: 0 }, operands: [a, b] };
      await build.expect(
        { ...given, shape: [rows, columns] },
        ([row, column]) => depth * a.at([row, 0]) * b.at([0, column]),
      );
    });

    test.each([
      ['float64', (x) => x],
      ['int64', (x) => x],
      ['uint64', (x) => x],
      ['int32', (x) => x],
      ['int16', (x) => (x << 16) >> 16],
      ['uint8', (x) => x & 255],
      ['complex64', (x) => x],
    ] as [DType, (x: number) => number][])('%s is exact, and wraps', async (dtype, wrap) => {
      const [given, at] = dot(whole([2, 3, 800], 1, dtype, 30), whole([2, 800, 67], 2, dtype, 30));
      await build.expect(given, (index) => wrap(at(index)));
    });

    test.each([
      ['float16', 4096],
      ['bfloat16', 512],
    ] as const)('%s is summed in float32', async (dtype, depth) => {
      const ones = (shape: Shape) => ({ shape, dtype, at: () => 1 });
      await build.expect(...dot(ones([3, depth]), ones([depth, 2])));
    });

    test('complex numbers multiply as such', async () => {
      const writer = new Writer();
      const [a, b] = [writer.parameter('complex64', [2]), writer.parameter('complex64', [2, 1])];
      const product = writer.step({ kind: 'dot', batchRank: 0 }, [a, b], { shape: [1] });
      using executable = await build.clients[0].compile(writer.program(product));
      using results = await executable.run([
        hostTensor('complex64', [2], Float32Array.of(1, 2, 3, 4)),
        hostTensor('complex64', [2, 1], Float32Array.of(5, 6, 7, 8)),
      ]);
      expect([...(await results[0].read())]).toEqual([-18, 68]);
    });

    test('refuses operands that do not fit', async () => {
      const [good] = dot(noise([2, 3, 4], 1), noise([2, 4, 5], 2));
      const [a, b] = good.operands;
      for (const other of [noise([2, 3, 5], 2), noise([3, 4, 5], 2), noise([4], 2)]) {
        await build.expectRefusal({ ...good, operands: [a, other] }, 'cannot multiply');
      }
      for (const batchRank of [-1, -2, 0, 2]) {
        await build.expectRefusal({ ...good, step: { kind: 'dot', batchRank } }, 'batchRank');
      }
      await build.expectRefusal({ ...good, operands: [a, { ...b, dtype: 'int32' }] }, 'one dtype');
      await build.expectRefusal({ ...good, shape: [2, 3, 6] }, '[2, 3, 5]');
    });
  },
  { onlyBest: true },
);
