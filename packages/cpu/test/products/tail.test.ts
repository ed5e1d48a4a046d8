import { test } from 'vitest';
import { describeBuilds, kernel, noise, type Operand, type Shape } from './cases.js';
import { ACTIVATIONS, dense } from './layers.js';

const logistic = (x: number) => 1 / (1 + Math.exp(-x));
const number = (value: number): Operand => ({ shape: [], at: () => value });

const STAGES: Record<string, (x: number, ...operands: number[]) => number> = {
  add: (x, y) => x + y,
  multiply: (x, y) => x * y,
  divide: (x, y) => x / y,
  maximum: Math.max,
  minimum: Math.min,
  leakyRelu: (x, slope) => (x < 0 ? x * slope : x),
  logistic,
  gelu: ACTIVATIONS.gelu,
  tanhGelu: (x) => x * logistic(Math.sqrt(8 / Math.PI) * (x + 0.044715 * x ** 3)),
  silu: (x, slope) => x * logistic(x * slope),
  hardSwish: (x, slope, offset, top) => x * Math.min(Math.max(x * slope + offset, 0), top),
};

type Stage = readonly [name: string, ...operands: Operand[]];

/** A layer's case and its values, with a tail. */
function withTail(layer: ReturnType<typeof dense>, stages: readonly Stage[]) {
  const tail = stages.map(([name]) => name).join(' ');
  const operands = [...layer.given.operands, ...stages.flatMap(([, ...own]) => own)];
  const step = kernel('dense', { ...layer.attributes, tail });
  const at = (index: Shape) =>
    stages.reduce(
      (x, [name, ...own]) =>
        STAGES[name](x, ...own.map((y) => y.at(index.slice(index.length - y.shape.length)))),
      layer.biased(index),
    );
  return [{ ...layer.given, step, operands }, at] as const;
}

describeBuilds((build) => {
  const layerOf = (rows: number, columns: number, depth = 3) =>
    dense(build.kernels.dense, { x: noise([rows, depth], 1), weights: noise([depth, columns], 2) });

  test.each([
    [1, 1, 3],
    [1, 150, 3],
    [19, 21, 3],
    [150, 270, 1],
    [9, 17, 800],
  ])('%i rows of %i take every kind of operand', async (rows, columns, depth) => {
    const large = (shape: Shape) => noise(shape, 7, (x) => 2 + x);
    const tails: Stage[][] = [
      [
        ['multiply', noise([columns], 4)],
        ['add', { ...noise([rows, columns], 5), layout: 'transposed' }],
        ['leakyRelu', { ...noise([columns], 6), layout: 'spaced' }],
        ['divide', large([columns])],
        ['maximum', number(-0.25)],
      ],
      [
        ['silu', number(1)],
        ['divide', large([rows, columns])],
        ['minimum', noise([rows, columns], 8)],
      ],
    ];
    for (const tail of tails) {
      await build.expect(...withTail(layerOf(rows, columns, depth), tail), 1e-4);
    }
  });

  test.each<Stage>([
    ['logistic'],
    ['tanhGelu'],
    ['silu', number(1)],
    ['silu', number(1.702)],
    ['hardSwish', number(1 / 6), number(0.5), number(1)],
    ['leakyRelu', number(0.1)],
    ['maximum', number(Number.NaN)],
    ['minimum', number(3)],
  ])('%s holds over the whole range', async (...stage) => {
    const edges = [Number.NaN, Infinity, -Infinity, 3e38, -3e38, 88.5, -88.5, -89, 200, -1e10];
    const spread: Operand = { shape: [200], at: ([at]) => edges[at] ?? (at - 100) / 7 };
    await build.expect(...withTail(layerOf(2, 200), [['add', spread], stage]), 1e-6);
  });

  test('gelu may follow another stage', async () => {
    await build.expect(...withTail(layerOf(9, 20), [['multiply', number(2)], ['gelu']]), 1e-5);
  });

  test('refuses a tail that does not fit', async () => {
    const tails: [Stage[], string][] = [
      [[['tangent']], 'tail'],
      [Array(13).fill(['logistic']), 'at most 12'],
      [[['add']], 'operands'],
      [[['add', noise([4], 1)]], 'its tail'],
      [[['add', noise([1, 5], 1)]], 'its tail'],
      [[['silu', noise([5], 1)]], 'its tail'],
      [[['add', { ...number(1), dtype: 'int8' }]], 'its tail'],
    ];
    for (const [tail, message] of tails) {
      await build.expectRefusal(withTail(layerOf(4, 5), tail)[0], message);
    }
  });
});
