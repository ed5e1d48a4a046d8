import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { useDouble } from '../src/index.js';

const double = await useDouble();

/** Runs statements in this process, as an addon's initializer. */
function runHere(statements: string): void {
  const folder = mkdtempSync(join(tmpdir(), 'tensorport-double-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const addon = join(folder, 'addon.node');
  const input = `#include <cuda.h>
    void* napi_register_module_v1(void* env, void* exports) { ${statements} return exports; }`;
  const flags = ['-shared', '-fPIC', '-o', addon, '-xc', '-', '-xnone', ...double.compilerFlags];
  execFileSync('gcc', flags, { input });
  process.dlopen({ exports: {} }, addon);
}

test('verify throws once for a misuse, and for a leak until it is given back', () => {
  runHere(
    'CUcontext c; CUstream s; cuInit(0); cuDevicePrimaryCtxRetain(&c, 1); cuStreamCreate(&s, 0);',
  );
  expect(() => double.verify({ leaks: false })).toThrow(/cuStreamCreate: wrong context/);
  double.verify({ leaks: false });
  expect(() => double.verify()).toThrow(/leak: the context of device 1/);
  runHere('cuDevicePrimaryCtxRelease(1);');
  double.verify();
});

test('fails the calls that it is asked to, and counts them all', () => {
  double.reset();
  double.failCall('cuInit', 'CUDA_ERROR_NO_DEVICE', { skip: 1, times: 2 });
  runHere('cuInit(0); while (cuInit(0) == CUDA_ERROR_NO_DEVICE) {}');
  expect(double.count('cuInit')).toBe(4);
  expect(() => double.failCall('cuInit', 'CUDA_ERROR_NONSENSE')).toThrow(/cuda.h has no/);
});
