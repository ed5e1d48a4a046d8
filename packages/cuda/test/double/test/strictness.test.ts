import { execFileSync, spawnSync } from 'node:child_process';
import { channel } from 'node:diagnostics_channel';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { useDouble } from '../src/index.js';

const source = `
extern "C" __global__ void increment(float* x) { x[threadIdx.x] += 1; }
extern "C" __global__ void trap(float*) { __syncthreads(); __trap(); }
extern "C" __global__ void reverse(float* x) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}
template <typename T> __global__ void sum(T* x) {
  __shared__ T total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  T value = x[threadIdx.x];
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(~0u, value, step);
  if (threadIdx.x % warpSize == 0) atomicAdd(&total, value);
  __syncthreads();
  x[threadIdx.x] = total;
}`;
// The double reads only the target and the names from PTX. The rest makes its key unique.
const entries = ['increment', 'trap', 'reverse', '_Z3sumIfEvPT_'].map((name) => `.entry ${name}(`);
const ptx = ['.target sm_75', ...entries, source].join('\n');

const double = await useDouble();
const folder = mkdtempSync(join(tmpdir(), 'tensorport-double-'));
afterAll(() => rmSync(folder, { recursive: true }));

const [program, image] = [join(folder, 'scenarios'), join(folder, 'kernels.ptx')];
channel('tensorport:kernel').publish({ source, ptx });
writeFileSync(image, ptx);
execFileSync('g++', [
  ...['-std=c++20', '-pthread', join(import.meta.dirname, 'scenarios.cc'), '-o', program],
  ...double.compilerFlags,
]);

function run(scenario: string) {
  return spawnSync(program, [scenario, image], { encoding: 'utf8', cwd: folder, timeout: 50_000 });
}

test.each([
  'streams that an event orders',
  'streams that the host orders',
  'streams that write different ranges',
  '10,000 launches from two threads',
  'shared memory, barriers and shuffles',
  'garbage, pools and lack of memory',
  'pageable and pinned sources',
  'a sticky fault',
  'a failing call',
  'versions of a symbol',
  'enqueued work',
  'a block that is too large',
  'a kernel that traps',
  'a kernel past its buffer',
  'a kernel past its shared memory',
  'a kernel with a null pointer',
  'a misaligned kernel',
])('behaves as the driver does for %s', (scenario) => {
  const { stderr, status } = run(scenario);
  expect({ stderr, status }).toEqual({ stderr: '', status: 0 });
});

test.each([
  ['a read that races with a kernel', /race: .*increment writes/],
  ['enqueued work that races', /race: .*an engine writes/],
  ['a use before the allocation', /increment: not ordered after the allocation/],
  ['a free under a kernel', /cuMemFreeAsync: frees 512 bytes of device memory under work/],
  ['a free of pinned memory under a copy', /cuMemFreeHost: frees 512 bytes of pinned memory/],
  ['a use after free', /cuLaunchKernel: use after free/],
  ['an unload under a kernel', /cuModuleUnload: one of its kernels may still run/],
  ['a copy past the end', /out of range: 4 bytes at offset 512/],
  ['a destroyed stream', /cuStreamQuery: the handle is destroyed/],
  ["another device's context", /wrong context: the stream belongs to device 0/],
  ['a thread with no context', /wrong context: none is current/],
  ['a call from a host function', /called from a host function/],
  ['a leak', /leak: 24 bytes of device memory/],
])('ends a process for %s', (scenario, message) => {
  const { stderr, status } = run(scenario);
  expect(stderr).toMatch(message);
  expect(status).toBe(70);
});

test('keeps device memory from the host', () => {
  expect(run('a read of device memory on the host').signal).toBe('SIGSEGV');
});

test('becomes the driver of a child that imports the register entry', () => {
  const { TENSORPORT_CUDA_DRIVER: _, ...env } = process.env;
  const script = 'process.stdout.write(process.env.TENSORPORT_CUDA_DRIVER)';
  const args = ['--import', double.register, '--eval', script];
  expect(execFileSync(process.execPath, args, { env, encoding: 'utf8' })).toBe(double.library);
});
