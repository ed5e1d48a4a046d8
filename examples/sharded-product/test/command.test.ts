import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';

test('four devices each end with the whole product', { timeout: 60_000 }, () => {
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [join(import.meta.dirname, '../dist/main.js')],
    { env: { ...process.env, TENSORPORT_COMPILE_CACHE: 'off' }, encoding: 'utf8', timeout: 50_000 },
  );
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout.match(/(?<=Device )\d(?= agrees)/g)).toEqual(['0', '1', '2', '3']);

  // The sum of (row + k)(k - column) for k from 0 to 7, in closed form.
  const expected = [0, 1, 2].flatMap((row) =>
    [0, 1, 2, 3, 4].map((column) => 140 + 28 * (row - column) - 8 * row * column),
  );
  expect(stdout.split('=')[1].trim().split(/\s+/).map(Number)).toEqual(expected);
});
