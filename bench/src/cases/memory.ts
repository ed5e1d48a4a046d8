import type { Case } from '../case.js';
import { checkRounds, firstResultOf } from '../fresh-process/parent.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { alternate, figuresOf } from '../rounds.js';

/** What a process holds, its mapped files included, once it has a result. */
export const memory: Case = {
  name: 'memory',
  description: 'the resident memory of a process that has run MiniLM',
  async *measure({ rounds, backend }) {
    const name = 'Resident memory with MiniLM';
    const job = { model: await fetchMiniLm(), feeds: miniLmFeeds(1, 128), backend };
    const starts = await alternate(rounds, {
      ours: () => firstResultOf({ ...job, side: 'ours' }),
      peer: () => firstResultOf({ ...job, side: 'peer' }),
    });
    yield {
      name,
      unit: 'MB',
      summary: 'median',
      ...figuresOf(starts, 'residentMb'),
      goal: { of: 'ratio', atMost: 1 },
      difference: checkRounds(name, starts),
    };
  },
};
