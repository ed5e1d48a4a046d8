import type { Case, Measurement, Settings } from '../case.js';
import { checkRounds, type FirstResult, firstResultOf } from '../fresh-process/parent.js';
import { imageFeeds } from '../models/images.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { uNet } from '../models/unet.js';
import { alternate, figuresOf } from '../rounds.js';
import { modelFile } from '../scratch.js';
import type { Feeds, Side } from '../sides/session.js';

/** What a start costs: no JavaScript is optimized yet, and the compile cache is empty. */
export const firstResult: Case = {
  name: 'first-result',
  description: 'from the start of a process to its first result, for MiniLM and a small U-Net',
  async *measure(settings) {
    yield* compareStarts('MiniLM', await fetchMiniLm(), miniLmFeeds(1, 16), settings);
    await using file = await modelFile(uNet());
    yield* compareStarts('U-Net', file.path, imageFeeds(128, 128), settings);
  },
};

async function* compareStarts(
  subject: string,
  model: string,
  feeds: Feeds,
  { rounds, backend }: Settings,
): AsyncIterable<Measurement> {
  const start = (side: Side): Promise<FirstResult> =>
    firstResultOf({ side, model, feeds, backend });
  const sides = { ours: () => start('ours'), peer: () => start('peer') };
  // This brings each side's files into the page cache.
  await alternate(1, sides);

  const starts = await alternate(rounds, sides);
  const name = `${subject} in a new process`;
  yield {
    name: `${name}, first result`,
    unit: 'ms',
    summary: 'median',
    ...figuresOf(starts, 'elapsedMs'),
    goal: { of: 'ratio', atMost: 0.8 },
    difference: checkRounds(name, starts),
  };
  yield {
    name: `${name}, stall`,
    unit: 'ms',
    summary: 'worst',
    ...figuresOf(starts, 'stallMs'),
    goal: { of: 'ours', atMost: 30 },
  };
}
