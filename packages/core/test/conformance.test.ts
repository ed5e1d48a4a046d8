import { describeBackend } from '@tensorport/core/conformance';
import { describe, expect, test } from 'vitest';
import heap, { programs } from './fixtures/heap-backend.js';

describe('with programs and leases', () => {
  describeBackend(heap, {
    programs,
    module: new URL('./fixtures/heap-backend.js', import.meta.url),
  });
});

describe('with only the memory half, on a device that is not the host', () => {
  describeBackend(heap, {
    clientOptions: {
      runsPrograms: false,
      leases: false,
      acceleratorFirst: true,
      narrowLayout: 'one-per-byte',
      without: ['complex128'],
    },
    module: new URL('./fixtures/heap-backend.js', import.meta.url),
    skip: {
      complex128: 'left out, to see a missing dtype refused',
      memory: 'the same code as above, and slow',
    },
  });
});

test.each([
  [{ complex256: 'why' }, /one of bool, .*but is 'complex256'/],
  [{ 'exit.never': 'why' }, /one of exit, exit\.idleClient.*but is 'exit.never'/],
  [{ toString: 'why' }, /but is 'toString'/],
  [{ workers: '' }, /the reason/],
])('the suite refuses to skip %o', (skip, message) => {
  expect(() => describeBackend(heap, { skip })).toThrow(message);
});
