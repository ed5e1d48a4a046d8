import type { Case } from '../case.js';
import {
  checkRounds,
  emptyCache,
  type FirstResult,
  runInFreshProcess,
} from '../fresh-process/parent.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { alternate } from '../rounds.js';
import type { Side } from '../sides/session.js';

/** The worst case of a start: no JavaScript is optimized yet, and the disk cache is empty. */
export const loadStall: Case = {
  name: 'load-stall',
  description: 'the longest stall while a new process loads, lowers and compiles MiniLM',
  async *measure({ rounds }) {
    const name = 'Stall in loading and lowering';
    const job = { model: await fetchMiniLm(), feeds: miniLmFeeds(1, 16) };
    async function start(side: Side): Promise<FirstResult> {
      await using cache = await emptyCache();
      return await runInFreshProcess({ ...job, side }, cache.path);
    }

    const starts = await alternate(rounds, {
      ours: () => start('ours'),
      peer: () => start('peer'),
    });
    yield {
      name,
      unit: 'ms',
      summary: 'worst',
      ours: starts.ours.map(({ stallMs }) => stallMs),
      peer: starts.peer.map(({ stallMs }) => stallMs),
      goal: { of: 'ours', atMost: 30 },
      difference: checkRounds(name, starts),
    };
  },
};
