/** What some work gave, and how long it kept the event loop from its timers at worst. */
export interface Watched<T> {
  readonly result: T;
  readonly stallMs: number;
}

/**
 * Does `work` beside a 1 ms timer, and finds the longest gap between its ticks. Unlike
 * `monitorEventLoopDelay`, it also counts the gaps before the first tick and after the last.
 */
export async function watchEventLoop<T>(work: () => Promise<T>): Promise<Watched<T>> {
  let stallMs = 0;
  let last = performance.now();
  const tick = (): void => {
    const now = performance.now();
    stallMs = Math.max(stallMs, now - last);
    last = now;
  };
  const timer = setInterval(tick, 1);
  try {
    const result = await work();
    tick();
    return { result, stallMs };
  } finally {
    clearInterval(timer);
  }
}
