// Operators whose sums or squares leave a float's range, while their inputs and results do not.

import { hostTensor } from '@tensorport/core';
import { expect } from 'vitest';
import { listOf, resultsOf, testOn } from './every-client.js';
import { count, FORMATS, misses } from './float-range.js';

/** Every float holds these exactly, times any power of two. */
const ROWS = [
  [0.75, -1, 0.5, 0.25],
  [1.5, 1.75, 1.25, 1.5],
  [1, 1, 1, 1],
];

const sum = (row) => row.reduce((total, x) => total + x);
const mean = (row) => sum(row) / row.length;
const norm = (row, p = 2) => sum(row.map((x) => Math.abs(x) ** p)) ** (1 / p);
const centered = (row) => row.map((x) => x - mean(row));
const pairs = (row) => [row.slice(0, 2), row.slice(2)];
const overRoot = (row, epsilon, unit) =>
  row.map((x) => x && x / Math.hypot(norm(row) / 2, Math.sqrt(epsilon) / unit));

const EPSILON = Math.fround(1e-5);
const standard = (row, unit) => overRoot(centered(row), EPSILON, unit);

/** `expected` takes a row as it is above, and the unit that the input has it in. */
function nodesFor(dtype, rowCount) {
  const filled = (length, value) =>
    listOf(
      dtype,
      count(length, () => value),
    );
  const lastAxis = { constants: [listOf('int64', [-1])] };
  const window = (p) => ({ attributes: { kernel_shape: [2], strides: [2], ...(p && { p }) } });
  const inUnits = (compute) => (row, unit) => [compute(row)].flat().map((x) => x * unit);
  const perChannel = [filled(rowCount, 1), filled(rowCount, 0)];
  return [
    ['LpNormalization', (row) => row.map((x) => x / norm(row))],
    ['LpNormalization', (row) => row.map((x) => x / norm(row, 1)), { attributes: { p: 1 } }],
    ['ReduceL2', inUnits(norm), lastAxis],
    ['ReduceMean', inUnits(mean), lastAxis],
    ['ReduceLogSum', (row, unit) => Math.log(sum(row)) + Math.log(unit), lastAxis],
    ['GlobalAveragePool', inUnits(mean)],
    ['GlobalLpPool', inUnits((row) => norm(row, 5)), { attributes: { p: 5 } }],
    ['AveragePool', inUnits((row) => pairs(row).map(mean)), window()],
    ...[2, 3].map((p) => [
      'LpPool',
      inUnits((row) => pairs(row).map((pair) => norm(pair, p))),
      window(p),
    ]),
    [(graph, x) => graph.apply('Mean', [x, x, x]), inUnits((row) => row)],
    ['LayerNormalization', standard, { constants: [filled(4, 1)] }],
    ['InstanceNormalization', standard, { constants: perChannel }],
    [
      'GroupNormalization',
      standard,
      { constants: perChannel, attributes: { num_groups: rowCount } },
    ],
    [
      'RMSNormalization',
      (row) => overRoot(row, 0, 1),
      { constants: [filled(4, 1)], attributes: { epsilon: { float: 0 } } },
    ],
    [
      'MeanVarianceNormalization',
      (row, unit) => centered(row).map((x) => x && x / (norm(centered(row)) / 2 + 1e-9 / unit)),
      { attributes: { axes: [2] } },
    ],
  ].map(([operator, expected, rest]) => ({ operator, expected, ...rest }));
}

for (const [dtype, clients] of Object.entries({
  float32: ['pjrt', 'iree', 'vulkan'],
  float64: ['pjrt'],
  float16: ['pjrt'],
})) {
  testOn(clients, `norms and means of ${dtype} hold for huge and tiny numbers`, async (on) => {
    const top = FORMATS[dtype].greatestExponent;
    const units = [1, 0.7, 0.5, 0, -0.5, -0.7, -0.9].map((part) => 2 ** Math.round(part * top));
    const rows = units.flatMap((unit) => ROWS.map((row) => [row, unit]));
    const values = rows.flatMap(([row, unit]) => row.map((x) => x * unit));
    const inputs = [hostTensor(dtype, [1, rows.length, 4], values)];
    const nodes = nodesFor(dtype, rows.length).map((node) => ({ ...node, inputs }));
    const results = await resultsOf(on, nodes);
    for (const [at, { operator, expected }] of nodes.entries()) {
      const wanted = rows.flatMap(([row, unit]) => expected(row, unit));
      expect.soft(misses(dtype, results[at], wanted, { units: 4 }), `${operator}`).toEqual([]);
    }
  });
}

testOn(
  ['pjrt', 'iree'],
  'exponentials and LRN take huge numbers, and a mean of integers does not wrap',
  async (on) => {
    const inputs = [hostTensor('float32', [3, 2], [3e38, -3e38, -3e38, -3e38, 1000, 1001])];
    const meanOf = (dtype, values) => ({
      operator: 'ReduceMean',
      inputs: [hostTensor(dtype, [values.length / 2, 2], values)],
      constants: [listOf('int64', [1])],
    });
    const channels = [3, 2 ** 70, 2 ** 127];
    const [softmax, logSoftmax, logSumExp, lrn, narrow, wide] = await resultsOf(on, [
      { operator: 'Softmax', inputs },
      { operator: 'LogSoftmax', inputs },
      { operator: 'ReduceLogSumExp', inputs, constants: [listOf('int64', [1])] },
      {
        operator: 'LRN',
        inputs: [hostTensor('float32', [1, 3, 1], channels)],
        attributes: { size: 1 },
      },
      meanOf('int32', [2 ** 31 - 1, 2 ** 31 - 3, -4, 1, 4, -1]),
      meanOf('int64', [2n ** 63n - 1n, 2n ** 63n - 1n, -(2n ** 63n), -1n]),
    ]);
    const weights = [1, 0, 0.5, 0.5, 1 / (1 + Math.E), Math.E / (1 + Math.E)];
    const expected = [
      ...weights,
      ...weights.map(Math.log),
      ...[3e38, -3e38, 1000 + Math.log(1 + Math.E)],
      ...channels.map((x) => x / (1 + 1e-4 * x * x) ** 0.75),
    ];
    const actual = [...softmax, ...logSoftmax, ...logSumExp, ...lrn];
    expect(misses('float32', actual, expected, { units: 4 })).toEqual([]);
    expect([narrow, wide]).toEqual([
      [2 ** 31 - 2, -1, 1],
      [2n ** 63n - 1n, -(2n ** 62n)],
    ]);
  },
);

testOn(['pjrt', 'iree'], 'equal numbers of any size are normalized to 0', async (on) => {
  const values = [1e7 / 3, 1e20, 1e30, 3e38].flatMap((x) => count(77, () => x));
  const [ones, zeros] = [1, 0].map((x) =>
    listOf(
      'float32',
      count(4, () => x),
    ),
  );
  const inputs = [hostTensor('float32', [1, 4, 7, 11], values)];
  const [y] = await resultsOf(on, [
    { operator: 'InstanceNormalization', inputs, constants: [ones, zeros] },
  ]);
  expect(y).toEqual(values.map(() => 0));
});
