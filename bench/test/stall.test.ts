import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { watchEventLoop } from '../src/stall.js';

let now: number;

beforeEach(() => {
  now = 0;
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  vi.spyOn(performance, 'now').mockImplementation(() => now);
});

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

test.for([
  [40, 2, 3],
  [2, 40, 3],
  [2, 3, 40],
])('finds the longest of gaps of %i, %i and %i ms', async (gaps) => {
  const watched = await watchEventLoop(async () => {
    for (const [index, gap] of gaps.entries()) {
      if (index > 0) vi.advanceTimersToNextTimer();
      now += gap;
    }
    return 'done';
  });
  expect(watched).toEqual({ result: 'done', stallMs: 40 });
  expect(vi.getTimerCount()).toBe(0);
});
