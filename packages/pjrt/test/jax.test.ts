import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { serialize } from 'node:v8';
import type { HostTensor, Tensor } from '@tensorport/core';
import { exportJaxPrograms, type JaxPrograms } from '@tensorport/jax-programs';
import { whyPythonCannotRun } from '@tensorport/tooling';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { connect, floats, largestDifference, stablehlo } from './programs.js';

/** The first run installs JAX. */
const FIRST_RUN_TIMEOUT = 600_000;
const SHARDED = ['shardyProduct', 'gspmdProduct', 'shardMapProduct'] as const;

const obstacle = await whyPythonCannotRun();
let jax: JaxPrograms;

beforeAll(async () => {
  if (!obstacle) jax = await exportJaxPrograms();
}, FIRST_RUN_TIMEOUT);
beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));

function typesOf(tensors: readonly Pick<HostTensor, 'dtype' | 'shape'>[]) {
  return tensors.map(({ dtype, shape }) => ({ dtype, shape }));
}

async function expectValues(actual: Tensor[][], expected: HostTensor[][]) {
  expect(actual.map(typesOf)).toEqual(expected.map(typesOf));
  for (const [index, tensor] of actual.flat().entries()) {
    expect(largestDifference(await tensor.read(), expected.flat()[index].data)).toBeLessThan(1e-6);
  }
}

describe.for(['whileLoop', 'sort', 'gradientStep', 'donatingGradientStep', ...SHARDED] as const)(
  '%s',
  (name) => {
    test.for(['text', 'bytecode'] as const)(
      "gives JAX's values as %s, and again once saved and loaded",
      async (form) => {
        const { inputs, outputs, [form]: source } = jax[name];
        const client = await connect({ cpuDevices: inputs.length });
        using compiled = await client.compile(stablehlo(source), { partitions: inputs.length });
        expect(typesOf(compiled.inputs)).toEqual(typesOf(inputs[0]));
        expect(typesOf(compiled.outputs)).toEqual(typesOf(outputs[0]));
        const saved = await compiled.serialize();
        await expectValues(await compiled.runAcross(inputs), outputs);

        const other = await connect({ cpuDevices: inputs.length });
        using loaded = await other.loadExecutable(saved);
        await expectValues(await loaded.runAcross(inputs), outputs);
      },
    );

    test("gives JAX's values from the executable that jaxlib compiled", async () => {
      const { inputs, outputs, jaxlibExecutable: source } = jax[name];
      const client = await connect({ cpuDevices: inputs.length });
      using executable = await client.compile({ format: 'pjrt-executable', source });
      await expectValues(await executable.runAcross(inputs), outputs);
    });
  },
);

test('a sort can be saved after it has run', async () => {
  const client = await connect();
  using sort = await client.compile(stablehlo(jax.sort.bytecode));
  await sort.run(jax.sort.inputs[0]);
  using loaded = await client.loadExecutable(await sort.serialize());
  await expectValues(await loaded.runAcross(jax.sort.inputs), jax.sort.outputs);
});

test("a program annotated for GSPMD gives JAX's values under Shardy too", async () => {
  const { bytecode, inputs, outputs } = jax.gspmdProduct;
  const client = await connect({ cpuDevices: 4 });
  using product = await client.compile(stablehlo(bytecode), { partitions: 4, shardy: true });
  await expectValues(await product.runAcross(inputs), outputs);
});

test('donate_argnums consumes a tensor only in a run that donates it', async () => {
  const { bytecode, inputs, outputs } = jax.donatingGradientStep;
  const client = await connect();
  using step = await client.compile(stablehlo(bytecode));
  const tensors = await Promise.all(inputs[0].map((input) => client.tensor(input)));

  await expectValues([await step.run(tensors)], outputs);
  await expectValues([tensors], inputs);

  await expectValues([await step.run(tensors, { donate: tensors.slice(0, 2) })], outputs);
  await expect(tensors[0].read()).rejects.toMatchObject({ code: 'DISPOSED' });
  await expectValues([tensors.slice(2)], [inputs[0].slice(2)]);
});

describe('a mistake gets a coded error', () => {
  function attempt(source: string | Uint8Array, options: object, inputs: HostTensor[][]) {
    const { status, signal, stdout, stderr } = spawnSync(
      process.execPath,
      [join(import.meta.dirname, 'fixtures/try-program.mjs')],
      {
        input: serialize({ program: stablehlo(source), options, inputs }),
        encoding: 'utf8',
        timeout: 30_000,
      },
    );
    expect({ status, signal, stderr }).toEqual({ status: 0, signal: null, stderr: '' });
    return JSON.parse(stdout);
  }

  const refused = { code: 'COMPILE_FAILED' };

  test.for(SHARDED)('%s with two partitions', (name) => {
    expect(attempt(jax[name].bytecode, { partitions: 2 }, jax[name].inputs)).toMatchObject(refused);
  });

  test('shard_map with one partition', () => {
    const { bytecode, inputs } = jax.shardMapProduct;
    expect(attempt(bytecode, { partitions: 1 }, inputs)).toMatchObject(refused);
  });

  // Annotations alone leave a valid program over the whole arrays.
  test.for(['shardyProduct', 'gspmdProduct'] as const)('shards for an unsplit %s', (name) => {
    expect(attempt(jax[name].bytecode, { partitions: 1 }, jax[name].inputs)).toEqual({
      code: 'INVALID_ARGUMENT',
      message: expect.stringContaining('must be float32 [8, 12], but is float32 [4, 6]'),
    });
  });

  test.for(['shardyProduct', 'shardMapProduct'] as const)('%s without Shardy', (name) => {
    const { bytecode, inputs } = jax[name];
    expect(attempt(bytecode, { partitions: 4, shardy: false }, inputs)).toMatchObject(refused);
  });

  test('the flatbuffer of Exported.serialize() in place of bytecode', () => {
    expect(attempt(jax.sort.flatbuffer, {}, jax.sort.inputs)).toMatchObject(refused);
  });

  test('bytecode that is cut short', () => {
    const { bytecode, inputs } = jax.sort;
    expect(attempt(bytecode.subarray(0, bytecode.length / 2), {}, inputs)).toMatchObject(refused);
  });

  test('polymorphic shapes', () => {
    expect(attempt(jax.polymorphic, {}, [[floats([1, 4], [1, 2, 3, 4])]])).toMatchObject(refused);
  });

  test('a host callback', () => {
    expect(attempt(jax.hostCallback, {}, [[floats([4], [1, 2, 3, 4])]])).toMatchObject(refused);
  });
});
