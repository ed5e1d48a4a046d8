import { getEventListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { Activity, abortable } from '@tensorport/core/backend';
import { describe, expect, test } from 'vitest';

test('whenever the abort comes, the result is either delivered or disposed', async () => {
  const outcomes = new Set();
  for (let delay = 0; delay < 10; delay++) {
    const controller = new AbortController();
    let isDisposed = false;
    const result = {
      [Symbol.dispose]() {
        isDisposed = true;
      },
    };
    const outcome = abortable(Promise.resolve(result), controller.signal).then(
      () => 'delivered',
      (reason) => reason,
    );
    for (let tick = 0; tick < delay; tick++) await null;
    controller.abort('aborted');
    await setImmediate();
    outcomes.add(`${await Promise.race([outcome, setImmediate('hung')])}, disposed ${isDisposed}`);
  }
  expect([...outcomes]).toEqual(['aborted, disposed true', 'delivered, disposed false']);
});

test('calls that share a signal share one listener, and leave none', async () => {
  const { signal } = new AbortController();
  const calls = Array.from({ length: 50 }, () => abortable(setImmediate(), signal));
  expect(getEventListeners(signal, 'abort')).toHaveLength(1);
  await Promise.all(calls);
  await setImmediate();
  expect(getEventListeners(signal, 'abort')).toHaveLength(0);
});

describe('closing an activity', () => {
  test('waits for work whose caller has left', async () => {
    const activity = new Activity('model');
    const controller = new AbortController();
    const log = [];
    const call = activity.perform(controller, () => setImmediate().then(() => log.push('work')));
    controller.abort('stop');
    await expect(call).rejects.toBe('stop');
    await Promise.all([1, 2].map(() => activity.close(() => log.push('closed'))));
    expect(log).toEqual(['work', 'closed']);
    await expect(activity.perform({}, setImmediate)).rejects.toThrow('the model was disposed');
  });

  test('waits for the work that closes it', async () => {
    const activity = new Activity('model');
    const log = [];
    await activity.perform(undefined, async () => {
      activity.close(() => log.push('closed'));
      await setImmediate();
      log.push('work');
    });
    await activity.close();
    expect(log).toEqual(['work', 'closed']);
  });

  test('does not wait for work that threw before it started', async () => {
    const activity = new Activity('model');
    await expect(activity.perform(undefined, () => JSON.parse(''))).rejects.toThrow(SyntaxError);
    await expect(activity.perform(null, setImmediate)).rejects.toThrow('options must be an object');
    expect(await activity.close(() => 'closed')).toBe('closed');
  });
});
