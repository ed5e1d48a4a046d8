import { type CompileOptions, createClient, type HostTensor } from '@tensorport/core';
import { afterAll } from 'vitest';
import iree from '../../src/index.js';

export const client = await createClient(iree, { driver: 'local-sync' });
afterAll(() => client.dispose());

export const stablehlo = (source: string | Uint8Array) => ({ format: 'stablehlo', source });

export const valuesOf = (tensors) =>
  Promise.all(tensors.map(async (tensor) => Array.from(await tensor.read())));

/** Compiles a program, runs it once, and gives its results as plain arrays. */
export async function evaluate(
  source: string | Uint8Array,
  inputs: HostTensor[],
  { on = client, ...options }: CompileOptions & { on?: typeof client } = {},
) {
  using executable = await on.compile(stablehlo(source), options);
  using outputs = await executable.run(inputs);
  return await valuesOf(outputs);
}
