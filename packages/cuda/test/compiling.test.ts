import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { compileKernel } from '../src/compile/index.js';
import { kernelsIn } from '../src/signature.js';
import { scratchFolder } from './scratch.js';

const SOURCE = `
  #include <cuda_fp16.h>
  #include <cuda_bf16.h>
  struct Triple { float x, y, z; };
  struct Table { char bytes[5000]; };
  __device__ float total[100000];
  __device__ __noinline__ float twice(float x) { return 2 * x; }
  extern "C" __global__ void mixed(float* out, int n, double d, float f, char c, Triple t, __half h) {
    __shared__ float shared[10000];
    shared[threadIdx.x] = twice(f) + t.y + __half2float(h) + total[n];
    __syncthreads();
    out[n] = shared[c] + d; // Braces in a comment: {
  }
  extern "C" __global__ void large(Table table, char* out) { *out = table.bytes[*out]; }
  extern "C" __global__ void nothing() {}`;

const EMPTY = 'extern "C" __global__ void nothing() {}';

const refusal = (code, text) => ({ code, message: expect.stringContaining(text) });

test('with no architecture, a kernel compiles to PTX alone', async () => {
  const compiled = await compileKernel(`\ufeff${EMPTY}\r\n`);
  expect(compiled).toEqual({ ptx: expect.stringContaining('.target sm_75'), log: '' });
});

test.each(['sm_75', 'sm_90', 'sm_120'])(
  'the parameters of PTX and of a cubin for %s',
  async (arch) => {
    const { ptx, cubin } = await compileKernel(SOURCE, { arch });
    for (const image of [ptx, Buffer.from(ptx), cubin]) {
      const sizes = [...kernelsIn(image)].map(([name, list]) => [
        name,
        list.map(({ size }) => size),
      ]);
      expect(Object.fromEntries(sizes)).toEqual({
        mixed: [8, 4, 8, 4, 1, 12, 2],
        large: [5000, 8],
        nothing: [],
      });
    }
    const kinds = kernelsIn(ptx)
      .get('mixed')
      .map(({ kind }) => kind);
    expect(kinds.join(' ')).toBe('integer integer float float integer opaque opaque');
  },
);

test('an image that is cut short, or is no image, is refused', async () => {
  const { ptx, cubin } = await compileKernel(EMPTY, { arch: 'sm_80' });
  for (let length = 4; length < cubin.length; length += 3) {
    expect(() => kernelsIn(cubin.subarray(0, length))).toThrow('INCOMPATIBLE_ARTIFACT');
  }
  expect(() => kernelsIn(ptx.slice(0, ptx.lastIndexOf('}')))).toThrow('cut short');
  expect(() => kernelsIn(EMPTY)).toThrow('neither PTX');
  expect(() => kernelsIn(readFileSync('/bin/sh'))).toThrow('other than a GPU');
});

test('a mistake gives the log with its line, and a warning comes with the result', async () => {
  await expect(compileKernel('__global__ void f() {\n  missing = 1;\n}')).rejects.toMatchObject(
    refusal('COMPILE_FAILED', 'kernel.cu(2): error: identifier "missing" is undefined'),
  );
  const { log } = await compileKernel('__global__ void f() {\n\n  int unused;\n}');
  expect(log).toContain('kernel.cu(3): warning');
});

test.each([
  [7, {}, 'the source must be'],
  [EMPTY, { arch: 'sm_12' }, 'one of 75, 80'],
  [EMPTY, { arch: 90 }, 'arch must be'],
  [EMPTY, { flags: '-G' }, 'an array of strings'],
  [EMPTY, { flags: ['--no-such-flag'] }, '--no-such-flag'],
])('%j with %j is INVALID_ARGUMENT', (source, options, text) =>
  expect(compileKernel(source, options)).rejects.toMatchObject(refusal('INVALID_ARGUMENT', text)),
);

test('a missing or wrong NVRTC names the place that was tried', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'text.so'), 'no library');
  for (const nvrtc of [folder, join(folder, 'text.so'), join(folder, 'absent')]) {
    vi.stubEnv('TENSORPORT_NVRTC', nvrtc);
    await expect(compileKernel(EMPTY)).rejects.toMatchObject(
      refusal('RUNTIME_NOT_FOUND', `Tried ${nvrtc}`),
    );
  }
});

test('the disk cache serves the same request, unless its entry is damaged', async () => {
  const folder = scratchFolder();
  vi.stubEnv('TENSORPORT_COMPILE_CACHE', folder);
  const hits = [];
  const listen = ({ cached }) => hits.push(cached);
  subscribe('tensorport:kernel', listen);
  onTestFinished(() => void unsubscribe('tensorport:kernel', listen));

  const first = await compileKernel(EMPTY, { arch: 'sm_80' });
  expect(await compileKernel(EMPTY, { arch: 'sm_80' })).toEqual(first);
  for (const name of readdirSync(folder)) truncateSync(join(folder, name), 200);
  expect(await compileKernel(EMPTY, { arch: 'sm_80' })).toEqual(first);
  await compileKernel(EMPTY, { arch: 'sm_86' });
  await compileKernel(EMPTY, { arch: 'sm_80', flags: ['-DX'] });
  await compileKernel(EMPTY, { arch: 'sm_80', cache: false });
  expect(hits).toEqual([false, true, false, false, false, false]);
});

test("a changed header of the user's is never served from the cache", async () => {
  vi.stubEnv('TENSORPORT_COMPILE_CACHE', scratchFolder());
  const header = join(scratchFolder(), 'name.h');
  for (const spelling of [`"${header}"`, `<${header}>`]) {
    for (const name of ['before', 'after']) {
      writeFileSync(header, `extern "C" __global__ void ${name}() {}`);
      expect((await compileKernel(`#include ${spelling}`)).ptx).toContain(`.entry ${name}`);
    }
  }
});

test('timers fire during a compile, and an abort rejects at once', async () => {
  await compileKernel(EMPTY);
  const controller = new AbortController();
  const compiling = compileKernel(SOURCE, { arch: 'sm_90', signal: controller.signal });
  setTimeout(() => controller.abort('enough'), 1);
  await expect(compiling).rejects.toBe('enough');
  expect((await compileKernel(EMPTY)).ptx).toContain('.entry nothing');
});
