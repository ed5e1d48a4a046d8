import { type DenseKernel, type HostTensor, hostTensor } from '@tensorport/core';
import { expect, test } from 'vitest';
import {
  BEST_BUILD,
  type Case,
  countOf,
  describeEachBuild,
  expectCases,
  expectRefusals,
  indicesOf,
  marks,
  offsetOf,
  programOf,
  type Shape,
  zeros,
} from './kernel-calls.js';
import { connect, floats, largestDifference, multiply, noise } from './programs.js';

/** Φ(x) by its Taylor series, which has no terms that cancel. */
function normalDistribution(x: number) {
  if (!(Math.abs(x) < 9)) return x > 0 ? 1 : 0;
  let sum = 0;
  for (let n = 1, term = x; Math.abs(term) > 1e-17; n += 2, term *= (x * x) / n) sum += term;
  return 0.5 + (sum * Math.exp((-x * x) / 2)) / Math.sqrt(2 * Math.PI);
}

const ACTIVATIONS = {
  none: (x: number) => x,
  relu: (x: number) => Math.max(x, 0),
  gelu: (x: number) => (x === -Infinity ? 0 : x * normalDistribution(x)),
};

interface Layer {
  /** The shape of x. */
  readonly shape: Shape;
  readonly columns: number;
  readonly sizes?: Shape;
  readonly strides?: Shape;
  readonly dilations?: Shape;
  readonly isValid?: (row: number[]) => boolean;
}

const matrix = (rows: number, depth: number, columns: number) => ({
  shape: [rows, depth],
  columns,
});

const LAYERS: Layer[] = [
  // Every count of rows that a tile can be left with, and columns around each vector's width.
  ...[1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 63, 64, 65].map((columns, index) =>
    matrix(index + 1, 3 * index + 1, columns),
  ),
  matrix(0, 5, 7),
  matrix(5, 0, 7),
  matrix(5, 7, 0),
  // Several slices of depth, and several blocks of rows and of columns.
  matrix(7, 768, 49),
  matrix(7, 769, 130),
  matrix(13, 3101, 19),
  matrix(133, 31, 257),
  matrix(1, 800, 301),
  { ...matrix(150, 70, 200), isValid: ([row]) => row % 7 !== 2 },
  { ...matrix(4, 6, 5), isValid: () => false },
  { shape: [3, 9, 10], columns: 21, isValid: ([entry, place]) => place < 4 * entry },
  // Windows: one long run, taps apart, taps over several slices, and none that fits.
  { shape: [2, 11, 3], columns: 5, sizes: [1, 4], strides: [1, 2] },
  { shape: [2, 7, 8, 5], columns: 17, sizes: [1, 3, 2], strides: [1, 2, 1], dilations: [1, 1, 3] },
  { shape: [1, 6, 7, 3], columns: 9, sizes: [1, 3, 3], isValid: ([, y, x]) => y < 2 && x < 3 },
  { shape: [1, 4, 5, 401], columns: 18, sizes: [1, 3, 3] },
  { shape: [1, 5, 6, 401], columns: 6, sizes: [1, 3, 3], dilations: [1, 2, 2] },
  { shape: [1, 3, 4, 5, 2], columns: 3, sizes: [1, 2, 2, 2], strides: [1, 1, 2, 3] },
  { shape: [1, 2, 4], columns: 3, sizes: [1, 3] },
];

/** Where each row's window lies among the positions of x. A row that is skipped has none. */
function windowsOf(layer: Layer) {
  const space = layer.shape.slice(0, -1);
  const ones = space.map(() => 1);
  const { sizes = ones, strides = ones, dilations = ones, isValid = () => true } = layer;
  const rows = space.map((length, axis) =>
    Math.max(Math.ceil((length - (sizes[axis] - 1) * dilations[axis]) / strides[axis]), 0),
  );
  const windows = indicesOf(rows).map((row) => {
    const placeOf = (tap: Shape) => tap.map((at, a) => row[a] * strides[a] + at * dilations[a]);
    return isValid(row) ? indicesOf(sizes).map((tap) => offsetOf(placeOf(tap), space)) : [];
  });
  return { space, rows, windows, valid: marks(rows, isValid), sizes, strides, dilations };
}

type Fill = (count: number, seed: number) => Float32Array;

/** The call's first operands, and each row's sums of `(x - zero) * weights`. */
function productOf(kernel: DenseKernel, layer: Layer, fill: Fill, zeroOf = (_row: number) => 0) {
  const { space, rows, windows, valid, ...attributes } = windowsOf(layer);
  const { panelWidth, depthPerStep } = kernel;
  const [depth, taps, columns] = [layer.shape.at(-1), countOf(attributes.sizes), layer.columns];
  const [x, weights] = [fill(countOf(layer.shape), 1), fill(taps * depth * columns, 2)];
  const sums = windows.map((window, row) => {
    const line = window.flatMap((place) => [...x.subarray(place * depth, (place + 1) * depth)]);
    const centered = Float32Array.from(line, (value) => value - zeroOf(row));
    return window.length > 0 ? multiply(centered, weights, [1, line.length, columns]) : undefined;
  });

  const padded = Math.ceil(depth / depthPerStep) * depthPerStep;
  const input = new Array(countOf(space) * padded).fill(kernel.dtype.includes('int') ? 255 : NaN);
  for (const place of new Set(windows.flat())) {
    for (let k = 0; k < padded; k++)
      input[place * padded + k] = k < depth ? x[place * depth + k] : 0;
  }
  const panels = Math.ceil(columns / panelWidth);
  const shape = [panels, (taps * padded) / depthPerStep, panelWidth, depthPerStep];
  const packed = new Array(countOf(shape)).fill(0);
  weights.forEach((weight, at) => {
    const [k, column] = [Math.floor(at / columns), at % columns];
    const along = Math.floor(k / depth) * padded + (k % depth);
    const whole = [Math.floor(column / panelWidth), Math.floor(along / depthPerStep)];
    packed[offsetOf([...whole, column % panelWidth, along % depthPerStep], shape)] = weight;
  });
  const operands: HostTensor[] = [
    hostTensor(kernel.dtype, [...space, padded], input),
    valid,
    hostTensor(kernel.weightDType, shape, packed),
  ];
  const caseOf = (
    more: HostTensor[],
    activation: string,
    finish: (sum: number, row: number, column: number) => number,
    dtype: 'float32' | 'int32' = 'float32',
  ): Case => ({
    name: `${JSON.stringify(layer)}, ${activation}`,
    call: {
      target: kernel.target,
      operands: [...operands, ...more],
      attributes: { ...attributes, activation: { int32: kernel.activations[activation] } },
      result: { dtype, shape: [...rows, columns] },
    },
    expected: sums.flatMap((line, row) =>
      Array.from(
        { length: columns },
        (_, column) => line && ACTIVATIONS[activation](finish(line[column], row, column)),
      ),
    ),
  });
  return { rows, weights, width: panels * panelWidth, caseOf };
}

/** Fractions that bfloat16 holds exactly. */
const coarse: Fill = (count, seed) => noise(count, seed).map((x) => Math.round(x * 127) / 256);
const fine: Fill = (count, seed) => noise(count, seed).map((x) => x / 2);
const codes: Fill = (count, seed) =>
  noise(count, seed).map((x) => Math.floor(x * 127.9) + (seed === 1 ? 128 : 0));

const activationFor = (position: number) => Object.keys(ACTIVATIONS)[position % 3];

function floatCase(kernel: DenseKernel, layer: Layer, fill: Fill, activation: string) {
  const { width, caseOf } = productOf(kernel, layer, fill);
  const bias = noise(width, 3);
  return caseOf([floats([width], bias)], activation, (sum, _, column) => sum + bias[column]);
}

/** With no activation it asks for the sums themselves, in int32. */
function integerCase(kernel: DenseKernel, layer: Layer, fill: Fill, activation?: string) {
  const zeroOf = (row: number) => [0, 255, 131][row % 3];
  const { rows, weights, width, caseOf } = productOf(kernel, layer, fill, zeroOf);
  const columnSums = new Int32Array(width);
  weights.forEach((weight, at) => {
    columnSums[at % layer.columns] += weight;
  });
  const bias = noise(width, 3);
  const [columnScales, rowScales] = [width, countOf(rows)].map((count) =>
    noise(count, 4).map((x) => x / 100),
  );
  const more = [
    floats([width], bias),
    hostTensor('int32', [width], columnSums),
    floats([width], columnScales),
    hostTensor('int32', rows, [...rowScales.keys()].map(zeroOf)),
    floats(rows, rowScales),
  ];
  const scaled = (sum: number, row: number, column: number) =>
    sum * rowScales[row] * columnScales[column] + bias[column];
  return activation ? caseOf(more, activation, scaled) : caseOf(more, 'none', (x) => x, 'int32');
}

describeEachBuild((kernels) => {
  test.for([
    ['dense', fine],
    ['denseBfloat16', coarse],
  ] as const)('%s agrees with plain arithmetic', ([name, fill]) =>
    expectCases(
      kernels,
      (client) =>
        LAYERS.map((layer, at) => floatCase(client.kernels[name], layer, fill, activationFor(at))),
      3e-5,
    ),
  );

  test('denseInt8 is exact, even for the extreme codes', () => {
    const extremes = [-128, 127].map(
      (weight): Fill =>
        (count, seed) =>
          new Float32Array(count).fill(seed === 1 ? 255 : weight),
    );
    return expectCases(
      kernels,
      ({ kernels: { denseInt8 } }) => [
        ...LAYERS.map((layer) => integerCase(denseInt8, layer, codes)),
        ...extremes.map((fill) => integerCase(denseInt8, matrix(3, 60_001, 2), fill)),
      ],
      0,
    );
  });

  test('denseInt8 applies its scales, bias and activation', () =>
    expectCases(
      kernels,
      ({ kernels: { denseInt8 } }) =>
        LAYERS.slice(8, 20).map((x, at) => integerCase(denseInt8, x, codes, activationFor(at))),
      1e-5,
    ));

  test('NaN and infinity stay in their own rows', () => {
    const fill: Fill = (_, seed) =>
      Float32Array.from(seed === 1 ? [NaN, Infinity, -Infinity, 2 ** 100, -(2 ** 100), 0] : [1, 1]);
    return expectCases(
      kernels,
      ({ kernels: { dense, denseBfloat16 } }) =>
        [dense, denseBfloat16].flatMap((kernel) =>
          Object.keys(ACTIVATIONS).map((name) => floatCase(kernel, matrix(6, 1, 2), fill, name)),
        ),
      1e-6,
    );
  });

  test('operands that do not fit are refused', async () => {
    const client = await connect({ kernels });
    const { dense, denseInt8 } = client.kernels;
    const width = dense.panelWidth;
    const result = (...shape: number[]) => ({ result: { dtype: 'float32', shape } as const });
    await expectRefusals(client, floatCase(dense, matrix(2, 3, 5), fine, 'none').call, [
      [{ 2: zeros([1, 4, width, 1]) }, `must be [1, 3, ${width}, 1], but is [1, 4, ${width}, 1]`],
      [result(2, width + 1), 'weights must be [2, 3,'],
      [result(3, 5), 'result must be [2, 5], but is [3, 5]'],
      [{ result: { dtype: 'int32', shape: [2, 5] } }, 'the result has the wrong type'],
      [{ 3: zeros([3]) }, `bias must be [${width}], but is [3]`],
      [{ 0: zeros([6]) }, 'rank'],
      [{ 0: zeros([2, 3], 'int32') }, 'wrong type'],
      [{ 0: zeros([1, 3]) }, 'must lie inside x'],
      [{ attributes: { strides: [2] } }, 'must lie inside x'],
      [{ attributes: { strides: [0] } }, 'must be 1 or more'],
      [{ attributes: { sizes: [1, 1] } }, 'must have an axis for each'],
      [{ attributes: { sizes: [2 ** 40], dilations: [2] } }, `weights must be [1, ${3 * 2 ** 40},`],
      [{ attributes: { sizes: [2 ** 62] } }, 'too large'],
      [{ attributes: { activation: { int32: 3 } } }, 'activation must be'],
    ]);
    await expectRefusals(client, integerCase(denseInt8, matrix(2, 4, 5), codes).call, [
      [{ 0: zeros([2, 3], denseInt8.dtype) }, 'whole steps'],
      [{ 4: zeros([width]) }, 'columnSums is missing, or has the wrong type'],
      [{ 6: zeros([1], 'int32') }, 'rowZeros must be [2], but is [1]'],
    ]);
  });

  test('a saved executable finds it, on a client that offers no kernels', async () => {
    const [client, other] = [await connect({ kernels }), await connect({ kernels: 'none' })];
    const { call, expected } = floatCase(client.kernels.dense, matrix(9, 40, 70), fine, 'gelu');
    const executable = await client.compile(programOf([call]));
    const loaded = await other.loadExecutable(await executable.serialize());
    const [result] = await loaded.run(call.operands);
    expect(largestDifference(await result.as('float32').read(), expected)).toBeLessThan(3e-5);
  });
});

test('a client offers the best build that the CPU can run', async () => {
  expect((await connect()).kernels.dense).toEqual({
    target: `tensorport_dense_${BEST_BUILD}`,
    dtype: 'float32',
    weightDType: 'float32',
    panelWidth: expect.any(Number),
    depthPerStep: 1,
    activations: { none: 0, relu: 1, gelu: 2 },
  });
});
