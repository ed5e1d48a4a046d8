import { mkdtempSync, readdirSync, readlinkSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient } from '@tensorport/core';
import { HeldMemory } from '@tensorport/core/backend';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { useTensorRtDouble } from '@tensorport/tensorrt-double';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import tensorrt, { type PrecisionOptions, type TensorRtProgram } from '../src/index.js';

const double = await useTensorRtDouble({ flavour: 'enterprise' });
let folder: string;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'tensorport-plans-'));
  vi.stubEnv('TENSORPORT_COMPILE_CACHE', join(folder, 'cache'));
});

afterEach(() => {
  rmSync(folder, { recursive: true });
  double.reset();
  double.verify();
});

const graph = new GraphBuilder();
graph.weight({ dtype: 'float32', shape: [4], external: { location: 'w.bin', length: 16 } }, 'w');
graph.node('Identity', [graph.input('x', 'float32', [4])], ['y']);
graph.output('y', 'float32', [4]);

type Settings = { ofClient?: PrecisionOptions; ofCompile?: PrecisionOptions };

/** Compiles on a new client, and says where the plan came from. */
async function compile(
  externalData: TensorRtProgram['externalData'],
  { ofClient, ofCompile }: Settings = {},
): Promise<string> {
  double.reset();
  await using client = await createClient(tensorrt, ofClient);
  await client.compile({ format: 'onnx', source: graph.toModel(), externalData }, ofCompile);
  if (double.count('buildSerializedNetwork') === 0) return 'cached';
  return double.count('buildWithTf32') > 0 ? 'built with TF32' : 'built';
}

/** Longer than a slice, and alike but for the last byte. */
const weights = (last: number): Uint8Array => new Uint8Array(3e6).fill(last, -1);

test('a plan is named by the content of its external data, and not by its size, time or place', async () => {
  const stored = (bytes: Uint8Array, time: number) => {
    writeFileSync(join(folder, 'w.bin'), bytes);
    utimesSync(join(folder, 'w.bin'), time, time);
    return { folder };
  };
  expect(await compile(stored(weights(1), 1000))).toBe('built');
  expect(await compile(stored(weights(2), 1000))).toBe('built');
  expect(await compile(stored(weights(1), 2000))).toBe('cached');
  expect(await compile({ contents: { 'w.bin': weights(2) } })).toBe('cached');
  const pieces = [weights(2).subarray(0, 2 ** 20), weights(2).subarray(2 ** 20)];
  expect(await compile({ contents: { 'w.bin': pieces } })).toBe('cached');
  expect(await compile({ contents: { 'w.bin': weights(3) } })).toBe('built');
});

test('no copy of external data outlasts its compile, even one that fails', async () => {
  await compile({ contents: { 'w.bin': weights(1) } });
  const short = compile({ contents: { 'w.bin': new Uint8Array(8) } });
  await expect(short).rejects.toThrow(/^BAD_FILE.*past the end/);
  await expect(compile({ contents: {} })).rejects.toThrow(/^NOT_FOUND.*"w".*"w\.bin"/);
  const links = readdirSync('/proc/self/fd', { withFileTypes: true }).flatMap(({ name }) => {
    try {
      return readlinkSync(`/proc/self/fd/${name}`);
    } catch {
      return []; // The listing's own descriptor.
    }
  });
  expect(links.filter((link) => link.includes('tensorport-external-data'))).toEqual([]);
});

test('a copy of external data counts towards the limit on memory, with others', async () => {
  const limit = vi.spyOn(process, 'constrainedMemory').mockReturnValue(2 ** 30);
  onTestFinished(() => limit.mockRestore());
  await using _client = await createClient(tensorrt);
  using _others = HeldMemory.take(2 ** 30 - 1e6, 'other work');
  const compiling = compile({ contents: { 'w.bin': weights(1) } });
  await expect(compiling).rejects.toThrow(/^OUT_OF_MEMORY.*external data/);
});

test('TF32 is used only where an option asks, and its plans are kept apart', async () => {
  const data = { contents: { 'w.bin': new Uint8Array(16) } };
  const [on, off] = [{ allowTf32: true }, { allowTf32: false }];
  expect(await compile(data, { ofClient: on })).toBe('built with TF32');
  expect(await compile(data, { ofCompile: on })).toBe('built with TF32');
  expect(await compile(data)).toBe('built');
  expect(await compile(data, { ofClient: on, ofCompile: off })).toBe('built');
  expect(await compile(data, { ofClient: on })).toBe('cached');
});
