import { expect, test } from 'vitest';
import { summarize } from '../src/statistics.js';

const result = (fields) => summarize({ name: 'case', unit: 'ms', summary: 'median', ...fields });

test('the median sorts by value and ignores an outlier', () => {
  expect(result({ ours: [10, 9, 1000] }).ours).toBe(10);
  expect(result({ ours: [10, 9, 1000, 2] }).ours).toBe(9.5);
});

test('the worst round decides a goal that says never', () => {
  const goal = { of: 'ours', atMost: 15 };
  expect(result({ summary: 'worst', ours: [2, 16, 3], goal })).toMatchObject({
    ours: 16,
    met: false,
  });
});

test("the ratio is ours over the peer's, and its range pairs the rounds", () => {
  expect(result({ ours: [6, 3, 8], peer: [3, 6, 4] })).toMatchObject({
    ratio: 1.5,
    ratioRange: [0.5, 2],
  });
});

test.for([
  [{ of: 'ratio', atMost: 1.5 }, [4], true],
  [{ of: 'ratio', atMost: 1.2 }, [4], false],
  [{ of: 'ratio', atMost: 10 }, undefined, false],
  [{ of: 'ours', atMost: 5 }, [4], false],
  [undefined, [4], undefined],
])('6 ms with the goal %o and the peer at %o: met is %o', ([goal, peer, met]) => {
  expect(result({ ours: [6], peer, goal }).met).toBe(met);
});

test('rounds that each do other work are compared one by one', () => {
  const rounds = { summary: 'paired', ours: [2, 9, 40], peer: [1, 9, 10] };
  expect(result(rounds).ratio).toBe(2);
  const met = (orMore) => result({ ...rounds, goal: { of: 'ratio', atMost: 1.3, orMore } }).met;
  expect([met(undefined), met(0.5), met(1)]).toEqual([false, false, true]);
});
