// Lets jobs take host memory while there is room, and keeps the others waiting in order of arrival.
//
// Memory comes back when a job ends, and when the app disposes what a job gave it. The app may first
// need another job for that, such as a read. So for a while others may pass the first in line. Then they
// may not, and if it does not fit once all jobs have ended and garbage is freed, it is refused.

import { clearInterval, setImmediate, setInterval } from 'node:timers';
import { onAbort } from '../async/abort.js';
import { fits, freeForgotten, type Need, refusal } from './charge.js';
import { add, BYTES, forgetEndedThreads, others, own, WAITING, WORKING } from './ledger.js';

const TICK_MILLISECONDS = 25;
/** For how many ticks the first in line waits for the app. Those that a long job fills do not count. */
const PATIENCE = 20;
/** The ticks that a job leaves to those of other threads, which only their own ticks wake. */
const COURTESY = 2;
/** More would only hold memory while they queue for a device. */
const MOST_WORKING = 2;

/** Work that takes memory until it ends. */
export interface Job extends Need {
  /** What reading its results would take. Beside other work, it starts only if that would fit too. */
  readonly spareBytes: number;
  /** True if its end is likely to free memory, as a read's is. */
  readonly goesFirst: boolean;
}

interface Waiter {
  readonly job: Job;
  /** For how long it has been the first. */
  ticks: number;
  start(): void;
  reject(error: unknown): void;
}

const line = new Set<Waiter>();
/** Those in the line whose job goes first. */
const preferred = new Set<Waiter>();
let patience = PATIENCE;
let hasCollected = false;
let hasJobEnded = false;
let isScheduled = false;
let timer: NodeJS.Timeout | undefined;

/** Starts a job if it need not wait. Then `end` must follow. */
export function tryStart(job: Job): boolean {
  const isFree = line.size === 0 && others(WAITING) === 0;
  if (!isFree || !fits(job.byteLength + job.spareBytes, job.limit)) return false;
  start(job);
  return true;
}

/** Resolves once the job has started. Then `end` must follow. */
export function waitToStart(job: Job, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    if (job.byteLength > job.limit) throw refusal(job);
    const waiter: Waiter = {
      job,
      ticks: 0,
      start() {
        leave(waiter, stopWatching);
        start(job);
        resolve();
      },
      reject(error) {
        leave(waiter, stopWatching);
        reject(error);
      },
    };
    const stopWatching = signal && onAbort(signal, () => waiter.reject(signal.reason));
    line.add(waiter);
    if (job.goesFirst) preferred.add(waiter);
    add(WAITING, 1);
    timer ??= setInterval(tick, TICK_MILLISECONDS);
    schedule();
  });
}

export function end({ byteLength }: Job): void {
  add(BYTES, -byteLength);
  add(WORKING, -1);
  hasJobEnded = true;
  schedule();
}

function start({ byteLength }: Job): void {
  add(BYTES, byteLength);
  add(WORKING, 1);
}

function leave(waiter: Waiter, stopWatching: (() => void) | undefined): void {
  stopWatching?.();
  line.delete(waiter);
  preferred.delete(waiter);
  add(WAITING, -1);
  schedule();
  if (line.size > 0) return;
  clearInterval(timer);
  timer = undefined;
  beginWait();
}

function beginWait(): void {
  patience = PATIENCE;
  hasCollected = false;
}

/** Not at once, so that whoever gets a job's results has the chance to ask for a read first. */
function schedule(): void {
  if (isScheduled || line.size === 0) return;
  isScheduled = true;
  setImmediate(() => {
    isScheduled = false;
    advance();
  });
}

function tick(): void {
  forgetEndedThreads();
  const [first] = line;
  if (first) first.ticks++;
  const isBusy = own(WORKING) + others(WORKING) > 0;
  if ((!isBusy || hasJobEnded) && patience > 0 && --patience === 0) hasCollected = false;
  hasJobEnded = false;
  advance();
}

/** Starts or refuses at most one job. Its leaving the line brings the next call. */
function advance(): void {
  const [first] = line;
  if (!first || own(WORKING) >= MOST_WORKING) return;
  if (first.ticks < COURTESY && others(WAITING) > 0) return;
  const isIdle = own(WORKING) === 0;
  const canStart = ({ job }: Waiter): boolean =>
    fits(job.byteLength + (isIdle ? 0 : job.spareBytes), job.limit);

  const [favourite = first] = patience > 0 ? preferred : [];
  if (isIdle && !canStart(favourite) && !hasCollected) {
    hasCollected = true;
    freeForgotten(patience === 0);
    // What is too small to be watched is left to the finalizers, which need a turn.
    if (!canStart(favourite)) return;
  }
  let next = canStart(favourite) ? favourite : undefined;
  if (!next && isIdle && patience > 0) next = find(line, canStart);
  if (next === first) beginWait();
  if (next) {
    hasCollected = false;
    next.start();
  } else if (isIdle && patience === 0 && others(WORKING) === 0) first.reject(refusal(first.job));
}

function find(waiters: Iterable<Waiter>, test: (waiter: Waiter) => boolean): Waiter | undefined {
  for (const waiter of waiters) if (test(waiter)) return waiter;
  return undefined;
}
