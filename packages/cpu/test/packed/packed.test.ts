import { type Client, type HostTensor, hostTensor } from '@tensorport/core';
import { whyPythonCannotRun } from '@tensorport/tooling';
import { expect, type TestContext, test } from 'vitest';
import { connect, failure } from '../clients.js';
import { describeBuilds, kernel, range, sum } from '../products/cases.js';
import { Writer } from '../writer.js';
import {
  GGUF_TYPES,
  ggufMatrices,
  halves,
  inputFor,
  type Matrix,
  ROWS,
  scaled,
} from './matrices.js';

const whyNoGguf = await whyPythonCannotRun();
const matrices: Record<string, Matrix> = whyNoGguf ? {} : await ggufMatrices();
const names = [...GGUF_TYPES];

function add(name: string, matrix: Matrix): void {
  names.push(name);
  matrices[name] = matrix;
}

add('float16', halves('float16', 1061));
add('bfloat16', halves('bfloat16', 75));
for (const blockSize of [16, 64]) {
  const plain = { bits: 4, zeroBytes: 0, roundsInput: false };
  add(
    `table4 in blocks of ${blockSize}`,
    scaled({ coding: 'table4', depth: 192, blockSize, ...plain }),
  );
}
for (const bits of [2, 4, 8]) {
  for (const [blockSize, zeroBytes, depth] of [
    [16, 1, 83],
    [16, 0, 16],
    [32, 0, 1061],
    [32, 4, 96],
    [128, 1, 300],
    [2048, 0, 2100],
  ]) {
    for (const roundsInput of [true, false]) {
      const attributes = {
        coding: 'nBits',
        depth,
        bits,
        blockSize,
        zeroBytes,
        roundsInput,
      } as const;
      add(Object.values(attributes).join(' '), scaled(attributes));
    }
  }
}

/** One that rounds its input, and needs no Python. */
const ROUNDING = 'nBits 96 4 32 4 true';

async function compileStep(
  client: Client,
  step: object,
  operands: readonly HostTensor[],
  type: object,
) {
  const writer = new Writer();
  const parameters = operands.map(({ dtype, shape }) => writer.parameter(dtype, shape));
  return client.compile(writer.program(writer.step(step, parameters, type)));
}

async function runStep(
  client: Client,
  step: object,
  operands: readonly HostTensor[],
  type: object,
) {
  using program = await compileStep(client, step, operands, type);
  const [result] = await program.run(operands);
  return result;
}

function panelsOf(client: Client, { attributes, parts, rowBytes }: Matrix, count = 1) {
  const type = { dtype: 'uint32', shape: [count, Math.ceil(ROWS / count / 32), rowBytes * 8] };
  return runStep(client, kernel('packedPanels', attributes), parts, type);
}

async function dense(client: Client, matrix: Matrix, x: number[], more = {}) {
  const rows = x.length / matrix.attributes.depth;
  using panels = await panelsOf(client, matrix);
  const operands = [hostTensor('float32', [rows, matrix.attributes.depth], x), panels];
  const step = kernel('packedDense', { ...matrix.attributes, ...more });
  using result = await runStep(client, step, operands, { shape: [rows, ROWS] });
  return result.read();
}

async function rowsOf(client: Client, matrix: Matrix, indices: number[]) {
  using panels = await panelsOf(client, matrix);
  const step = kernel('packedRows', { ...matrix.attributes, rows: ROWS });
  const type = { dtype: 'float32', shape: [indices.length, matrix.attributes.depth] };
  using result = await runStep(
    client,
    step,
    [hostTensor('int32', [indices.length], indices), panels],
    type,
  );
  return result.read();
}

async function experts(client: Client, matrix: Matrix, x: HostTensor, choices: number[]) {
  using panels = await panelsOf(client, matrix, 2);
  const shape = [choices.length / 2, 2];
  const operands = [x, hostTensor('int64', shape, choices), panels];
  const step = kernel('packedExperts', matrix.attributes);
  using result = await runStep(client, step, operands, { shape: [...shape, ROWS / 2] });
  return result.read();
}

/** The greatest error of a product, as a share of the sum of its terms' magnitudes. */
function errorOf(
  product: ArrayLike<number>,
  x: number[],
  { attributes: { depth }, weights }: Matrix,
): number {
  const errors = range((x.length / depth) * ROWS).map((at) => {
    const term = (k: number) =>
      x[Math.floor(at / ROWS) * depth + k] * weights[(at % ROWS) * depth + k];
    return Math.abs(product[at] - sum(depth, term)) / sum(depth, (k) => Math.abs(term(k)));
  });
  return Math.max(...errors);
}

function matrixOf(name: string, { skip }: TestContext): Matrix {
  skip(!matrices[name], whyNoGguf);
  return matrices[name];
}

test.for(names)('the rows of %s are exactly its weights', async (name, context) => {
  const matrix = matrixOf(name, context);
  const rows = await rowsOf(await connect(), matrix, range(ROWS));
  expect(rows.findIndex((weight, at) => weight !== matrix.weights[at])).toBe(-1);
});

describeBuilds((build) => {
  test.for(names)('multiplies by %s, alike for any rows and threads', async (name, context) => {
    const matrix = matrixOf(name, context);
    const [one, several] = build.clients;
    const { x, rounded } = inputFor(matrix, 5);
    const product = await dense(one, matrix, x);
    expect(errorOf(product, rounded, matrix)).toBeLessThan(1e-6);
    expect(await dense(one, matrix, x, { vnni: false })).toEqual(product);
    const first = await dense(one, matrix, x.slice(0, matrix.attributes.depth));
    expect(first).toEqual(product.slice(0, ROWS));
    const many = await dense(several, matrix, [].concat(...range(15).map(() => x)));
    expect(many.every((element, at) => element === product[at % product.length])).toBe(true);
  });

  test.for([2, 4, 8])('adds the greatest products of %i bits with no overflow', async (bits) => {
    const attributes = { coding: 'nBits', depth: 32, blockSize: 32, zeroBytes: 0 } as const;
    const matrix = scaled({ ...attributes, bits, roundsInput: true });
    matrix.parts[0].data.fill(255);
    matrix.parts[1].data.fill(1);
    const product = await dense(build.clients[0], matrix, Array(32).fill(-127), { vnni: false });
    expect(new Set(product)).toEqual(new Set([-127 * 32 * (2 ** (bits - 1) - 1)]));
  });

  test('keeps NaN to its own row, and takes rows of zeros and of tiny numbers', async () => {
    const x = [Number.NaN, 0, 1e-40].flatMap((first) => [first, ...Array(95).fill(0)]);
    const product = await dense(build.clients[0], matrices[ROUNDING], x);
    expect(product.slice(0, ROWS).every(Number.isNaN)).toBe(true);
    expect(product.slice(ROWS).every((element) => Math.abs(element) < 1e-36)).toBe(true);
  });
});

test.for(['Q4_K', 'IQ2_S', 'float16', ROUNDING])(
  'experts of %s give the columns of the matrices that were chosen',
  async (name, context) => {
    const matrix = matrixOf(name, context);
    const client = await connect({ threads: 3 });
    const { x } = inputFor(matrix, 6);
    const whole = await dense(client, matrix, x);
    for (const each of [1, 2]) {
      const choices = range(12 / each).map((slot) => Number(slot % 3 === 0));
      const input = hostTensor('float32', [6 / each, each, matrix.attributes.depth], x);
      const expected = choices.flatMap((expert, slot) => {
        const start = Math.floor((slot * each) / 2) * ROWS + (expert * ROWS) / 2;
        return [...whole.slice(start, start + ROWS / 2)];
      });
      expect([...(await experts(client, matrix, input, choices))]).toEqual(expected);
    }
  },
);

test('runs that step together get what each gets alone', async () => {
  const matrix = matrices.float16;
  const client = await connect({ threads: 2 });
  const panels = [await panelsOf(client, matrix), await panelsOf(client, matrix)];
  const inputs = range(40).map((run) => {
    const x = inputFor(matrix, 3).x.map((element) => element * run);
    return [hostTensor('float32', [3, matrix.attributes.depth], x), panels[Number(run % 8 === 0)]];
  });
  const step = kernel('packedDense', matrix.attributes);
  const program = await compileStep(client, step, inputs[0], { shape: [3, ROWS] });
  const run = async (operands) => (await program.run(operands))[0].read();
  const together = await Promise.all(inputs.map(run));
  for (const [at, operands] of inputs.entries()) expect(together[at]).toEqual(await run(operands));
});

test('refuses a row, an expert or a coding that there is not', async () => {
  const [client, matrix] = [await connect(), matrices.bfloat16];
  await expect(rowsOf(client, matrix, [ROWS])).rejects.toEqual(failure('INVALID_ARGUMENT', /86/));
  const x = hostTensor('float32', [1, 1, 75], inputFor(matrix, 1).x);
  await expect(experts(client, matrix, x, [0, 2])).rejects.toEqual(
    failure('INVALID_ARGUMENT', /no expert/),
  );
  await expect(dense(client, matrix, [], { coding: 'Q9' })).rejects.toEqual(
    failure('COMPILE_FAILED', /coding is unknown/),
  );
});
