import type { Case } from '../case.js';
import { compareTimes } from '../compare.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { openOurs } from '../sides/ours.js';
import { openPeer } from '../sides/peer.js';
import type { Outputs, Session } from '../sides/session.js';
import { uniform } from '../statistics.js';

const REQUESTS = 32;

/** The time until the last of many short requests has its answer. */
export const burst: Case = {
  name: 'burst',
  description: 'MiniLM on 32 requests of 8 to 24 tokens at once',
  async *measure(settings) {
    const model = await fetchMiniLm();
    await using ours = await openOurs(model, settings);
    await using peer = await openPeer(model);
    const draw = uniform(1);
    const requests = Array.from({ length: REQUESTS }, () => miniLmFeeds(1, draw(8, 24)));
    const serve = async (session: Session): Promise<Outputs> => {
      const answers = await Promise.all(requests.map((feeds) => session.run(feeds)));
      const named = answers.flatMap((outputs, at) =>
        Object.entries(outputs).map(([name, output]) => [`request ${at}'s ${name}`, output]),
      );
      return Object.fromEntries(named);
    };
    const calls = { ours: () => serve(ours), peer: () => serve(peer) };
    const times = await compareTimes(`MiniLM, ${REQUESTS} requests at once`, calls, settings);
    yield { ...times, goal: { of: 'ratio', atMost: 0.4 } };
  },
};
