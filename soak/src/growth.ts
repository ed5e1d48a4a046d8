import { setTimeout } from 'node:timers/promises';
import type { Verdict } from './case.js';
import { residentFileBytes } from './file-pages.js';

const MOST_GROWTH = 0.05;
/** An allocator may enlarge its pools late, but only a leak grows every time. */
const ATTEMPTS = 2;
const SAMPLES = 250;
/** What was forgotten waits for V8, which collects after each 64 MiB or so that it is told of. */
const MOST_GARBAGE_BYTES = 256 * 2 ** 20;

/**
 * Repeats `round`, and judges resident memory. Garbage is collected by force only before and after
 * the counted rounds, so their peak is what a program sees that never calls `gc()`.
 */
export async function watchGrowth(
  { warmUp, count }: { readonly warmUp: number; readonly count: number },
  round: () => Promise<void>,
): Promise<Verdict> {
  await peakOver(warmUp, round);
  let resident = await settled();
  let garbage = 0;
  for (let attempt = 1; ; attempt++) {
    const before = resident;
    const filesBefore = residentFileBytes();
    const peak = await peakOver(count, round);
    resident = await settled();
    // The kernel may drop idle pages of code at any time, which would hide a leak of their size.
    const after = resident + Math.max(0, filesBefore - residentFileBytes());
    garbage = Math.max(garbage, peak - before);
    const growth = after / before - 1;
    if (growth >= MOST_GROWTH && attempt < ATTEMPTS) continue;
    const change = `${growth < 0 ? '' : '+'}${(100 * growth).toFixed(1)}%`;
    const rounds = `${count} rounds after ${warmUp + (attempt - 1) * count}`;
    return {
      figures: `${mib(before)} to ${mib(after)} (${change}), peak ${mib(peak)}, in ${rounds}`,
      failures: failuresOf(growth, garbage),
    };
  }
}

function failuresOf(growth: number, garbage: number): string[] {
  return [
    ...(growth < MOST_GROWTH ? [] : [`memory grew by ${100 * MOST_GROWTH}% or more`]),
    ...(garbage < MOST_GARBAGE_BYTES ? [] : [`garbage passed ${mib(MOST_GARBAGE_BYTES)}`]),
  ];
}

async function peakOver(count: number, round: () => Promise<void>): Promise<number> {
  const every = Math.ceil(count / SAMPLES);
  let peak = 0;
  for (let done = 1; done <= count; done++) {
    await round();
    if (done % every === 0) peak = Math.max(peak, process.memoryUsage.rss());
  }
  return peak;
}

/** Finalizers need a turn of the event loop, and what they release may hold more to finalize. */
async function settled(): Promise<number> {
  for (let pass = 0; pass < 4; pass++) {
    (globalThis.gc as () => void)();
    await setTimeout(25);
  }
  return process.memoryUsage.rss();
}

function mib(bytes: number): string {
  return `${Math.round(bytes / 2 ** 20)} MiB`;
}
