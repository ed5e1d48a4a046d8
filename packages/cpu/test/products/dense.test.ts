import { type DenseKernel, hostTensor } from '@tensorport/core';
import { expect, test } from 'vitest';
import { Writer } from '../writer.js';
import {
  describeBuilds,
  kernel,
  LAYOUTS,
  noise,
  type Operand,
  type Shape,
  sum,
  tabulate,
} from './cases.js';
import { ACTIVATIONS, dense } from './layers.js';
import { CLAMPS, PADDINGS, padded, sliding } from './windows.js';

describeBuilds((build) => {
  test.each([
    { rows: 1, depth: 3, columns: 1, activation: 'none' },
    { rows: 4, depth: 9, columns: 70, activation: 'gelu' },
    { rows: 23, depth: 40, columns: 47, activation: 'relu6' },
    { rows: 7, depth: 1600, columns: 20, activation: 'relu' },
    { rows: 147, depth: 40, columns: 270, activation: 'none' },
    { rows: 9, depth: 0, columns: 17, activation: 'relu' },
    { rows: 0, depth: 4, columns: 17, activation: 'none' },
  ] as const)('$rows × $depth × $columns with $activation agrees', async (sizes) => {
    const { rows, depth, columns, activation } = sizes;
    const [x, weights] = [noise([rows, depth], 1, (x) => 2 * x), noise([depth, columns], 2)];
    const { given, biased } = dense(build.kernels.dense, { x, weights, activation });
    await build.expect(given, (index) => ACTIVATIONS[activation](biased(index)), 1e-4);
  });

  test.each(LAYOUTS)('slides over a %s x, and adds a residual', async (layout) => {
    const { given, attributes, biased } = dense(build.kernels.dense, {
      x: { ...noise([2, 7, 8, 3], 1), layout },
      weights: noise([2, 3, 3, 21], 2),
      window: sliding([2, 3], [1, 2], [2, 1]),
      activation: 'relu',
    });
    const residual = { ...noise(given.shape, 4), layout };
    const step = kernel('dense', { ...attributes, residual: true });
    await build.expect(
      { ...given, step, operands: [...given.operands, residual] },
      (index) => CLAMPS.relu(biased(index) + residual.at(index)),
      1e-5,
    );
  });

  test.each(PADDINGS)('imagines the zeros around %j', async (shape, window, before, after) => {
    const x = { ...noise(shape, 1), layout: 'roomy' as const };
    const weights = noise([...window.sizes, shape[shape.length - 1], 18], 2);
    const layer = { x: padded(x, before, after), weights, window };
    const { given, attributes, biased } = dense(build.kernels.dense, layer);
    const step = kernel('dense', { ...attributes, before: [0, ...before] });
    await build.expect({ ...given, step, operands: given.operands.with(0, x) }, biased, 3e-5);
  });

  test('denseBfloat16 agrees', async () => {
    const exact = (x: number) => Math.round(x * 64) / 64;
    const [x, weights] = [noise([11, 1600], 1, exact), noise([1600, 19], 2, exact)];
    const { given, biased } = dense(build.kernels.denseBfloat16, { x, weights });
    await build.expect(given, biased, 1e-5);
  });

  test('denseInt8 is exact, and scales its sums', async () => {
    const x = noise([9, 3200], 1, (x) => Math.floor(128 * x) + 128);
    const weights = noise([3200, 19], 2, (x) => Math.floor(128 * x));
    const { given, sums, bias } = dense(build.kernels.denseInt8, { x, weights });
    const columnSum = ([column]: Shape) => sum(3200, (k) => weights.at([k, column]));
    const zeros = noise([9], 4, (x) => Math.floor(128 * x) + 128);
    const [columnScales, rowScales] = [noise(bias.shape, 5), noise([9], 6, (x) => x / 2 ** 16)];
    const operands: Operand[] = [
      ...given.operands,
      { shape: bias.shape, dtype: 'int32', at: columnSum },
      columnScales,
      { ...zeros, dtype: 'int32', layout: 'spaced' },
      rowScales,
    ];
    const exact = ([row, at]: Shape) => sums([row, at]) - zeros.at([row]) * columnSum([at]);
    await build.expect({ ...given, operands, dtype: 'int32' }, exact);
    const scaled = ([row, at]: Shape) =>
      exact([row, at]) * rowScales.at([row]) * columnScales.at([at]) + bias.at([at]);
    await build.expect({ ...given, operands }, scaled, 1e-6);
  });

  test.each([19, 96])('denseInt8 takes off the zero points of %i columns', async (width) => {
    const x = noise([7, 24], 1, (x) => Math.floor(128 * x) + 128);
    const weights = noise([24, width], 2, (x) => Math.floor(128 * x));
    const { given, bias } = dense(build.kernels.denseInt8, { x, weights });
    const zeros = noise(bias.shape, 4, (x) => Math.floor(128 * x));
    const scales = noise(bias.shape, 5);
    const operands: Operand[] = [
      ...given.operands,
      { shape: bias.shape, dtype: 'int32', at: ([at]) => sum(24, (k) => weights.at([k, at])) },
      scales,
      { shape: [], dtype: 'int32', at: () => 77 },
      { shape: [], at: () => 2 ** -16 },
      { shape: [7], dtype: 'int32', at: ([row]) => sum(24, (k) => x.at([row, k]) - 77) },
      { ...zeros, dtype: 'int32' },
    ];
    const exact = ([row, at]: Shape) =>
      sum(24, (k) => (x.at([row, k]) - 77) * (weights.at([k, at]) - zeros.at([at])));
    const real = (index: Shape) =>
      exact(index) * 2 ** -16 * scales.at(index.slice(1)) + bias.at(index.slice(1));
    const { attributes } = given.step as { attributes: object };
    const caseOf = (activation: number) => ({
      ...given,
      operands,
      step: kernel('denseInt8', { ...attributes, shifted: true, activation }),
    });
    await build.expect({ ...caseOf(0), dtype: 'int32' }, exact);
    await build.expect(caseOf(0), real, 1e-6);
    await build.expect(caseOf(1), (index) => Math.max(real(index), 0), 1e-6);
    for (const [at, name] of [
      [5, 'rowZeros'],
      [7, 'rowTotals'],
      [8, 'columnZeros'],
    ] as const) {
      const wrong = operands.with(at, { shape: [3], dtype: 'int32', at: () => 0 });
      await build.expectRefusal({ ...caseOf(0), operands: wrong }, `${name} must be`);
    }
  });

  test('runs that step together get the bits that each gets alone', async () => {
    const [client] = build.clients;
    const own = client.kernels.dense as DenseKernel;
    const layer = dense(own, { x: noise([0, 800], 1), weights: noise([800, 90], 2) });
    const constants = layer.given.operands.slice(1);
    const writer = new Writer(1);
    const x = writer.parameter('float32', [{ at: 0 }, 800]);
    const shared = constants.map(({ shape }) => writer.parameter('float32', shape));
    const y = writer.step(layer.given.step, [x, ...shared], { shape: [{ at: 0 }, 90] });
    using executable = await client.compile(writer.program(y));
    const hostOf = ({ shape, at }: Operand) => hostTensor('float32', shape, tabulate(shape, at));
    const [weights, other, bias] = await Promise.all(
      [constants[0], noise(constants[0].shape, 9), constants[1]].map((x) =>
        client.tensor(hostOf(x)),
      ),
    );
    const requests = await Promise.all(
      [40, 21, 33, 26, 50, 29, 45, 22].map(async (rows, at) => [
        await client.tensor(hostTensor('int64', [1], [rows])),
        await client.tensor(hostOf(noise([rows, 800], at))),
        at === 5 ? other : weights,
        bias,
      ]),
    );
    const run = async (inputs: (typeof requests)[number]) =>
      (await executable.run(inputs))[0].read();
    const alone = [];
    for (const inputs of requests) alone.push(await run(inputs));
    const batchCount = () => client.devices[0].memoryStats().runtime?.batches as number;
    const runCount = () => client.devices[0].memoryStats().runtime?.runs as number;
    const lead = runCount() - batchCount();
    // Whether runs meet depends on timing.
    while (runCount() - batchCount() === lead) {
      expect(await Promise.all(requests.map(run))).toEqual(alone);
    }
  });
});

describeBuilds(
  (build) => {
    test('refuses operands and attributes that do not fit', async () => {
      const { given, attributes } = dense(build.kernels.dense, {
        x: noise([1, 5, 4], 1),
        weights: noise([2, 4, 6], 2),
        window: sliding([2]),
      });
      for (const [change, message] of [
        [{ activation: 4 }, 'activation'],
        [{ sizes: [1] }, 'an axis for each'],
        [{ sizes: [1, 1] }, 'weights must be'],
        [{ strides: [1, 2] }, 'must lie inside x'],
        [{ dilations: [1, 2 ** 62] }, 'must lie inside x'],
        [{ strides: [0, 1] }, 'from 1 up'],
        [{ before: [0] }, 'before must have'],
        [{ before: [0, 2 ** 60] }, 'too large'],
        [{ before: [0, 1], sizes: [1, 65] }, '64 taps'],
        [{ residual: true }, 'operands'],
      ] as const) {
        const step = kernel('dense', { ...attributes, ...change });
        await build.expectRefusal({ ...given, step }, message);
      }
      for (const [at, operand, message] of [
        [0, noise([4], 1), 'a rank of 2'],
        [0, { ...noise([1, 5, 4], 1), dtype: 'int32' }, 'wrong type'],
        [2, noise([6], 1), 'bias must be'],
      ] as const) {
        const operands = given.operands.with(at, operand);
        await build.expectRefusal({ ...given, operands }, message);
      }
      await build.expectRefusal({ ...given, shape: [1, 4, 200] }, 'weights must be');
      await build.expectRefusal({ ...given, dtype: 'int32' }, 'wrong type');
    });
  },
  { onlyBest: true },
);
