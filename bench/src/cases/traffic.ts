import { checkAgreement } from '../agreement.js';
import type { Case } from '../case.js';
import { emptyCache } from '../fresh-process/parent.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { alternate } from '../rounds.js';
import { openOurs } from '../sides/ours.js';
import { openPeer } from '../sides/peer.js';
import type { Feeds, Outputs, Session } from '../sides/session.js';
import { uniform } from '../statistics.js';
import { warmUp } from '../warm-up.js';

const REQUESTS = 300;
/** A turn takes many seconds, and so evens out its own noise. */
const MOST_ROUNDS = 3;

/** Requests that each have another shape, one after another. */
export const traffic: Case = {
  name: 'traffic',
  description: 'MiniLM on 300 requests of random batch and length, warm and from an empty cache',
  async *measure(settings) {
    const rounds = Math.min(settings.rounds, MOST_ROUNDS);
    const model = await fetchMiniLm();
    const draw = uniform(1);
    const requests = Array.from({ length: REQUESTS }, () => miniLmFeeds(draw(1, 4), draw(3, 202)));

    const cold = await alternate(rounds, {
      ours: () => withEmptyCache(() => timed(() => serveOnce(openOurs(model), requests))),
      peer: () => timed(() => serveOnce(openPeer(model), requests)),
    });

    await using ours = await openOurs(model);
    await using peer = await openPeer(model);
    const name = `MiniLM, ${REQUESTS} random shapes`;
    let difference = 0;
    for (const feeds of requests) {
      const outputs: [Outputs, Outputs] = [await ours.run(feeds), await peer.run(feeds)];
      difference = Math.max(difference, checkAgreement(name, ...outputs));
    }
    await warmUp(() => serve(ours, requests));
    const warm = await alternate(rounds, {
      ours: () => timed(() => serve(ours, requests)),
      peer: () => timed(() => serve(peer, requests)),
    });

    const common = { unit: 'ms', summary: 'median', difference } as const;
    yield { name: `${name}, warm`, ...common, ...warm, goal: { of: 'ratio', atMost: 0.9 } };
    yield { name: `${name}, empty cache`, ...common, ...cold, goal: { of: 'ratio', atMost: 1.5 } };
  },
};

async function serve(session: Session, requests: readonly Feeds[]): Promise<void> {
  for (const feeds of requests) await session.run(feeds);
}

async function serveOnce(opening: Promise<Session>, requests: readonly Feeds[]): Promise<void> {
  await using session = await opening;
  await serve(session, requests);
}

async function timed(work: () => Promise<void>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function withEmptyCache<T>(work: () => Promise<T>): Promise<T> {
  await using cache = await emptyCache();
  const before = process.env.TENSORPORT_COMPILE_CACHE;
  process.env.TENSORPORT_COMPILE_CACHE = cache.path;
  try {
    return await work();
  } finally {
    if (before === undefined) delete process.env.TENSORPORT_COMPILE_CACHE;
    else process.env.TENSORPORT_COMPILE_CACHE = before;
  }
}
