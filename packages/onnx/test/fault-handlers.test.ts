import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, onTestFinished, test } from 'vitest';

test("the addons' handlers of faults and WebAssembly's work side by side", async ({ skip }) => {
  skip(process.arch !== 'x64', 'only x64 traps on a division by zero');
  const folder = await mkdtemp(join(tmpdir(), 'tensorport-faults-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  // Bytes need no alignment, so `get` gives a view of the file and not a copy.
  const graph = new GraphBuilder();
  graph.weight(hostTensor('uint8', [50_000], new Uint8Array(50_000).fill(1)), 'w');
  for (const name of ['first', 'second']) await writeFile(join(folder, name), graph.toModel());

  const script = join(import.meta.dirname, 'fixtures/mixed-faults.js');
  const { stdout } = await promisify(execFile)(process.execPath, [script, folder]);
  const outcomes = ['DEVICE_ERROR', 0, 'RuntimeError', 'RuntimeError', 'RuntimeError', 3];
  expect(JSON.parse(stdout)).toEqual([outcomes, outcomes]);
});
