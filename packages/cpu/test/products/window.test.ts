import { test } from 'vitest';
import { describeBuilds, LAYOUTS, noise, type Operand, type Shape } from './cases.js';
import { placesOf, type Sliding, sliding, tapsOf } from './windows.js';

const REDUCERS = {
  add: (a: number, b: number) => a + b,
  multiply: (a: number, b: number) => a * b,
  maximum: (a: number, b: number) => Math.max(a, b),
  minimum: (a: number, b: number) => Math.min(a, b),
};
type Reducer = keyof typeof REDUCERS;
const NAMES = Object.keys(REDUCERS) as Reducer[];

function pool(x: Operand, reducer: Reducer, window: Sliding) {
  const step = { kind: 'window', reducer, ...window };
  const at = (place: Shape) =>
    tapsOf(place, window)
      .map(({ source }) => x.at(source))
      .reduce(REDUCERS[reducer]);
  return [{ step, operands: [x], shape: placesOf(x.shape, window) }, at] as const;
}

const GEOMETRIES = [
  ['channels last', [2, 7, 6, 19], sliding([1, 3, 2, 1], [1, 2, 1, 1], [1, 1, 2, 1])],
  ['channels first', [1, 2, 5, 41], sliding([1, 1, 2, 3])],
  ['a stride of 2 along the last axis', [3, 70], sliding([2, 2], [1, 2])],
  ['a stride of 3 along the last axis', [2, 800], sliding([1, 2], [1, 3], [1, 2])],
  ['more taps than a slice', [3, 29, 30], sliding([1, 29, 30])],
  ['no axes', [], sliding([])],
  ['no places', [2, 3], sliding([1, 4])],
] as const;

describeBuilds((build) => {
  test.each(GEOMETRIES)('agrees with %s', async (_, shape, window) => {
    for (const [at, layout] of LAYOUTS.entries()) {
      const reducer = NAMES[at % NAMES.length];
      const x = noise(shape, at, (x) => (reducer === 'multiply' ? Math.fround(1 + x / 64) : x));
      await build.expect(...pool({ ...x, layout }, reducer, window), 2e-5);
    }
  });

  test.each(['maximum', 'minimum'] as const)('%s spreads NaN, and orders zeros', async (name) => {
    const edges = [Number.NaN, -0, 0, -Infinity, Infinity, 2 ** -149, -1];
    const pairs = {
      shape: [2, 7, 7],
      at: ([side, a, b]: Shape) => edges[side === 0 ? a : b],
    };
    for (const dtype of ['float32', 'float64'] as const) {
      await build.expect(...pool({ ...pairs, dtype }, name, sliding([2, 1, 1])));
    }
  });
});

describeBuilds(
  (build) => {
    test.each(['float16', 'float64', 'int16', 'int32', 'uint64'] as const)(
      '%s is exact',
      async (dtype) => {
        for (const [at, [, shape, window]] of GEOMETRIES.entries()) {
          const x = { ...noise(shape, at, (x) => Math.round(Math.abs(x) * 2)), dtype };
          const reducers = at === 4 ? NAMES.filter((name) => name !== 'multiply') : NAMES;
          for (const reducer of reducers) await build.expect(...pool(x, reducer, window));
        }
      },
    );

    test('refuses attributes that do not fit', async () => {
      const [good] = pool(noise([4, 5], 1), 'add', sliding([2, 2]));
      for (const [change, message] of [
        [{ sizes: [2, 0] }, 'from 1 up'],
        [{ sizes: [2] }, 'a stride for each size'],
        [sliding([2]), 'a size for each axis'],
        [{ sizes: [2, 3] }, '[3, 3]'],
        [{ reducer: 'divide' }, 'reducer'],
      ] as const) {
        await build.expectRefusal({ ...good, step: { ...good.step, ...change } }, message);
      }
    });
  },
  { onlyBest: true },
);
