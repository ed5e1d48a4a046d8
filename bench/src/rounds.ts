import { setTimeout } from 'node:timers/promises';
import type { Side } from './sides/session.js';

/** The most rounds of a case whose turn takes seconds, and so evens out its own noise. */
export const LONG_TURN_ROUNDS = 3;

const PAUSE_MS = 100;
/** Enough for a model to compile all of its variants. */
const MOST_PAUSES = 1200;
/** The share of one core under which the process counts as idle. */
const IDLE_LOAD = 0.05;

/**
 * Gives the sides `rounds` turns each, so that a machine whose speed drifts slows both alike.
 * They also take turns going first.
 */
export async function alternate<T>(
  rounds: number,
  turns: Readonly<Record<Side, () => Promise<T>>>,
): Promise<Record<Side, T[]>> {
  const results: Record<Side, T[]> = { ours: [], peer: [] };
  for (let round = 0; round < rounds; round++) {
    const order: Side[] = round % 2 === 0 ? ['ours', 'peer'] : ['peer', 'ours'];
    for (const side of order) {
      await settle();
      results[side].push(await turns[side]());
    }
  }
  return results;
}

/** One figure from each turn. */
export function figuresOf<Key extends string>(
  turns: Readonly<Record<Side, readonly Readonly<Record<Key, number>>[]>>,
  key: Key,
): Record<Side, number[]> {
  return { ours: turns.ours.map((turn) => turn[key]), peer: turns.peer.map((turn) => turn[key]) };
}

/** Waits until this process is idle. After a run, thread pools spin and compiles go on. */
export async function settle(): Promise<void> {
  for (let pause = 0; pause < MOST_PAUSES; pause++) {
    const before = process.cpuUsage();
    await setTimeout(PAUSE_MS);
    const { user, system } = process.cpuUsage(before);
    if ((user + system) / 1000 < IDLE_LOAD * PAUSE_MS) return;
  }
  console.error('warning: threads are still busy between turns, which may skew the figures.');
}
