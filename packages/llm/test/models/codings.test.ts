import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Client, createClient } from '@tensorport/core';
import { GGML_TYPES } from '@tensorport/core/backend';
import { concat, constant, packedRows } from '@tensorport/graph/ir';
import { buildModel } from '@tensorport/graph/trace';
import { whyPythonCannotRun } from '@tensorport/tooling';
import { expect, it } from 'vitest';
import { blockCoding } from '../../src/checkpoint/codings/index.js';
import { readFloats, writtenBy } from './small-models.js';

const [ROWS, DEPTH] = [6, 512];
const CHOSEN = [5, 0, 3, 1, 2, 4, 3];
/** No file has weights of these, which ggml rounds a layer's input to. */
const OF_INPUTS = ['Q8_1', 'Q8_K'];
/** gguf-py cannot decode these. */
const NEWEST = ['Q1_0', 'Q2_0'];
const TYPES = Object.values(GGML_TYPES)
  .filter(({ name, dtype }) => !dtype && ![...OF_INPUTS, ...NEWEST].includes(name))
  .map(({ name }) => name);

/** For each type the chosen rows of its bytes, all from one program. */
async function decoded(client: Client, matrices: [string, Uint8Array][], chosen = CHOSEN) {
  await using model = await buildModel(
    {
      inputs: { indices: { dtype: 'int32', shape: ['count'] } },
      outputs: { rows: { dtype: 'float32', shape: ['count', matrices.length * DEPTH] } },
      *build({ indices }) {
        yield;
        const each = matrices.map(([type, bytes]) => {
          const part = constant({ dtype: 'uint8', shape: [ROWS, bytes.length / ROWS], bytes });
          const coding = blockCoding(type);
          return packedRows({ coding, depth: DEPTH, parts: [part], roundsInput: true }, indices);
        });
        return { rows: concat(each, 1) };
      },
    },
    client,
  );
  const indices = { dtype: 'int32', shape: [chosen.length], data: Int32Array.from(chosen) };
  using rows = (await model.run({ indices })).rows;
  const all = await rows.read();
  return matrices.map((_, at) => chosen.map((_, row) => rowOf(all, row * matrices.length + at)));
}

function rowOf(numbers: Float32Array, row: number): Float32Array {
  return numbers.subarray(row * DEPTH, (row + 1) * DEPTH);
}

it.for([
  ['cpu', { kernels: 'none' }],
  ['cpu', {}],
  ['pjrt', {}],
  ['iree', {}],
] as const)('decodes every type as gguf-py does on %s %o', async ([name, options], { skip }) => {
  const reason = await whyPythonCannotRun();
  if (reason) skip(reason);
  const folder = await writtenBy('formats', 'write_blocks', TYPES);
  await using client = await createClient((await import(`@tensorport/${name}`)).default, options);
  const read = async (type) => [
    type,
    new Uint8Array(await readFile(join(folder, `${type}.bytes`))),
  ];
  const results = await decoded(client, await Promise.all(TYPES.map(read)));
  for (const [at, type] of TYPES.entries()) {
    const expected = await readFloats(join(folder, `${type}.floats`));
    const wrong = CHOSEN.flatMap((row, place) =>
      [...rowOf(expected, row)].filter((number, column) => number !== results[at][place][column]),
    );
    expect.soft(wrong.length, type).toBe(0);
  }
});

it.each([
  ['Q1_0', 128, [0.5, -0.5, -0.5, 0.5, 0.5, 0.5, -0.5, -0.5]],
  ['Q2_0', 64, [0, 0.5, 1, -0.5, 0, 0.5, 1, -0.5]],
])('decodes %s from its lowest bits up', async (type, blockLength, eight) => {
  const halfScale = [0x00, 0x38];
  const block = [...halfScale, ...Array(16).fill(0b0011_1001)];
  const blocks = Array((ROWS * DEPTH) / blockLength).fill(block);
  await using client = await createClient((await import('@tensorport/cpu')).default, {
    kernels: 'none',
  });
  const [[row]] = await decoded(client, [[type, Uint8Array.from(blocks.flat())]], [2]);
  expect([...row]).toEqual(Array.from({ length: DEPTH }, (_, at) => eight[at % 8]));
});
