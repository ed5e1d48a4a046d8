import type { Case } from '../case.js';
import { BenchError } from '../errors.js';
import {
  checkRounds,
  emptyCache,
  type FirstResult,
  runInFreshProcess,
} from '../fresh-process/parent.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { alternate } from '../rounds.js';
import type { Side } from '../sides/session.js';

/** What a restart costs, once an earlier process has filled the disk cache. */
export const firstResult: Case = {
  name: 'first-result',
  description: 'from the start of a second process to its first MiniLM result, and its compiles',
  async *measure({ rounds }) {
    const name = 'Second process, first result';
    const job = { model: await fetchMiniLm(), feeds: miniLmFeeds(1, 16) };
    await using cache = await emptyCache();
    const start = (side: Side): Promise<FirstResult> =>
      runInFreshProcess({ ...job, side }, cache.path);

    if ((await start('ours')).compiles === 0) {
      throw new BenchError('The first process reported no compile, so none is being counted.');
    }
    // This brings the peer's libraries into the page cache, as the run above does ours.
    await start('peer');

    const starts = await alternate(rounds, {
      ours: () => start('ours'),
      peer: () => start('peer'),
    });
    yield {
      name,
      unit: 'ms',
      summary: 'median',
      ours: starts.ours.map(({ elapsedMs }) => elapsedMs),
      peer: starts.peer.map(({ elapsedMs }) => elapsedMs),
      goal: { of: 'ratio', atMost: 1 },
      difference: checkRounds(name, starts),
    };
    yield {
      name: 'Second process, compiles',
      unit: 'count',
      summary: 'worst',
      ours: starts.ours.map(({ compiles }) => compiles),
      goal: { of: 'ours', atMost: 0 },
    };
  },
};
