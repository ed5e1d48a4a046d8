import { setTimeout } from 'node:timers/promises';
import type { Side } from './sides/session.js';

const PAUSE_MS = 100;
/** Enough for a model to compile all that it has wished for. */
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
