import { Bench } from 'tinybench';
import { BenchError } from './errors.js';

/** The median milliseconds of a call in one turn. It first warms up, to wake threads and caches. */
export async function timeCalls(call: () => unknown): Promise<number> {
  const bench = new Bench({
    warmupTime: 150,
    warmupIterations: 2,
    time: 500,
    iterations: 5,
    throws: true,
  });
  const [task] = await bench.add('turn', call).run();
  if (task?.result.state !== 'completed') throw new BenchError('A turn did not complete.');
  return task.result.latency.p50;
}

/** The milliseconds that `work` takes, once. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
