import { createHistogram } from 'node:perf_hooks';
import { setImmediate } from 'node:timers/promises';

/** Latencies are in milliseconds. */
export interface Measurement {
  readonly runs: number;
  readonly runsPerSecond: number;
  readonly latencyMs: Readonly<Record<'min' | 'p50' | 'p90' | 'p99' | 'max' | 'mean', number>>;
}

/** Keeps `concurrency` calls of `run` in flight for `seconds`. Each caller makes at least one. */
export async function measure(
  run: () => Promise<unknown>,
  seconds: number,
  concurrency: number,
): Promise<Measurement> {
  const histogram = createHistogram();
  const start = performance.now();
  const caller = async (): Promise<void> => {
    do {
      const before = process.hrtime.bigint();
      await run();
      histogram.record(process.hrtime.bigint() - before || 1n);
      // A model with nothing to compute never leaves the event loop a turn to hear Ctrl-C.
      await setImmediate();
    } while (performance.now() - start < seconds * 1000);
  };
  await Promise.all(Array.from({ length: concurrency }, caller));
  const at = (percent: number): number => histogram.percentile(percent) / 1e6;
  return {
    runs: histogram.count,
    runsPerSecond: histogram.count / ((performance.now() - start) / 1000),
    latencyMs: {
      min: histogram.min / 1e6,
      p50: at(50),
      p90: at(90),
      p99: at(99),
      max: at(100),
      mean: histogram.mean / 1e6,
    },
  };
}
