// A CommonJS app with TypeScript and Jest, both with their defaults.

import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { beforeAll, expect, test } from 'vitest';
import { type App, installApp, tarballs } from './app.js';
import { MAIN_PACKAGES } from './main-job.js';

let app: App;

beforeAll(async () => {
  app = await installApp(MAIN_PACKAGES, {
    dependencies: {
      '@types/node': '20.19.43',
      jest: '30.5.2',
      'onnxruntime-node': tarballs['onnxruntime-compat'] as string,
      tsx: '4.23.18',
      typescript: '5.9.3',
    },
  });
  app.write('package.json', '{ "private": true }');
  cpSync(join(import.meta.dirname, 'fixtures/commonjs'), app.folder, { recursive: true });
  for (const name of ['typed.cts', 'typed.mts']) {
    cpSync(join(app.folder, 'typed.ts'), join(app.folder, name));
  }
  const graph = new GraphBuilder();
  graph.node('Neg', [graph.input('x', 'float32', ['length'])], ['y']);
  graph.output('y', 'float32', ['length']);
  app.write('negate.onnx', graph.toModel());
});

test.each([
  ['node10', 'commonjs', ['typed.ts'], 'typed.js'],
  ['node16', 'node16', ['typed.cts', 'typed.mts'], 'typed.cjs'],
  ['nodenext', 'nodenext', ['typed.cts', 'typed.mts'], 'typed.mjs'],
  ['bundler', 'esnext', ['typed.mts'], 'typed.mjs'],
])('tsc passes under %s, and what it writes runs', async (resolution, module, files, script) => {
  const flags = `--strict --target es2022 --esModuleInterop --types node --skipDefaultLibCheck --outDir ${resolution}`;
  const resolving = ['--module', module, '--moduleResolution', resolution];
  const compiled = await app.node(
    'node_modules/typescript/bin/tsc',
    ...flags.split(' '),
    ...resolving,
    ...files,
  );
  expect(compiled).toMatchObject({ stdout: '', exitCode: 0 });
  expect(await app.node(join(resolution, script))).toMatchObject({ stdout: '-1 -2', stderr: '' });
});

test('tsx, which translates what is required, runs a session', async () => {
  const program = `
    const { InferenceSession, Tensor } = require('onnxruntime-node');
    InferenceSession.create('negate.onnx')
      .then((session) => session.run({ x: new Tensor(Float32Array.of(4)) }))
      .then(({ y }) => console.log(y.data.join()));`;
  app.write('hooked.cts', program);
  expect(await app.node('--import', 'tsx', 'hooked.cts')).toMatchObject({
    stdout: '-4',
    stderr: '',
  });
});

test('Jest runs sessions in its sandbox, on one copy of the runtime', async () => {
  cpSync(join(app.folder, 'sandbox.js'), join(app.folder, 'first.test.js'));
  cpSync(join(app.folder, 'sandbox.js'), join(app.folder, 'second.test.js'));
  const { stderr, exitCode } = await app.node('node_modules/jest/bin/jest.js', '--runInBand');
  expect(exitCode, stderr).toBe(0);
  expect(stderr).toMatch(/Test Suites: 2 passed/);
});
