import { checkAgreement } from '../agreement.js';
import type { Case } from '../case.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { alternate, LONG_TURN_ROUNDS } from '../rounds.js';
import { withEmptyCache } from '../scratch.js';
import { openOurs } from '../sides/ours.js';
import { openPeer } from '../sides/peer.js';
import type { Feeds, Outputs, Session } from '../sides/session.js';
import { distinctPairs } from '../statistics.js';
import { timed } from '../timing.js';
import { warmUp } from '../warm-up.js';

const REQUESTS = 300;

/** Requests that each have another shape, one after another. */
export const traffic: Case = {
  name: 'traffic',
  description: 'MiniLM on 300 requests of random batch and length, warm and from cold',
  async *measure(settings) {
    const rounds = Math.min(settings.rounds, LONG_TURN_ROUNDS);
    const model = await fetchMiniLm();
    const shapes = distinctPairs(REQUESTS, [1, 4], [3, 202]);
    const requests = shapes.map(([batch, length]) => miniLmFeeds(batch, length));

    const cold = await alternate(rounds, {
      ours: () => withEmptyCache(() => timed(() => serveOnce(openOurs(model, settings), requests))),
      peer: () => timed(() => serveOnce(openPeer(model), requests)),
    });

    await using ours = await openOurs(model, settings);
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
    yield { name: `${name}, from cold`, ...common, ...cold, goal: { of: 'ratio', atMost: 0.8 } };
  },
};

async function serve(session: Session, requests: readonly Feeds[]): Promise<void> {
  for (const feeds of requests) await session.run(feeds);
}

async function serveOnce(opening: Promise<Session>, requests: readonly Feeds[]): Promise<void> {
  await using session = await opening;
  await serve(session, requests);
}
