import { runInNewContext } from 'node:vm';
import { TensorportError } from '@tensorport/core';
import { invalidArgument, messageOf } from '@tensorport/core/backend';
import { expect, test } from 'vitest';

test('an error has its code, its detail, its fix and its cause', () => {
  const cause = new Error('underneath');
  const error = new TensorportError('BAD_FILE', 'it is empty.', { fix: 'Fetch it.', cause });
  expect(error).toMatchObject({
    code: 'BAD_FILE',
    detail: 'it is empty.',
    fix: 'Fetch it.',
    cause,
  });
  expect(String(error)).toBe('TensorportError: BAD_FILE: it is empty. Fetch it.');
  expect(new TensorportError('INTERNAL', 'no.')).not.toHaveProperty('cause');
});

test('any value is shown on one short line', () => {
  const cyclic = {};
  cyclic.self = cyclic;
  const large = ['line\n'.repeat(1e4), new Float32Array(1e6), Array(1e4).fill({})];
  for (const value of [...large, cyclic, 1n, Symbol('s'), Object.create(null), new Error('a\nb')]) {
    expect(invalidArgument('x', 'good', value).message).toMatch(
      /^INVALID_ARGUMENT: x must be good, but is .{1,250}$/,
    );
  }
  const wide = Object.fromEntries(Array.from({ length: 1e4 }, (_, index) => [index, index]));
  expect(invalidArgument('x', 'good', wide).message.length).toBeLessThan(300);
});

test('anything thrown has a message', () => {
  expect(messageOf(new TensorportError('INTERNAL', 'detail.', { fix: 'Fix.' }))).toBe('detail.');
  expect(messageOf(runInNewContext('new Error("another realm")'))).toBe('another realm');
  expect(messageOf(undefined)).toBe('undefined');
});
