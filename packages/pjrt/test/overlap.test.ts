import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';

test('a run on one device does not wait for those on another, and nor does exit', () => {
  const script = join(import.meta.dirname, 'fixtures/overlap-runs.mjs');
  const result = spawnSync(process.execPath, [script], { encoding: 'utf8', timeout: 60_000 });
  expect(result).toMatchObject({ status: 0, stderr: '', stdout: '1 6\n' });
});
