// The linear models, support vector machines and transforms of features.

import { hostTensor } from '@tensorport/core';
import { drawsFor, seedsUpTo } from '@tensorport/test-kit/draws';
import { expect, test } from 'vitest';
import { expectAsPeer, resultsOf, TRANSFORMS } from './classical-nodes.js';
import { failure, onCpu } from './peer.js';

const DTYPES = ['float32', 'float64', 'int32', 'int64'];
const CLASSIFIED = ['int64', 'float32'];
const seeds = seedsUpTo(onCpu ? 40 : 2);

function kitFor(seed) {
  const draws = drawsFor(seed);
  const width = draws.int(1, 5);
  return {
    draws,
    width,
    floats: (count, least = -1) => ({ floats: draws.list(count, () => draws.float(least, 1)) }),
    rows: (dtype = 'float32') =>
      draws.filled([draws.int(1, 6), width], dtype, () =>
        dtype.startsWith('int') ? draws.int(-2, 2) : draws.float(-2, 2),
      ),
    labels: (count) => draws.list(count, (at) => 5 - 3 * at),
    // PROBIT magnifies the rounding of a score, and the trees' exact scores test it.
    transform: () => draws.pick(TRANSFORMS.slice(0, -1)),
  };
}

test.each(seeds)('linear models agree with the peer, seed %i', async (seed) => {
  const { draws, width, floats, rows, labels, transform } = kitFor(`linear ${seed}`);
  const count = draws.int(1, 4);
  const shared = { coefficients: floats(count * width), post_transform: transform() };
  await expectAsPeer([
    {
      operator: 'LinearRegressor',
      inputs: [rows()],
      attributes: { ...shared, targets: count, intercepts: draws.maybe(floats(count)) },
    },
    {
      operator: 'LinearClassifier',
      inputs: [rows(draws.pick(DTYPES))],
      attributes: {
        ...shared,
        intercepts: floats(count),
        classlabels_ints: labels(Math.max(count, 2)),
        multi_class: draws.flag(),
      },
      outputs: CLASSIFIED,
    },
  ]);
});

test.each(seeds)('support vector machines agree with the peer, seed %i', async (seed) => {
  const { draws, width, floats, rows, labels, transform } = kitFor(`machine ${seed}`);
  const counts = draws.list(draws.int(2, 4), () => draws.int(1, 3));
  const total = counts.reduce((sum, count) => sum + count);
  const pairs = (counts.length * (counts.length - 1)) / 2;
  const shared = {
    kernel_type: draws.pick(['LINEAR', 'POLY', 'RBF', 'SIGMOID']),
    kernel_params: { floats: [0.3, draws.float(-1, 1), draws.int(1, 4)] },
    post_transform: transform(),
  };
  const vectors = { ...shared, support_vectors: floats(total * width) };
  const classifier = (attributes) => ({
    operator: 'SVMClassifier',
    inputs: [rows(draws.pick(DTYPES))],
    attributes: { classlabels_ints: labels(counts.length), ...attributes },
    outputs: CLASSIFIED,
  });
  const regressor = (attributes) => ({
    operator: 'SVMRegressor',
    inputs: [rows()],
    attributes: { rho: floats(1), one_class: draws.flag(), ...attributes },
  });
  const pairwise = {
    ...vectors,
    vectors_per_class: counts,
    coefficients: floats((counts.length - 1) * total),
    rho: floats(pairs),
  };
  await expectAsPeer([
    classifier(pairwise),
    classifier({
      ...pairwise,
      prob_a: floats(pairs, -4),
      prob_b: floats(pairs),
      post_transform: 'NONE',
    }),
    classifier({
      ...shared,
      coefficients: floats(counts.length * width, -draws.flag()),
      rho: floats(1),
    }),
    regressor({ ...vectors, n_supports: total, coefficients: floats(total) }),
    regressor({ ...shared, coefficients: floats(width) }),
  ]);
});

test.each(seeds)('transforms of features agree with the peer, seed %i', async (seed) => {
  const { draws, width, floats, rows } = kitFor(`features ${seed}`);
  const [count, dtype, real] = [
    draws.pick([1, width]),
    draws.pick(DTYPES),
    draws.pick(DTYPES.slice(0, 2)),
  ];
  const gaps = draws.filled([3, width], 'float32', () => draws.pick([Number.NaN, 1, 2]));
  const indices = draws.filled(draws.shape(draws.int(1, 2)), 'int64', () =>
    draws.int(0, width - 1),
  );
  const replaced = { float: draws.pick([Number.NaN, 2]) };
  const whole = {
    imputed_value_int64s: draws.list(count, (at) => at + 7),
    replaced_value_int64: 1,
  };
  const parts = [draws.tensor([2, 3], dtype), draws.tensor([2, 2, 2], dtype)];
  const metric = draws.pick(['euclidean', 'sqeuclidean']);
  const nodes = [
    ['Scaler', [rows(dtype)], { offset: floats(count), scale: floats(count) }],
    ['Normalizer', [rows(dtype)], { norm: draws.pick(['MAX', 'L1', 'L2']) }],
    ['Imputer', [gaps], { imputed_value_floats: floats(count), replaced_value_float: replaced }],
    ['Imputer', [rows('int64')], whole, ['int64']],
    ['Binarizer', [rows()], { threshold: draws.maybe({ float: 0.5 }) }],
    [
      'ArrayFeatureExtractor',
      [draws.tensor([...draws.shape(draws.int(0, 2)), width], dtype), indices],
      {},
      [dtype],
    ],
    ['FeatureVectorizer', parts, { inputdimensions: [draws.int(1, 5), draws.int(1, 5)] }],
    ['com.microsoft.CDist', [rows(real), rows(real)], { metric }, [real]],
  ];
  await expectAsPeer(
    nodes.map(([operator, inputs, attributes, outputs]) => ({
      operator,
      inputs,
      attributes,
      outputs,
    })),
    { absolute: 1e-4 },
  );
});

test('a radial kernel keeps its digits far from the origin', async () => {
  const attributes = {
    kernel_type: 'RBF',
    kernel_params: { floats: [1, 0, 0] },
    n_supports: 1,
    support_vectors: { floats: [10_001, 20_002] },
    coefficients: { floats: [1] },
    rho: { floats: [0] },
  };
  const inputs = [hostTensor('float32', [1, 2], [10_001, 20_003])];
  const [{ data }] = Object.values(
    await resultsOf([{ operator: 'SVMRegressor', inputs, attributes }]),
  );
  expect(data[0]).toBeCloseTo(Math.exp(-1), 6);
});

test.each([
  ['LinearRegressor', { targets: 2, coefficients: { floats: [1, 2, 3] } }, 'do not make 2 vectors'],
  ['LinearClassifier', { coefficients: { floats: [1, 2] } }, 'no labels'],
  [
    'SVMClassifier',
    { classlabels_ints: [1, 2], vectors_per_class: [2 ** 40, 1] },
    '"rho" must list 1',
  ],
  ['Scaler', { scale: { floats: [1, 2] } }, '"offset" must list 2'],
])('%s with %j is a bad file', async (operator, attributes, text) => {
  const inputs = [hostTensor('float32', [1, 2], [1, 2])];
  await expect(resultsOf([{ operator, inputs, attributes }])).rejects.toMatchObject(
    failure('BAD_FILE', text),
  );
});
