import type { Case } from '../case.js';
import { compareTimes } from '../compare.js';
import { encoderFeeds, exportedEncoder, operationsOf } from '../models/transformer.js';
import { openOurs } from '../sides/ours.js';
import { openPeer } from '../sides/peer.js';

/** None of these is MiniLM's. */
const DIMENSIONS = { layers: 4, width: 640, heads: 10, hidden: 1728 } as const;
const SHAPES = [
  [1, 50],
  [4, 100],
] as const;

/** Shows that the speed does not depend on one model's dimensions, or on one exporter. */
export const transformer: Case = {
  name: 'transformer',
  description: "a warm run of another encoder, as PyTorch's dynamo exporter writes it",
  async *measure(settings) {
    const model = exportedEncoder(DIMENSIONS);
    await using ours = await openOurs(model, settings);
    await using peer = await openPeer(model);
    for (const [batch, length] of SHAPES) {
      const feeds = encoderFeeds(batch, length);
      const calls = { ours: () => ours.run(feeds), peer: () => peer.run(feeds) };
      yield {
        ...(await compareTimes(`PyTorch encoder, ${batch} × ${length}`, calls, settings)),
        operations: operationsOf(DIMENSIONS, batch, length),
        goal: { of: 'ratio', atMost: 1 },
      };
    }
  },
};
