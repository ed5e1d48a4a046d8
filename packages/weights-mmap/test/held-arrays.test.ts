import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fileWith, vector } from './samples.js';

const script = join(import.meta.dirname, 'fixtures/read-truncated.mjs');

function outcomeOf(mode) {
  const path = fileWith(vector('x', Array(50_000).fill(1)));
  return spawnSync(process.execPath, [script, mode, path], {
    encoding: 'utf8',
    timeout: 60_000,
    killSignal: 'SIGKILL',
  });
}

/** The file's first 4096 bytes stay, and 128 of them are its header. */
const stdout = `${(4096 - 128) / 4}\n`;

test.each([
  ['on the main thread', 'main'],
  ['in a worker', 'worker'],
  ['after a listener for SIGBUS has come and gone', 'listener'],
  ['with a listener for SIGBUS that came after the array', 'late'],
  ['once that listener has gone', 'late-and-gone'],
])('an array whose file is cut short reads zeros for what was lost, %s', (_, mode) =>
  expect(outcomeOf(mode)).toMatchObject({ status: 0, stdout }),
);

test('any other SIGBUS still ends the process', ({ skip }) => {
  skip(Boolean(process.env.TENSORPORT_SANITIZER), 'a sanitizer would report the signal');
  expect(outcomeOf('signal')).toMatchObject({ signal: 'SIGBUS', stdout });
});

test('arrays that were dropped do not use up the file descriptors', () => {
  const reopen = [
    join(import.meta.dirname, 'fixtures/reopen.mjs'),
    fileWith(vector('x', [1])),
    '1000',
  ];
  const limited = ['-c', 'ulimit -n 256 && exec "$@"', 'sh', process.execPath, ...reopen];
  expect(spawnSync('sh', limited, { encoding: 'utf8' })).toMatchObject({ stdout: '1000\n' });
});
