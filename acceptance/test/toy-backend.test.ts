import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { version } from 'vitest/node';
import { App, checkout, installApp } from './app.js';

const NAME = '@tensorport/example-toy-backend';
const source = join(checkout, 'examples/toy-backend');
let app: App;

beforeAll(async () => {
  const packer = new App();
  const tarball = join(packer.folder, 'toy.tgz');
  await packer.prepare('pnpm', ['--dir', source, 'pack', '--out', tarball]);
  const vite = '7.3.8';
  const dependencies = { [NAME]: `file:${tarball}`, vitest: version, vite };
  app = await installApp(['core'], { manager: 'pnpm', dependencies });
});

test("a stranger's backend loads by name, though core cannot see it", async () => {
  app.write(
    'main.js',
    `import { createClient, hostTensor } from '@tensorport/core';
     const client = await createClient('${NAME}');
     const butterfly = await client.compile({ format: 'toy', source: 'butterfly float32 1' });
     const outputs = await butterfly.run([5, 3].map((x) => hostTensor('float32', [1], [x])));
     console.log(client.backend, ...outputs.map((output) => output.readSync()[0]));`,
  );
  expect(await app.node('main.js')).toMatchObject({ stdout: 'toy 8 2', stderr: '' });
});

test('it passes the published conformance suite', async () => {
  app.write('conformance.test.js', readFileSync(join(source, 'test/conformance.test.js')));
  const { stdout } = await app.run('node_modules/.bin/vitest', ['run', '--reporter=json']);
  const { success, numPassedTests, testResults } = JSON.parse(stdout);
  const failures = testResults[0].assertionResults.filter(({ status }) => status === 'failed');
  expect({ success, failures }).toEqual({ success: true, failures: [] });
  expect(numPassedTests).toBeGreaterThan(50);
});
