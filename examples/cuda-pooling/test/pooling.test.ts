import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { createClient, hostTensor } from '@tensorport/core';
import cuda from '@tensorport/cuda';
import { useDouble } from '@tensorport/cuda-double';
import { whyNoGpu } from '@tensorport/tooling';
import { beforeEach, expect, test } from 'vitest';
import { POOLING } from '../src/pooling.js';

const double = import.meta.env.MODE === 'gpu' ? undefined : await useDouble();
const obstacle = double ? undefined : await whyNoGpu();
beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));

function runMain(env = {}) {
  const main = join(import.meta.dirname, '../dist/main.js');
  const args = double ? ['--import', double.register, main] : [main];
  return spawnSync(process.execPath, env.TENSORPORT_CUDA_DRIVER ? [main] : args, {
    env: { ...process.env, ...env },
    encoding: 'utf8',
  });
}

test('the kernel agrees with plain arithmetic, at any width', async () => {
  await using client = await createClient(cuda);
  using pool = await client.compile(POOLING);
  const lengths = [5, 2, 0];
  const mask = lengths.flatMap((length) => [0, 1, 2, 3, 4].map((token) => Number(token < length)));
  for (const width of [1, 127, 384]) {
    const state = (row, column) => (mask[row] ? Math.sin(row * 7 + column + 1) : Number.NaN);
    const columns = [...Array(width).keys()];
    const states = mask.flatMap((_, row) => columns.map((column) => state(row, column)));
    using outputs = await pool.run([
      hostTensor('float32', [3, 5, width], states),
      hostTensor('int64', [3, 5], mask),
    ]);
    const expected = lengths.flatMap((length, text) => {
      const tokens = [...Array(length).keys()];
      const mean = columns.map((column) =>
        tokens.reduce((sum, token) => sum + state(5 * text + token, column) / length, 0),
      );
      return mean.map((value) => expect.closeTo(value / (Math.hypot(...mean) || 1), 5));
    });
    expect([...(await outputs[0].read())]).toEqual(expected);
  }
  double?.verify({ leaks: false });
});

test('the example prints two unit vectors', () => {
  expect(runMain()).toMatchObject({ status: 0, stdout: '0.60 0.80\n0.00 -1.00\n', stderr: '' });
});

test('with no driver it gives one message', () => {
  const { status, stderr } = runMain({
    TENSORPORT_CUDA_DRIVER: join(import.meta.dirname, 'absent'),
  });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^NO_DEVICE: .*\n$/)]);
});
