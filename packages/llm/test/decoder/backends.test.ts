import { createClient } from '@tensorport/core';
import { describe, expect, it } from 'vitest';
import { openPagedDecoder } from '../../src/decoder/paged-decoder.js';
import { diceOf, toyLogits, toyNetwork } from './toy-network.js';

const CLIENTS = [
  ['cpu', {}],
  ['cpu', { kernels: 'none' }],
  ['pjrt', {}],
  ['iree', {}],
] as const;

const roll = diceOf(2);
const LONG = Array.from({ length: 300 }, () => roll(24));
const FORKED = [...LONG.slice(0, 45), (LONG[45] + 1) % 24, 3, 4];

function distance(actual: Float32Array, expected: number[][]): number {
  expect(actual.length).toBe(expected.flat().length);
  return Math.max(...expected.flat().map((x, at) => Math.abs(x - actual[at])));
}

describe.each(CLIENTS)('a paged decoder on %s %o', (name, options) => {
  it.each([
    ['float32', 2e-5],
    ['float16', 1e-2],
  ] as const)('gives the logits of plain arithmetic from a cache of %s', async (dtype, bound) => {
    await using client = await createClient((await import(`@tensorport/${name}`)).default, options);
    await using decoder = await openPagedDecoder(toyNetwork(dtype), { client });
    const expected = toyLogits(LONG);
    using long = decoder.open([]);
    long.reserve(LONG.length);
    await decoder.step([{ sequence: long, tokens: LONG.slice(0, 250), wanted: 0 }]);
    using forked = decoder.open(FORKED);
    expect(forked.length).toBe(45);
    forked.reserve(FORKED.length);
    const [first, second] = await decoder.step([
      { sequence: long, tokens: LONG.slice(250, -1), wanted: 40 },
      { sequence: forked, tokens: FORKED.slice(45), wanted: 3 },
    ]);
    expect(distance(first, expected.slice(-41, -1))).toBeLessThan(bound);
    expect(distance(second, toyLogits(FORKED).slice(45))).toBeLessThan(bound);
    const [last] = await decoder.step([{ sequence: long, tokens: LONG.slice(-1), wanted: 1 }]);
    expect(distance(last, expected.slice(-1))).toBeLessThan(bound);
  });
});
