import { expect, test } from 'vitest';
import { installApp } from './app.js';

const platform = `linux-${process.arch}`;

const LIST_INSTALLED = `
  const statuses = await (await import('@tensorport/core')).listBackends();
  const found = statuses.filter(({ code }) => code !== 'BACKEND_NOT_INSTALLED');
  console.log(found.map(({ name }) => name).sort().join(' '));`;

test.each([
  ['cpu', ['cpu'], []],
  ['pjrt', ['pjrt'], ['xla-cpu', `xla-cpu-${platform}`]],
  ['iree', ['iree'], []],
  ['cuda', ['cuda'], []],
  ['tensorrt', ['cuda', 'tensorrt'], []],
  ['weights-mmap', ['weights-mmap'], []],
])('core with %s has only the backends %j', async (backend, backends, runtimes) => {
  const app = await installApp(['core', backend]);
  expect(app.installed()).toEqual(['core', ...backends, ...runtimes]);
  app.write('main.js', LIST_INSTALLED);
  expect(await app.node('main.js')).toMatchObject({ stdout: backends.join(' '), stderr: '' });
});

test('core alone says which package to install', async () => {
  const app = await installApp(['core']);
  expect(app.installed()).toEqual(['core']);
  app.write(
    'main.js',
    `import { createClient } from '@tensorport/core';
     await createClient(process.argv[2]).catch((error) => console.log(error.message));`,
  );
  const says = (name: string) =>
    new RegExp(`^BACKEND_NOT_INSTALLED: .*Install ${name}[^\n]*$`, 's');
  expect((await app.node('main.js')).stdout).toMatch(says('@tensorport/cpu'));
  expect((await app.node('main.js', 'iree')).stdout).toMatch(says('@tensorport/iree'));
});
