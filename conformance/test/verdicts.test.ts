import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { hostTensor } from '@tensorport/core';
import { GraphBuilder, tensorFile } from '@tensorport/onnx-builder';
import { afterAll, expect, test } from 'vitest';
import { differenceOf } from '../src/compare.js';

const folder = await mkdtemp(join(tmpdir(), 'tensorport-cases-'));
afterAll(() => rm(folder, { recursive: true }));

const floats = (...values) => hostTensor('float32', [values.length], values);

async function writeCase(name, operator, expected) {
  const graph = new GraphBuilder();
  graph.output(graph.apply(operator, [graph.input('x', 'float32', [2])]), 'float32');
  const set = join(folder, name, 'test_data_set_0');
  await mkdir(set, { recursive: true });
  await writeFile(join(folder, name, 'model.onnx'), graph.toModel());
  await writeFile(join(set, 'input_0.pb'), tensorFile(floats(1, -2)));
  await writeFile(join(set, 'output_0.pb'), tensorFile(expected));
}

const main = fileURLToPath(new URL('../dist/main.js', import.meta.url));
const run = (...options) =>
  promisify(execFile)(process.execPath, [main, folder, ...options]).catch((error) => error);

test('each case gets its verdict, and a wrong one fails the command', {
  timeout: 60_000,
}, async () => {
  await writeCase('right', 'Neg', floats(-1, 2));
  await writeCase('off', 'Neg', floats(-1, 2.01));
  await writeCase('unknown', 'NoSuchOperator', floats(0, 0));
  await writeCase('noise', 'RandomUniformLike', floats(5, 5));
  const all = await run();
  expect(all.code).toBe(1);
  expect(all.stdout).toContain('wrong off: output 0 has 2 at 1');
  expect(all.stdout).toContain('4 cases on cpu: 1 passed, 1 wrong, 1 refused, 0 crashed, 1 random');
  expect((await run('--padding', 'high')).stderr).toContain('cpu pads nothing');
  expect(await run('--only', 'right')).not.toBeInstanceOf(Error);
  expect((await run('--only', 'right', '--at-least', '2')).stderr).toContain('fewer than 2');
});

test.each([
  [floats(1.0009), floats(1), true],
  [floats(1.0011), floats(1), false],
  [floats(Number.NaN), floats(Number.NaN), true],
  [floats(Number.NaN), floats(0), false],
  [floats(1), floats(Infinity), false],
  [floats(1, 1), floats(1), false],
  [hostTensor('int32', [], [10_001]), hostTensor('int32', [], [10_000]), false],
])('comparison %#', (actual, expected, agrees) => {
  expect(differenceOf(actual, expected, 1e-7) === undefined).toBe(agrees);
});
