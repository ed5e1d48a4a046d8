import { expect, test } from 'vitest';
import { checkAgreement, checkCosine } from '../src/agreement.js';

const y = (...data) => ({ y: { shape: [data.length], data } });

test('gives the largest difference over all outputs', () => {
  const z = (value) => ({ z: { shape: [], data: [value] } });
  const ours = { ...y(1, 2), ...z(5) };
  expect(checkAgreement('case', ours, { ...z(5 - 2 ** -15), ...y(1 + 2 ** -16, 2) })).toBe(
    2 ** -15,
  );
});

test('takes equal infinities and equal integers', () => {
  expect(checkAgreement('case', y(-Infinity, 7n), y(-Infinity, 7n))).toBe(0);
});

test('names the first value that is too far off', () => {
  expect(() => checkAgreement('case', y(1, 2), y(1, 2.0002))).toThrow(
    'case: y[1] is 2 for us and 2.0002 for the peer',
  );
});

test.for([
  ['NaN on our side', y(NaN), y(1)],
  ['NaN on both sides', y(NaN), y(NaN)],
  ['integers that one double stands for', y(2n ** 60n), y(2n ** 60n + 1n)],
  ['another shape', y(1, 2), { y: { shape: [1, 2], data: [1, 2] } }],
  ['too few values', { y: { shape: [2], data: [1] } }, y(1, 2)],
  ['a missing output', {}, y(1)],
])('refuses %s', ([, ours, peer]) => {
  expect(() => checkAgreement('case', ours, peer)).toThrow(/^case: /);
});

test('a cosine holds each row by itself', () => {
  const rows = (...data) => ({ y: { shape: [2, 2], data } });
  const peer = rows(300, 400, 3, 4);
  expect(checkCosine('case', rows(300, 400, 4, 3), peer, 0.95)).toBe(1);
  expect(() => checkCosine('case', rows(300, 400, 4, 3), peer, 0.97)).toThrow(
    'case: row 1 of y has a cosine of 0.96',
  );
  expect(() => checkCosine('case', rows(300, 400, 3, NaN), peer, 0.95)).toThrow('NaN');
});
