import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

// Importing `node:process` reads its getters, and so opens all three streams, which takes milliseconds.
test('importing the package leaves standard input unopened', async () => {
  const script = `
    Object.defineProperty(process, 'stdin', { enumerable: true, get: () => console.log('opened') });
    await import('@tensorport/core');
    await import('@tensorport/core/backend');`;
  const cwd = new URL('..', import.meta.url);
  const args = ['--input-type=module', '--eval', script];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd });
  expect(stdout).toBe('');
});
