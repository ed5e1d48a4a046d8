import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createClient, hostTensor } from '@tensorport/core';
import { expect, onTestFinished, vi } from 'vitest';
import { openNvrtc } from '../src/compile/nvrtc.js';
import cuda, { compileKernel } from '../src/index.js';
import { readPayload } from '../src/payload.js';
import { failure, TWICE, test } from './programs.js';
import { scratchFolder } from './scratch.js';

const source = TWICE.source as string;
const X = hostTensor('int32', [3], [1, 2, 3]);

test('each format saves and loads with its named sizes', async ({ client: _ }) => {
  // A cubin is for one kind of GPU.
  await using client = await createClient(cuda, { devices: [0] });
  const { major, minor } = client.devices[0]?.computeCapability ?? expect.unreachable();
  const { ptx, cubin = '' } = await compileKernel(source, { arch: `sm_${major}${minor}` });
  for (const code of [{}, { format: 'ptx', source: ptx }, { format: 'cubin', source: cubin }]) {
    const saved = await (await client.compile({ ...TWICE, ...code })).serialize();
    const [y] = await (await client.loadExecutable(saved)).run([X]);
    expect(await y?.read()).toEqual(Int32Array.of(2, 4, 6));
  }
});

test('closures with one text keep their own grids, and are not saved', async ({ client }) => {
  for (const [blocks, expected] of [
    [1, [2, 4, 0]],
    [2, [2, 4, 6]],
  ] as const) {
    const executable = await client.compile({ ...TWICE, grid: () => blocks });
    expect(executable.runSync([X])[0]?.readSync()).toEqual(Int32Array.from(expected));
    await expect(executable.serialize()).rejects.toThrow(failure('UNSUPPORTED', /named sizes/));
  }
});

test('a declaration that does not suit its kernel is refused', async ({ client }) => {
  await expect(client.compile({ ...TWICE, scalars: [] })).rejects.toThrow(/takes 3 arguments/);
  await expect(client.compile({ ...TWICE, grid: 'm' })).rejects.toThrow(/named sizes \[n\]/);
});

test("clients take each other's tensors with no copy", async ({ double, client }) => {
  const executable = await client.compile(TWICE);
  const other = await createClient(cuda);
  const run = executable.run([await other.tensor(X)]);
  await other.dispose();
  const [y] = await run;
  expect([double.count('cuMemcpyDtoDAsync'), double.count('cuMemcpyDtoHAsync')]).toEqual([0, 0]);
  expect(await y?.read()).toEqual(Int32Array.of(2, 4, 6));
});

test('version 1 of the payload still loads, and no other is read', async ({ client }) => {
  // This tells the double of the source behind the sample's PTX.
  await compileKernel(source);
  const saved = readFileSync(new URL('samples/version-1.bin', import.meta.url));
  const [y] = await (await client.loadExecutable(saved)).run([X]);
  expect(await y?.read()).toEqual(Int32Array.of(2, 4, 6));
  expect(() => readPayload(Buffer.from('{"version":2}\n'))).toThrow(
    failure('INCOMPATIBLE_ARTIFACT', /version must be 1, but is 2/),
  );
});

test('a compile makes one entry in the cache, and none with cache: false', async ({ client }) => {
  for (const program of [TWICE, { ...TWICE, grid: () => 1 }]) {
    const folder = scratchFolder();
    vi.stubEnv('TENSORPORT_COMPILE_CACHE', folder);
    await client.compile(program, { cache: false });
    expect(readdirSync(folder)).toEqual([]);
    await client.compile(program);
    expect(readdirSync(folder)).toHaveLength(1);
  }
});

test("a program with a header of the user's is compiled anew when that changes", async ({
  client,
}) => {
  vi.stubEnv('TENSORPORT_COMPILE_CACHE', scratchFolder());
  const header = join(scratchFolder(), 'check.h');
  const program = {
    ...TWICE,
    source: `#if __has_include("${header}")\n#error changed\n#endif${source}`,
  };
  await client.compile(program);
  writeFileSync(header, '');
  await expect(client.compile(program)).rejects.toEqual(failure('COMPILE_FAILED', /changed/));
});

test('a GPU that NVRTC does not know gets PTX', async ({ client: _ }) => {
  const { architectures } = await openNvrtc();
  const some = vi.spyOn(architectures, 'some').mockReturnValue(false);
  onTestFinished(() => some.mockRestore());
  await using client = await createClient(cuda, { devices: [0] });
  const saved = Buffer.from(await (await client.compile(TWICE)).serialize());
  expect(saved.includes(`.target sm_${architectures[0]}`)).toBe(true);
});
