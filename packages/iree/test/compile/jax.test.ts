import { createClient } from '@tensorport/core';
import { exportJaxPrograms, type JaxPrograms } from '@tensorport/jax-programs';
import pjrt from '@tensorport/pjrt';
import { whyPythonCannotRun } from '@tensorport/tooling';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { client, evaluate, stablehlo, valuesOf } from './programs.js';

/** The first run installs JAX. */
const FIRST_RUN_TIMEOUT = 600_000;

const obstacle = await whyPythonCannotRun();
const xla = await createClient(pjrt);
let jax: JaxPrograms;

beforeAll(async () => {
  if (!obstacle) jax = await exportJaxPrograms();
}, FIRST_RUN_TIMEOUT);
beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));
afterAll(() => xla.dispose());

const near = (arrays) => arrays.map((array) => Array.from(array, (x) => expect.closeTo(x, 5)));

test.for([
  ['whileLoop', 'text'],
  ['whileLoop', 'bytecode'],
  ['sort', 'text'],
  ['sort', 'bytecode'],
  ['donatingGradientStep', 'bytecode'],
] as const)(
  '%s as %s agrees with JAX and PJRT, also once saved and loaded',
  async ([name, form]) => {
    const { inputs, outputs, [form]: source } = jax[name];
    const tensors = await Promise.all(inputs[0].map((input) => client.tensor(input)));
    using compiled = await client.compile(stablehlo(source));
    using loaded = await client.loadExecutable(await compiled.serialize());
    const onXla = await evaluate(source, inputs[0], { on: xla });
    for (const executable of [compiled, loaded]) {
      using results = await executable.run(tensors);
      expect(await valuesOf(results)).toEqual(near(outputs[0].map(({ data }) => data)));
      expect(await valuesOf(results)).toEqual(near(onXla));
    }
    expect(await valuesOf(tensors)).toEqual(inputs[0].map(({ data }) => [...data]));
  },
);

test('a callback into Python is a compile error', () =>
  expect(client.compile(stablehlo(jax.hostCallback))).rejects.toMatchObject({
    code: 'COMPILE_FAILED',
  }));
