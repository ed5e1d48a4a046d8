import { setTimeout } from 'node:timers/promises';
import { collectNow } from '../budget/garbage.js';

/** Collects garbage, and gives the finalizers their turn of the event loop. */
export async function collectGarbage(): Promise<void> {
  await setTimeout(1);
  collectNow();
  await setTimeout(5);
}

/** Collects garbage until `isDone`, and says whether that came about. */
export async function collectUntil(isDone: () => boolean): Promise<boolean> {
  for (let round = 0; round < 50 && !isDone(); round++) await collectGarbage();
  return isDone();
}
