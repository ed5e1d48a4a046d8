import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeEach, expect, test, vi } from 'vitest';
import { connect } from './programs.js';

const VARIABLE = 'PJRT_NAMES_AND_LIBRARY_PATHS';
const REAL_PLUGIN = createRequire(import.meta.url).resolve('@tensorport/xla-cpu/plugin');
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'tensorport-finding-')));
afterAll(() => rmSync(folder, { recursive: true }));

beforeEach(() => {
  for (const name of [VARIABLE, 'PYTHONPATH', 'VIRTUAL_ENV', 'CONDA_PREFIX', 'PATH']) {
    vi.stubEnv(name, '');
  }
  vi.stubEnv('PYTHONNOUSERSITE', '1');
});

function place(path: string) {
  const link = join(folder, path);
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(REAL_PLUGIN, link);
  return link;
}

const pathOf = async (plugin: string | URL) => (await connect({ plugin })).plugin.path;
const refusalOf = (plugin: string | URL) => connect({ plugin }).catch((error) => error);

test('a file URL is taken as an object or as text, and no other URL is', async () => {
  const url = pathToFileURL(place('with space/plugin.so'));
  expect(await pathOf(url)).toBe(join(folder, 'with space/plugin.so'));
  expect(await pathOf(url.href)).toBe(join(folder, 'with space/plugin.so'));
  expect((await refusalOf(new URL('data:,plugin'))).code).toBe('INVALID_ARGUMENT');
});

test('the variable adds names, and goes before the npm package', async () => {
  expect(await pathOf('cpu')).toBe(REAL_PLUGIN);
  const [mine, cpu] = [place('mine.so'), place('cpu.so')];
  vi.stubEnv(VARIABLE, `mine:${mine},cpu:${cpu}`);
  expect([await pathOf('mine'), await pathOf('cpu')]).toEqual([mine, cpu]);
  expect(await refusalOf('other')).toMatchObject({
    code: 'RUNTIME_NOT_FOUND',
    fix: expect.stringContaining('cpu, cuda, tpu, mine'),
  });
});

test('a mistake in the variable is reported instead of being passed over', async () => {
  vi.stubEnv(VARIABLE, `cpu:${folder}/absent.so`);
  expect(await refusalOf('cpu')).toMatchObject({
    code: 'RUNTIME_NOT_FOUND',
    message: expect.stringContaining(`${folder}/absent.so, which ${VARIABLE} gives`),
  });
  vi.stubEnv(VARIABLE, REAL_PLUGIN);
  expect((await refusalOf('cpu')).code).toBe('INVALID_ARGUMENT');
});

test.for([
  ['tpu', 'libtpu/libtpu.so'],
  ['cuda', 'jax_plugins/xla_cuda12/xla_cuda_plugin.so'],
])('%s is found where its wheel puts it', async ([name, file]) => {
  const path = place(`${name}-env/lib/python3.12/site-packages/${file}`);
  vi.stubEnv('VIRTUAL_ENV', join(folder, `${name}-env`));
  expect(await pathOf(name)).toBe(path);
});

test('a plugin that is not installed gives every place that was tried, and the fix', async () => {
  vi.stubEnv('PYTHONPATH', folder);
  const { code, message, fix } = await refusalOf('cuda');
  expect(code).toBe('RUNTIME_NOT_FOUND');
  expect(message).toContain(VARIABLE);
  expect(message).toContain(`${folder}/jax_plugins/xla_cuda13/xla_cuda_plugin.so`);
  expect(message).toContain(`${folder}/jax_plugins/xla_cuda12/xla_cuda_plugin.so`);
  expect(fix).toContain('pip install');
});
