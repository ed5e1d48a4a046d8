import { expect, test } from 'vitest';
import { Sandbox } from '../src/sandbox.js';

const UNRULY = new URL('fixtures/unruly.js', import.meta.url);
const ask = (sandbox, text) => sandbox.read({ target: 'json', input: Buffer.from(text) });

test.for([
  ['crash', {}, 'SIGKILL'],
  ['spin', { processorSeconds: 0.2 }, 'computed for over'],
  ['wait', { clockSeconds: 0.2 }, 'hung'],
  ['grow', { residentMegabytes: 150 }, 'over 150 MB'],
  ['fill', { heapMegabytes: 32 }, 'heap'],
])('a reader that would %s is a fault', { timeout: 60_000 }, async ([text, caps, detail]) => {
  await using sandbox = new Sandbox(caps, UNRULY);
  expect(await ask(sandbox, text)).toEqual({
    verdict: 'fault',
    detail: expect.stringContaining(detail),
  });
});

test('the next input gets a new process', { timeout: 60_000 }, async () => {
  await using sandbox = new Sandbox({}, UNRULY);
  await ask(sandbox, 'crash');
  expect(await ask(sandbox, 'behave')).toEqual({ verdict: 'read' });
});
