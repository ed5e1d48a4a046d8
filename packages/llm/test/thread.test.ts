import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { afterAll, expect, test } from 'vitest';
import { Thread } from '../src/threads/thread.js';

const WORKER = `
  import { TensorportError } from '@tensorport/core';
  import { serve } from '../src/threads/serve.ts';
  serve((start) => {
    if (start < 0) throw new TensorportError('BAD_FILE', 'no start.');
    let count = start;
    return {
      next() { console.log('noise'); console.error('noise'); return count++; },
      refuse() { throw new TensorportError('UNSUPPORTED', 'no.', { fix: 'Ask again.' }); },
      fail() { throw new TypeError('bug'); },
      spin() { for (;;); },
      exit() { process.exit(3); },
      hoard() { for (const all = []; ; ) all.push(new Array(1000).fill(all)); },
    };
  });`;

// Inside the package, so that its dependencies are found.
const cache = join(import.meta.dirname, '../node_modules/.cache');
mkdirSync(cache, { recursive: true });
const folder = mkdtempSync(join(cache, 'thread-'));
afterAll(() => rmSync(folder, { recursive: true }));

function build(name: string, contents: string): string {
  const outfile = join(folder, name);
  const stdin = { contents, resolveDir: import.meta.dirname };
  buildSync({
    stdin,
    outfile,
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
  });
  return outfile;
}

const entry = build('worker.mjs', WORKER);
const open = (data = 5) =>
  new Thread(entry, {
    subject: 'the counter',
    data,
    resourceLimits: { maxOldGenerationSizeMb: 32 },
  });

test('calls run in order, and an aborted one that has not begun is dropped', async () => {
  await using thread = open();
  const controller = new AbortController();
  const calls = [{}, { signal: controller.signal }, {}].map((options) =>
    thread.call('next', [], options),
  );
  controller.abort('stop');
  expect(await Promise.all(calls.map((call) => call.catch((reason) => reason)))).toEqual([
    5,
    'stop',
    6,
  ]);
});

test('errors keep their codes, and the worker its state', async () => {
  await using thread = open();
  await thread.call('next', []);
  await expect(thread.call('refuse', [])).rejects.toMatchObject({
    code: 'UNSUPPORTED',
    fix: 'Ask again.',
  });
  await expect(thread.call('fail', [])).rejects.toMatchObject({ code: 'INTERNAL', detail: 'bug' });
  await expect(thread.call('next', [() => {}])).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  expect([await thread.call('next', []), thread.losses]).toEqual([6, 0]);
  await using broken = open(-1);
  await expect(broken.call('next', [])).rejects.toMatchObject({ code: 'BAD_FILE' });
});

test.each([
  ['spin', 'LIMIT_EXCEEDED', { timeLimit: 50 }],
  ['hoard', 'LIMIT_EXCEEDED', {}],
  ['exit', 'INTERNAL', {}],
])('%s is %s, and the calls behind it get a new worker', async (name, code, options) => {
  await using thread = open();
  const calls = [thread.call('next', []), thread.call(name, [], options), thread.call('next', [])];
  expect(await Promise.all(calls.map((call) => call.catch((error) => error.code)))).toEqual([
    5,
    code,
    5,
  ]);
  expect(thread.losses).toBe(1);
});

test('disposal ends the calls that are unfinished', async () => {
  const thread = open();
  const calls = Promise.allSettled([thread.call('spin', []), thread.call('next', [])]);
  await thread[Symbol.asyncDispose]();
  expect((await calls).map(({ reason }) => reason.code)).toEqual(['DISPOSED', 'DISPOSED']);
});

test('a script given with -e gets its answer, prints nothing else, and exits', async () => {
  const module = pathToFileURL(build('thread.mjs', `export * from '../src/threads/thread.ts';`));
  const script = `
    import { Thread } from '${module}';
    const open = () => new Thread(${JSON.stringify(entry)}, { subject: 'it', data: 1 });
    const [unused, used] = [open(), open()];
    console.log(await used.call('next', []));
    await used.call('spin', [], { signal: AbortSignal.timeout(50) }).catch(() => {});`;
  const run = promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], {
    timeout: 60_000,
  });
  expect(await run).toEqual({ stdout: '1\n', stderr: '' });
});
