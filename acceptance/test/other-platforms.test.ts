// No other platform is at hand, so npm is told to install for one, and Node to report it.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { type App, installApp } from './app.js';

let app: App;

beforeAll(async () => {
  app = await installApp(['core', 'pjrt'], { flags: ['--libc=musl'] });
});

async function failureAfter(pretence: string): Promise<string> {
  app.write(
    'main.js',
    `import { createClient } from '@tensorport/core';
     ${pretence};
     await createClient().catch((error) => console.log(error.message));`,
  );
  const { stdout, stderr, exitCode } = await app.node('main.js');
  expect({ stderr, exitCode }).toEqual({ stderr: '', exitCode: 0 });
  return stdout;
}

test('the install succeeds, and leaves out a runtime that could not load', () => {
  expect(app.installed()).toEqual(['core', 'pjrt', 'xla-cpu']);
});

test.each([
  ['platform', 'darwin', `darwin-${process.arch}`],
  ['arch', 'riscv64', 'linux-riscv64'],
])('where the %s is %s, the error says so', async (key, value, platform) => {
  expect(
    await failureAfter(`Object.defineProperty(process, '${key}', { value: '${value}' })`),
  ).toMatch(
    new RegExp(`^RUNTIME_NOT_FOUND: .*no addon for ${platform}.*Use Linux with glibc`, 's'),
  );
});

test("on Alpine, the error names musl and leaves out the loader's words", async () => {
  // The real loader then fails as it does on Alpine, for want of the C library.
  const addon = `node_modules/@tensorport/pjrt/prebuilds/linux-${process.arch}/pjrt.node`;
  const bytes = readFileSync(join(app.folder, addon), 'latin1');
  app.write(addon, Buffer.from(bytes.replaceAll('libc.so.6', 'libX.so.6'), 'latin1'));

  const message = await failureAfter('process.report.getReport = () => ({ header: {} })');

  expect(message).toMatch(/^RUNTIME_NOT_FOUND: .*needs glibc.*Alpine has musl.*Use Linux/s);
  expect(message).not.toContain('libX.so.6');
});
