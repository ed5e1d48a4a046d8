import { CACHE_LINKS, cacheFeeds, tokenFeeds } from '../models/decoder-feeds.js';
import type { Outputs, Session } from '../sides/session.js';
import { serveParent } from './child.js';
import type { Job, Reply } from './parent.js';
import { residentMemory } from './peak-memory.js';

/** These bring V8's heap to its working size, so that its growth is not put down to the cache. */
const WARM_UP = { replies: 40, tokens: 8 } as const;

await serveParent<Job & { tokens: number }>(async ({ tokens }, open) => {
  await using session = await open();
  for (let count = 0; count < WARM_UP.replies; count++) await reply(session, WARM_UP.tokens);
  return await reply(session, tokens);
});

async function reply(session: Session, tokens: number): Promise<Reply> {
  const [start, before] = [performance.now(), residentMemory()];
  using series = session.series(cacheFeeds(0), CACHE_LINKS);
  let outputs: Outputs = {};
  let most = before;
  for (let past = 0; past < tokens; past++) {
    outputs = await series.run(tokenFeeds(past, 1));
    most = Math.max(most, residentMemory());
  }
  return { outputs, elapsedMs: performance.now() - start, growthMb: most - before };
}
