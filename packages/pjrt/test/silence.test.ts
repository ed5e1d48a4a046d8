import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';

function provokeLogging(level: string | undefined) {
  return spawnSync(process.execPath, [join(import.meta.dirname, 'fixtures/provoke-logging.mjs')], {
    env: { ...process.env, TF_CPP_MIN_LOG_LEVEL: level },
    encoding: 'utf8',
  });
}

test('XLA prints nothing, even as compiles and runs fail', () => {
  expect(provokeLogging(undefined)).toMatchObject({
    status: 0,
    stderr: '',
    stdout: `${'COMPILE_FAILED\n'.repeat(3)}INCOMPATIBLE_ARTIFACT\nOUT_OF_MEMORY\n`,
  });
});

test('a log level that the user sets still holds', () => {
  expect(provokeLogging('0').stderr).toContain('cpu_device_count');
});
