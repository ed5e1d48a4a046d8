import { setImmediate } from 'node:timers';
import { Line } from './line.js';

/**
 * Long work in JavaScript, written as a generator that yields wherever it may be paused.
 * @public
 */
export type Steps<T = void> = Generator<void, T, void>;

/**
 * How many bytes one step copies or hashes: about a millisecond's worth.
 * @public
 */
export const SLICE_BYTES: number = 1 << 20;

/** Work on this many elements costs less than pacing it would. */
export const UNPACED_ELEMENTS = 4096;

const TURN_MILLISECONDS = 3;

// All paced work shares one clock and one line, so that many pieces, in a row or side by side,
// hold the event loop no longer than one does.
let turnStart: number | undefined;
const paused = new Line();

function startTurn(): number {
  turnStart = performance.now();
  // Referenced: otherwise the loop may sleep first, and the sleep would count as work.
  setImmediate(() => {
    turnStart = undefined;
    if (paused.wakeNext()) startTurn();
  });
  return turnStart;
}

/**
 * Whether paced work should pause. A loop of many brief steps yields only then, since each `yield` passes
 * through every generator around it.
 * @public
 */
export function isTurnOver(): boolean {
  return performance.now() - (turnStart ?? startTurn()) > TURN_MILLISECONDS;
}

/**
 * Takes the steps, and lets the event loop turn every few milliseconds. The first step is taken
 * before this returns.
 * @public
 */
export async function paced<T>(steps: Steps<T>, signal?: AbortSignal): Promise<T> {
  if (turnStart === undefined) startTurn();
  let step = steps.next();
  for (;;) {
    if (isTurnOver()) await new Promise<void>((resolve) => paused.join(resolve));
    if (step.done) break;
    step = signal?.aborted ? steps.throw(signal.reason) : steps.next();
  }
  if (!isTurnOver()) paused.wakeNext();
  return step.value;
}

/**
 * For brief work that comes many times in a row: resolves at once, unless such work and paced work
 * have held the event loop for a few milliseconds.
 * @public
 */
export async function giveWay(): Promise<void> {
  if (isTurnOver()) await new Promise<void>((resolve) => paused.join(resolve));
  if (!isTurnOver()) paused.wakeNext();
}

/** Takes all the steps without a pause. */
export function blocking<T>(steps: Steps<T>): T {
  let step = steps.next();
  while (!step.done) step = steps.next();
  return step.value;
}

/**
 * Calls `visit` on consecutive ranges that cover `length`, and may pause before each.
 * @public
 */
export function* inSlices(
  length: number,
  sliceLength: number,
  visit: (start: number, end: number) => void,
): Steps {
  for (let start = 0; start < length; start += sliceLength) {
    yield;
    visit(start, Math.min(start + sliceLength, length));
  }
}
