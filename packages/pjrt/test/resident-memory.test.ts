import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

test('near the limit, blocks that are freed go back to the system', async () => {
  const script = fileURLToPath(new URL('fixtures/free-blocks.mjs', import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [script]);
  // Of the 200 MiB that were freed, glibc may keep what it gave before a quarter of the limit was used.
  expect(Number.parseInt(stdout, 10)).toBeLessThan(100 * 2 ** 20);
});
