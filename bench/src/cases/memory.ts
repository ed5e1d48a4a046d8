import type { Case, Measurement } from '../case.js';
import {
  checkRounds,
  emptyCache,
  type FirstResult,
  runInFreshProcess,
} from '../fresh-process/parent.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { alternate } from '../rounds.js';
import type { Side } from '../sides/session.js';

/** What a process holds, its mapped files included, once it has a result. */
export const memory: Case = {
  name: 'memory',
  description: 'the resident memory of a process that has run MiniLM',
  async *measure({ rounds }) {
    const job = { model: await fetchMiniLm(), feeds: miniLmFeeds(1, 128) };
    const compare = async (name: string, cache: string): Promise<Measurement> => {
      const start = (side: Side): Promise<FirstResult> =>
        runInFreshProcess({ ...job, side }, cache);
      const starts = await alternate(rounds, {
        ours: () => start('ours'),
        peer: () => start('peer'),
      });
      return {
        name,
        unit: 'MB',
        summary: 'median',
        ours: starts.ours.map(({ residentMb }) => residentMb),
        peer: starts.peer.map(({ residentMb }) => residentMb),
        goal: { of: 'ratio', atMost: 1.5 },
        difference: checkRounds(name, starts),
      };
    };

    await using cache = await emptyCache();
    await runInFreshProcess({ ...job, side: 'ours' }, cache.path);
    yield await compare('Resident memory, warm cache', cache.path);
    yield await compare('Resident memory, after compiling', 'off');
  },
};
