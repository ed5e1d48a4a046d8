// Loads one model on one side, runs it once and reports to its parent. It imports nothing of the
// other side's, since imports count towards the time to a first result.

import { subscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { watchEventLoop } from '../stall.js';
import type { FirstResult, Job } from './parent.js';
import { peakMemory } from './peak-memory.js';

const [{ side, model, feeds, backend }] = (await once(process, 'message')) as [Job];

let compiles = 0;
subscribe('tensorport:compile', (message) => {
  if (!(message as { cached: boolean }).cached) compiles++;
});

const open =
  side === 'ours'
    ? (await import('../sides/ours.js')).openOurs.bind(null, model, { backend })
    : (await import('../sides/peer.js')).openPeer.bind(null, model);

const { result, stallMs } = await watchEventLoop(async () => {
  const session = await open();
  return { session, outputs: await session.run(feeds) };
});
const elapsedMs = performance.now();
const peakMb = peakMemory();
const residentMb = process.memoryUsage.rss() / 2 ** 20;

// Disposing waits for any compile in the background, which counts too.
await result.session[Symbol.asyncDispose]();
const report: FirstResult = {
  outputs: result.outputs,
  elapsedMs,
  stallMs,
  peakMb,
  residentMb,
  compiles,
};
process.send?.(report, () => process.disconnect());
