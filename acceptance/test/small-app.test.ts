import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { type App, checkout, installApp } from './app.js';
import { expectMainJob, minilm } from './main-job.js';

async function installExample(packages: readonly string[]): Promise<App> {
  const app = await installApp(packages);
  cpSync(join(checkout, 'examples/iree-module/dist'), app.folder, { recursive: true });
  return app;
}

/** The developer's machine, which has the compiler. */
let builder: App;

beforeAll(async () => {
  builder = await installExample(['core', 'iree', 'iree-compiler', 'onnx']);
});

describe('an app with a precompiled module', () => {
  let app: App;

  beforeAll(async () => {
    app = await installExample(['core', 'iree']);
    await builder.prepare(process.execPath, ['compile.js', join(app.folder, 'length.vmfb')]);
  });

  test("takes under 10 MB, and brings no one else's package", () => {
    const modules = readdirSync(join(app.folder, 'node_modules'));
    expect(modules.filter((name) => !name.startsWith('.'))).toEqual(['@tensorport']);
    expect(app.installedBytes()).toBeLessThan(10e6);
  });

  test('runs it on vectors of any size', async () => {
    expect(await app.node('main.js')).toMatchObject({ exitCode: 0, stdout: '5', stderr: '' });
    expect((await app.node('main.js', 'length.vmfb', '2', '3', '6')).stdout).toBe('7');
    expect((await app.node('main.js', 'absent.vmfb')).stderr).toMatch(/^NOT_FOUND: .*absent.*$/);
  });

  test('says what to install in order to compile', async () => {
    expect((await app.node('compile.js')).stderr).toMatch(
      /RUNTIME_NOT_FOUND.*Install @tensorport\/iree-compiler/s,
    );
  });
});

test('an app with a saved MiniLM takes under 10 MB, and runs it', async ({ skip }) => {
  skip(minilm instanceof Error, String(minilm));
  const app = await installExample(['core', 'iree', 'onnx']);
  expect(app.installed()).toEqual(['core', 'graph', 'iree', 'onnx', 'weights-mmap']);
  expect(app.installedBytes()).toBeLessThan(10e6);

  const model = join(app.folder, 'model.tpm');
  await builder.prepare(process.execPath, ['save.js', String(minilm), model]);
  const tokensOf = (length: number) => Array.from({ length }, (_, at) => (at * 7919 + 101) % 30522);
  for (const tokens of [1, 11, 32].map(tokensOf)) {
    await expectMainJob(app, 'embed.js', { model, tokens });
  }
  expect((await app.node('embed.js', model, ...tokensOf(33).map(String))).stderr).toMatch(
    /^INVALID_ARGUMENT: .*\[1 to 2, 1 to 32\].*\[1, 33\]/,
  );
});
