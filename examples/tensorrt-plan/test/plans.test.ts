import { spawnSync } from 'node:child_process';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildResNet18 } from '@tensorport/example-image-classification';
import { buildPlan } from '@tensorport/tensorrt';
import { whyNoGpu } from '@tensorport/tooling';
import { afterAll, beforeEach, expect, test } from 'vitest';

beforeEach(({ skip }) => skip(process.arch !== 'x64', 'TensorRT-RTX is pinned only for x64'));

const folder = await mkdtemp(join(tmpdir(), 'tensorrt-plan-'));
const path = join(folder, 'minilm.plan');
afterAll(() => rm(folder, { recursive: true }));

function runMain(...args: string[]) {
  const main = join(import.meta.dirname, '../dist/main.js');
  return spawnSync(process.execPath, [main, ...args], { encoding: 'utf8' });
}

test("build writes MiniLM's plan", async () => {
  const { status, stdout } = runMain('build', path, '--gpus', '8.9');
  const { size } = await stat(path);
  expect({ status, stdout }).toEqual({ status: 0, stdout: `Wrote ${size} bytes to ${path}.\n` });
  // The model has 22.6 million float32 weights.
  expect(size).toBeGreaterThan(22e6 * 4);
});

test('run says so if there is no GPU', async ({ skip }) => {
  skip((await whyNoGpu()) === undefined, 'this machine has a GPU');
  const stderr = expect.stringMatching(/^error: (NO_DEVICE|RUNTIME_NOT_FOUND)/);
  expect(runMain('run', import.meta.filename, 'Hello')).toMatchObject({ status: 1, stderr });
});

test('ResNet-18 builds from bytes', async () => {
  const pixels = { min: [1, 3, 224, 224], opt: [1, 3, 224, 224], max: [8, 3, 224, 224] };
  using plan = await buildPlan(await buildResNet18(), { shapes: { pixels } });
  // The model has 11.7 million float32 weights.
  expect(plan.size).toBeGreaterThan(11e6 * 4);
  expect(plan.bytes.length).toBe(plan.size);
});
