import { setImmediate } from 'node:timers/promises';
import { Queue } from '@tensorport/core/backend';
import { expect, test } from 'vitest';

test('jobs start in order, no more at once than allowed, and a failure frees its place', async () => {
  const queue = new Queue(2);
  const started = [];
  let running = 0;
  let most = 0;
  const results = [0, 1, 2, 3, 4, 5].map((job) =>
    queue.run(undefined, async () => {
      started.push(job);
      most = Math.max(most, ++running);
      await setImmediate();
      running--;
      if (job < 2) throw new Error('failed');
    }),
  );
  expect(started).toEqual([0, 1]);
  const outcomes = await Promise.allSettled(results);
  expect(outcomes.filter(({ status }) => status === 'rejected')).toHaveLength(2);
  expect({ started, most }).toEqual({ started: [0, 1, 2, 3, 4, 5], most: 2 });
});

test('an aborted job is dropped from any place in a long line', async () => {
  const queue = new Queue(1);
  const controller = new AbortController();
  const jobs = Array.from({ length: 30_001 }, (_, job) => job);
  const started = [];
  const blocker = queue.run(undefined, () => setImmediate());
  const results = jobs.map((job) =>
    queue.run(job % 3 ? undefined : controller.signal, async () => started.push(job)),
  );
  const all = Promise.allSettled([blocker, ...results]);
  controller.abort('stop');
  await expect(results[0]).rejects.toBe('stop');
  expect(started).toEqual([]);
  await all;
  expect(started).toEqual(jobs.filter((job) => job % 3));
  expect(await queue.run(undefined, async () => 'free')).toBe('free');
});
