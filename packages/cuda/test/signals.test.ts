// These need the real NVRTC, which is what tampers with signals, and no driver.

import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

/** Runs `script` in a new process, where `compile()` starts NVRTC's first compile. */
function endingOf(script: string): number | string | null {
  const source = `
    import { setTimeout } from 'node:timers/promises';
    import { compileKernel } from '@tensorport/cuda';
    const compile = () => compileKernel('#include <cuda_fp16.h>', { cache: false });
    ${script}`;
  const { status, signal, stderr } = spawnSync(
    process.execPath,
    ['--input-type=module', '--eval', source],
    { cwd: import.meta.dirname, encoding: 'utf8', timeout: 30_000, killSignal: 'SIGKILL' },
  );
  expect(stderr).toBe('');
  return signal ?? status;
}

test.for(['SIGTERM', 'SIGINT'])('%s ends a process that has compiled a kernel', (signal) => {
  const script = `await compile(); process.kill(process.pid, '${signal}'); await setTimeout(1e5);`;
  expect(endingOf(script)).toBe(signal);
});

test("the app's listener gets the signals that come during a compile", () => {
  const script = `
    process.on('SIGTERM', () => { process.exitCode = 7; });
    const timer = setInterval(() => process.kill(process.pid, 'SIGTERM'), 1);
    await compile();
    clearInterval(timer);`;
  expect(endingOf(script)).toBe(7);
});
