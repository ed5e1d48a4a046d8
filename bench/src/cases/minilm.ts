import type { Case } from '../case.js';
import { compareTimes } from '../compare.js';
import { fetchMiniLm, MINILM, miniLmFeeds } from '../models/minilm.js';
import { operationsOf } from '../models/transformer.js';
import { openOurs } from '../sides/ours.js';
import { openPeer } from '../sides/peer.js';

const SHAPES = [
  { batch: 1, length: 16, atMost: 0.7 },
  { batch: 1, length: 128, atMost: 0.75 },
  { batch: 8, length: 128, atMost: 0.8 },
] as const;

/** The time of a warm run. */
export const miniLm: Case = {
  name: 'minilm',
  description: 'a warm run of MiniLM at three shapes',
  async *measure(settings) {
    const model = await fetchMiniLm();
    await using ours = await openOurs(model, settings);
    await using peer = await openPeer(model);
    for (const { batch, length, atMost } of SHAPES) {
      const feeds = miniLmFeeds(batch, length);
      const calls = { ours: () => ours.run(feeds), peer: () => peer.run(feeds) };
      yield {
        ...(await compareTimes(`MiniLM, ${batch} × ${length}`, calls, settings)),
        operations: operationsOf(MINILM, batch, length),
        goal: { of: 'ratio', atMost },
      };
    }
  },
};
