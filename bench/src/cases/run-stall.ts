import { checkAgreement } from '../agreement.js';
import type { Case } from '../case.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { alternate } from '../rounds.js';
import { openOurs } from '../sides/ours.js';
import { openPeer } from '../sides/peer.js';
import { watchEventLoop } from '../stall.js';

/** How long a server's other requests wait while it runs a large batch. */
export const runStall: Case = {
  name: 'run-stall',
  description: 'the longest stall of the event loop during a 16 × 256 run of MiniLM',
  async *measure({ rounds, backend }) {
    const name = 'Stall in a 16 × 256 run';
    const model = await fetchMiniLm();
    await using ours = await openOurs(model, { backend });
    await using peer = await openPeer(model);
    const feeds = miniLmFeeds(16, 256);

    const difference = checkAgreement(name, await ours.run(feeds), await peer.run(feeds));
    const stalls = await alternate(rounds, {
      ours: async () => (await watchEventLoop(() => ours.run(feeds))).stallMs,
      peer: async () => (await watchEventLoop(() => peer.run(feeds))).stallMs,
    });
    const goal = { of: 'ours', atMost: 15 } as const;
    yield { name, unit: 'ms', summary: 'worst', ...stalls, goal, difference };
  },
};
