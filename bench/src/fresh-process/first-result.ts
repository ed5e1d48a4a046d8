import type { Feeds } from '../sides/session.js';
import { watchEventLoop } from '../stall.js';
import { serveParent } from './child.js';
import type { FirstResult, Job } from './parent.js';
import { peakMemory, residentMemory } from './peak-memory.js';

await serveParent<Job & { feeds: Feeds }>(async ({ feeds }, open): Promise<FirstResult> => {
  const { result, stallMs } = await watchEventLoop(async () => {
    const session = await open();
    return { session, outputs: await session.run(feeds) };
  });
  const elapsedMs = performance.now();
  const [peakMb, residentMb] = [peakMemory(), residentMemory()];
  await result.session[Symbol.asyncDispose]();
  return { outputs: result.outputs, elapsedMs, stallMs, peakMb, residentMb };
});
