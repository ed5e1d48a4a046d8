import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { connect, floats, NEGATE } from './programs.js';

const REAL_PLUGIN = createRequire(import.meta.url).resolve('@tensorport/xla-cpu/plugin');
const folder = mkdtempSync(join(tmpdir(), 'tensorport-plugins-'));
afterAll(() => rmSync(folder, { recursive: true }));

function buildPlugin(name: string, changes: Record<string, string | number>) {
  const path = join(folder, `${name}.so`);
  const real = JSON.stringify(REAL_PLUGIN);
  const definitions = { REAL_PLUGIN: real, MAJOR: 0, MINOR: 81, FUNCTIONS: 512, ...changes };
  execFileSync(process.env.CXX ?? 'c++', [
    ...['-std=c++20', '-shared', '-fPIC', '-o', path],
    ...Object.entries(definitions).map(([key, value]) => `-D${key}=${value}`),
    join(import.meta.dirname, 'fixtures/altered-plugin.cc'),
    '-ldl',
  ]);
  return path;
}

function expectRefusal(plugin: string, code: string, text: string) {
  const refusal = { code, message: expect.stringContaining(text) };
  return expect(connect({ plugin })).rejects.toMatchObject(refusal);
}

test('the default plugin is that of @tensorport/xla-cpu', async () => {
  expect((await connect()).plugin).toMatchObject({ path: REAL_PLUGIN, apiVersion: '0.81' });
});

test('another path to a plugin gives the same kernels, and shares saved executables', async () => {
  const link = join(folder, 'link.so');
  await expectRefusal(link, 'RUNTIME_NOT_FOUND', `Tried ${link}: ENOENT`);
  symlinkSync(REAL_PLUGIN, link);
  const [first, second] = [await connect(), await connect({ plugin: relative('.', link) })];
  expect(second.plugin.path).toBe(link);
  expect(second.kernels).toEqual(first.kernels);
  const loaded = await second.loadExecutable(await (await first.compile(NEGATE)).serialize());
  expect(loaded.runSync([floats([2], [1, -2])])[0].readSync()).toEqual(Float32Array.of(-1, 2));
});

test('a folder, or a file that is no library, is BAD_FILE', async () => {
  const text = join(folder, 'text.so');
  writeFileSync(text, 'This is not a library.\n'.repeat(10));
  await expectRefusal(text, 'BAD_FILE', `${text} must be a shared library`);
  await expectRefusal(folder, 'BAD_FILE', 'but is a folder');
  await expectRefusal(process.execPath, 'BAD_FILE', process.execPath);
});

test('a library that is cut short is BAD_FILE, wherever the cut is', async () => {
  const whole = readFileSync(buildPlugin('whole', {}));
  for (const length of [0, 20, 64, 300, 4096, 8192]) {
    const path = join(folder, `cut-${length}.so`);
    writeFileSync(path, whole.subarray(0, length));
    await expectRefusal(path, 'BAD_FILE', path);
  }
});

test('a library for another processor is UNSUPPORTED', async () => {
  const path = buildPlugin('foreign', {});
  const [machineOffset, riscV] = [18, 243];
  writeFileSync(path, readFileSync(path).fill(riscV, machineOffset, machineOffset + 1));
  await expectRefusal(path, 'UNSUPPORTED', `must be built for ${process.arch}`);
});

test('a library that is no plugin is BAD_FILE', async () => {
  const plugin = buildPlugin('renamed', { GetPjrtApi: 'somethingElse' });
  await expectRefusal(plugin, 'BAD_FILE', `${plugin} is not a PJRT plugin`);
});

test('another major version is UNSUPPORTED', async () => {
  await expectRefusal(buildPlugin('major', { MAJOR: 1 }), 'UNSUPPORTED', 'but has 1');
});

test("a function past the end of an older plugin's table is never called", async () => {
  // The first 28 are enough to start a client, but not to describe its devices.
  const plugin = buildPlugin('short', { MINOR: 3, FUNCTIONS: 28 });
  await expectRefusal(plugin, 'UNSUPPORTED', 'PJRT API 0.3, lacks a function');
});

test("an unknown plugin runs programs, without kernels or the known one's executables", async () => {
  const plugin = buildPlugin('newer', { MINOR: 99 });
  const client = await connect({ plugin });
  expect(client.kernels).toEqual({});
  const [result] = await (await client.compile(NEGATE)).run([floats([2], [1, -2])]);
  expect(await result.read()).toEqual(Float32Array.of(-1, 2));
  await expect(connect({ plugin, kernels: 'baseline' })).rejects.toMatchObject({
    code: 'UNSUPPORTED',
  });
  const saved = await (await (await connect()).compile(NEGATE)).serialize();
  await expect(client.loadExecutable(saved)).rejects.toMatchObject({
    code: 'INCOMPATIBLE_ARTIFACT',
  });
});

test('another build of the same version refuses saved executables', async () => {
  const saved = await (await (await connect()).compile(NEGATE)).serialize();
  const plugin = buildPlugin('rebuilt', {});
  const client = await connect({ plugin });
  await expect(client.loadExecutable(saved)).rejects.toMatchObject({
    code: 'INCOMPATIBLE_ARTIFACT',
  });
});
