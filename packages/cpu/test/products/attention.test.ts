import { describe, test } from 'vitest';
import {
  type Build,
  describeBuilds,
  kernel,
  LAYOUTS,
  type Layout,
  noise,
  type Operand,
  range,
  type Shape,
  sum,
} from './cases.js';

const IN_ORDER = [0, 1, 2, 3];
const ATTRIBUTES = {
  scale: 0.5,
  hiddenScore: '-Infinity',
  zeroes: 0,
  queryAxes: IN_ORDER,
  keyAxes: IN_ORDER,
  valueAxes: IN_ORDER,
};

interface Sizes {
  readonly queries: number;
  readonly keys: number;
  readonly depth: number;
  readonly valueDepth: number;
}

/** Two entries of four heads, which share two heads of keys and values. */
function operandsOf({ queries, keys, depth, valueDepth }: Sizes, layout: Layout = 'dense') {
  return [
    noise([2, 4, queries, depth], 1),
    noise([2, 2, keys, depth], 2),
    noise([2, 2, keys, valueDepth], 3),
    noise([2, 1, 1, keys], 4),
    { shape: [2, 1, 1, 1], at: () => 1, dtype: 'bool' as const },
  ].map((operand): Operand => ({ ...operand, layout }));
}

function attentionWith(attributes: object, operands: readonly Operand[], zeroes = 0) {
  const [queries, keys, values, bias, visible, later] = operands;
  const [batch, heads, queryCount, depth] = queries.shape;
  const keyCount = keys.shape[2];
  const weightsOf = ([entry, query, head]: Shape) => {
    const scores = range(keyCount).map((key) => {
      const term = (k: number) =>
        queries.at([entry, head, query, k]) * keys.at([entry, head >> 1, key, k]);
      const place = [entry, head, query, key];
      const score = visible.at(place) ? sum(depth, term) / 2 + bias.at(place) : -Infinity;
      return score + (later?.at(place) ?? 0);
    });
    const greatest = scores.reduce((a, b) => Math.max(a, b), -Infinity);
    const total = sum(keyCount, (key) => Math.exp(scores[key] - greatest));
    const isZeroed = zeroes === 2 ? Number.isNaN(total) : zeroes === 1 && greatest === -Infinity;
    return scores.map((score) => (isZeroed ? 0 : Math.exp(score - greatest) / total));
  };
  let weights: number[] = [];
  const at = (index: Shape) => {
    const [entry, , head, k] = index;
    if (k === 0) weights = weightsOf(index);
    return sum(keyCount, (key) => weights[key] * values.at([entry, head >> 1, key, k]));
  };
  const shape = [batch, queryCount, heads, values.shape[3]];
  return [{ step: kernel('attention', { ...attributes, zeroes }), operands, shape }, at] as const;
}

function testValues(build: Build, attributes: object) {
  const attention = attentionWith.bind(undefined, attributes);

  test.each([
    { queries: 1, keys: 270, depth: 19, valueDepth: 21 },
    { queries: 1, keys: 1100, depth: 2, valueDepth: 1 },
    { queries: 2, keys: 1, depth: 1, valueDepth: 1 },
    { queries: 7, keys: 101, depth: 8, valueDepth: 7 },
    { queries: 65, keys: 9, depth: 17, valueDepth: 18 },
    { queries: 33, keys: 97, depth: 1, valueDepth: 2 },
    { queries: 5, keys: 0, depth: 4, valueDepth: 3 },
    { queries: 9, keys: 0, depth: 4, valueDepth: 3 },
  ])('$queries queries and $keys keys agree in each layout', async (sizes) => {
    for (const layout of LAYOUTS) await build.expect(...attention(operandsOf(sizes, layout)), 1e-5);
  });

  test.each([1, 19, 51])('%i queries each have their own bias and mask', async (queries) => {
    const shape = [2, 4, queries, 115];
    const isCausal = ([, , query, key]: Shape) => Number(key <= 5 * query + 20);
    for (const layout of ['dense', 'transposed'] as const) {
      const operands = operandsOf({ queries, keys: 115, depth: 4, valueDepth: 3 })
        .with(3, { ...noise(shape, 5, (x) => 9 * x), layout })
        .with(4, { shape, at: isCausal, dtype: 'bool', layout });
      await build.expect(...attention(operands), 1e-5);
    }
  });

  test('the batch shares a second bias, wherever its elements lie', async () => {
    for (const layout of LAYOUTS) {
      const operands = operandsOf({ queries: 18, keys: 19, depth: 2, valueDepth: 2 });
      await build.expect(
        ...attention([...operands, { ...noise([1, 4, 18, 19], 6), layout }]),
        1e-5,
      );
    }
  });

  test('a bias that is mostly the same has each of its exceptions', async () => {
    const at = ([, head, query, key]: Shape) => {
      if (key === (query * 7 + head) % 45 && query % 11 === head) return 3;
      return key < 32 ? 0 : -2;
    };
    const operands = operandsOf({ queries: 35, keys: 45, depth: 2, valueDepth: 2 });
    await build.expect(...attention(operands.with(3, { shape: [2, 4, 35, 45], at })), 1e-5);
  });

  test.each(['bias', 'visible', 'later bias'])(
    'keys that the %s hides count only where they could show',
    async (hider) => {
      const sizes = { queries: 7, keys: 200, depth: 1, valueDepth: 2 };
      const shape = [2, 4, 7, 200];
      // In one head a query sees nothing, and in another it sees one key among the hidden.
      const isSeen = ([, head, query, key]: Shape) =>
        query === 3 && head === 1 ? false : key >> 6 === 1 || (head + query === 9 && key === 17);
      const mask = { shape, at: (index: Shape) => (isSeen(index) ? 0 : -(2 ** 127)) };
      const plain = operandsOf(sizes);
      const masked = {
        bias: plain.with(3, mask),
        visible: plain.with(4, { shape, at: (index) => Number(isSeen(index)), dtype: 'bool' }),
        'later bias': [...plain, mask],
      }[hider] as Operand[];
      await build.expect(...attention(masked), 1e-5);
      for (const at of [1, 2]) {
        const { shape, at: own } = masked[at];
        const spoiled = (index: Shape) => (index.join() === '1,1,150,0' ? Number.NaN : own(index));
        await build.expect(...attention(masked.with(at, { shape, at: spoiled })), 1e-5);
      }
    },
  );

  test.each([0, 1, 2])(
    'zeroes of %i says what a softmax of nothing or NaN gives',
    async (zeroes) => {
      for (const queries of [2, 6]) {
        const at = ([, head, query, key]: Shape) => {
          if (head === 1 && query === 1) return -Infinity;
          return head === 2 && key === 3 ? Number.NaN : 0;
        };
        const operands = operandsOf({ queries, keys: 9, depth: 4, valueDepth: 3 });
        const bias = { shape: [2, 4, queries, 9], at };
        await build.expect(...attention(operands.with(3, bias), zeroes), 1e-5);
      }
    },
  );

  // Keys repeat, so that their scores differ only by the bias.
  test.each([1, 6])('%i queries go on from round to round of many keys', async (queries) => {
    const [keyCount, depth] = [9000, 1000];
    const [values, bias] = [noise([1, 1, keyCount, 2], 3), noise([1, 1, 1, keyCount], 4)];
    const rising = { ...bias, at: (index: Shape) => Math.fround(bias.at(index) + index[3] / 4096) };
    const operands: Operand[] = [
      { shape: [1, 1, queries, depth], at: () => 0 },
      { ...noise([1, 1, 1, depth], 2), repeatedTo: [1, 1, keyCount, depth] },
      values,
      rising,
      { shape: [1, 1, 1, 1], at: () => 1, dtype: 'bool' },
    ];
    const weightOf = (key: number) => Math.exp(rising.at([0, 0, 0, key]));
    await build.expect(
      { step: kernel('attention', attributes), operands, shape: [1, queries, 1, 2] },
      ([, , , k]) =>
        sum(keyCount, (key) => weightOf(key) * values.at([0, 0, key, k])) / sum(keyCount, weightOf),
      1e-6,
    );
  });
}

describeBuilds((build) => {
  testValues(build, ATTRIBUTES);

  describe('steady', () => {
    const steady = { ...ATTRIBUTES, steady: true };
    testValues(build, steady);

    test.each([1, 9])('%i queries can stop at the last key that they see', async (queries) => {
      const isSeen = ([entry, , , key]: Shape) => Number(key < 70 + 60 * entry);
      const visible: Operand = { shape: [2, 1, 1, 200], at: isSeen, dtype: 'bool' };
      const plain = operandsOf({ queries, keys: 200, depth: 3, valueDepth: 70 }).with(4, visible);
      const [given, at] = attentionWith({ ...steady, stopsAtLastSeen: true }, plain);
      const padded = (index: Shape) =>
        isSeen([index[0], 0, 0, index[2]]) ? plain[2].at(index) : Number.NaN;
      const operands = plain.with(2, { ...plain[2], at: padded });
      await build.expect({ ...given, operands }, at, 1e-5);
    });
  });
});

describeBuilds(
  (build) => {
    test('refuses operands and attributes that do not fit', async () => {
      const [good] = attentionWith(
        ATTRIBUTES,
        operandsOf({ queries: 3, keys: 5, depth: 4, valueDepth: 2 }),
      );
      for (const [at, shape, message] of [
        [0, [4, 3, 4], 'a rank of 4'],
        [1, [2, 2, 5, 3], 'one depth'],
        [1, [2, 3, 5, 4], 'heads must divide'],
        [2, [2, 2, 4, 2], 'a value for each key'],
        [2, [1, 2, 5, 2], 'one batch size'],
        [3, [2, 1, 2, 5], 'must broadcast'],
        [4, [2, 1, 1, 1], 'wrong type'],
      ] as const) {
        const operands = good.operands.with(at, noise(shape, 1));
        await build.expectRefusal({ ...good, operands }, message);
      }
      for (const [change, message] of [
        [{ zeroes: 3 }, 'zeroes must be'],
        [{ keyAxes: [0, 1, 2, 4] }, 'each of 0 to 3'],
        [{ valueAxes: [0, 1, 2, 3, 3] }, 'each of 0 to 3'],
      ] as const) {
        const step = kernel('attention', { ...ATTRIBUTES, ...change });
        await build.expectRefusal({ ...good, step }, message);
      }
      await build.expectRefusal({ ...good, shape: [2, 4, 3, 2] }, 'result must be [2, 3, 4, 2]');
    });
  },
  { onlyBest: true },
);
