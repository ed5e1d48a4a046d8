import { setImmediate } from 'node:timers/promises';
import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { mersenne } from 'pure-rand/generator/mersenne';
import { expect, test } from 'vitest';
import { Scheduler } from '../src/reply/scheduler.js';

const hashOf = (tokens) => tokens.reduce((hash, token) => (hash * 31 + token) % 9973, 7);

/** A decoder with room for so many tokens, whose one logit is a hash of all that a sequence has had. */
function ledger(room) {
  const decoder = {
    used: 0,
    steps: [],
    open() {
      const sequence = {
        tokens: [],
        held: 0,
        get length() {
          return this.tokens.length;
        },
        reserve(length) {
          if (decoder.used + length - this.held > room) return false;
          decoder.used += length - this.held;
          this.held = length;
          return true;
        },
        [Symbol.dispose]: () => sequence.reserve(0),
      };
      return sequence;
    },
    async step(chunks) {
      decoder.steps.push(chunks.map(({ tokens }) => tokens.length));
      await setImmediate();
      return chunks.map(({ sequence, tokens, wanted }) => {
        if (tokens.includes(-1)) throw new Error('the step failed');
        expect(sequence.tokens.push(...tokens)).toBeLessThanOrEqual(sequence.held);
        return new Float32Array(wanted).fill(hashOf(sequence.tokens));
      });
    },
  };
  return decoder;
}

function taskOf(prompt, count) {
  return {
    tokens: [...prompt],
    get wanted() {
      return this.tokens.length < prompt.length + count ? 1 : 0;
    },
    take([logit]) {
      this.tokens.push(logit);
    },
  };
}

test('under a tight budget every task ends as it would alone, and all room comes back', async () => {
  for (let seed = 0; seed < 20; seed++) {
    const random = mersenne(seed);
    const int = (least, most) => uniformInt(random, least, most);
    const decoder = ledger(int(400, 900));
    const scheduler = new Scheduler(decoder);
    const runs = Array.from({ length: 90 }, async (_, index) => {
      const expected = Array.from({ length: int(1, index % 9 ? 20 : 300) }, () => int(0, 99));
      const count = int(0, index % 7 ? 10 : 100);
      const task = taskOf(expected, count);
      for (let at = 0; at < count; at++) expected.push(hashOf(expected));
      const alone = expected.splice(expected.length - count);
      for (let wait = int(0, 40); wait > 0; wait--) await setImmediate();
      await scheduler.run(task);
      expect(task.tokens).toEqual([...expected, ...alone]);
    });
    await Promise.all(runs);
    expect([decoder.used, scheduler.runningCount]).toEqual([0, 0]);
  }
});

test('replies share steps, and one that streams has a token in each step of a long prompt', async () => {
  const decoder = ledger(1e6);
  const scheduler = new Scheduler(decoder);
  await Promise.all(
    [taskOf([1], 400), taskOf(Array(2000).fill(2), 2)].map((task) => scheduler.run(task)),
  );
  expect(decoder.steps).toHaveLength(400);
  expect(Math.max(...decoder.steps.flat())).toBeLessThanOrEqual(256);
});

test('a short prompt does not wait for the end of a long one', async () => {
  const scheduler = new Scheduler(ledger(1e6));
  const ends = [2000, 10].map(async (length) => {
    await scheduler.run(taskOf(Array(length).fill(1), 1));
    return length;
  });
  expect(await Promise.race(ends)).toBe(10);
  await Promise.all(ends);
});

test('a task that throws fails alone, and a step that fails leaves the scheduler usable', async () => {
  const decoder = ledger(100);
  const scheduler = new Scheduler(decoder);
  const throwing = Object.assign(taskOf([1], 5), { take: () => Promise.reject(new Error('own')) });
  const outcomes = await Promise.allSettled(
    [throwing, taskOf([1], 5)].map((task) => scheduler.run(task)),
  );
  expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
  await expect(scheduler.run(taskOf([-1], 5))).rejects.toThrow('the step failed');
  await scheduler.run(taskOf([1], 5));
  expect(decoder.used).toBe(0);
});
