import { join } from 'node:path';
import { createClient } from '@tensorport/core';
import { loadModel } from '@tensorport/onnx';
import type { Case } from '../case.js';
import { checkRounds, firstResultOf } from '../fresh-process/parent.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { alternate, figuresOf } from '../rounds.js';
import { emptyFolder } from '../scratch.js';
import type { Feeds } from '../sides/session.js';

const BACKEND = 'iree';

/** What a start costs an app that ships a saved model, and no compiler. */
export const savedStart: Case = {
  name: 'saved-start',
  description: 'from the start of a process to its first result, with MiniLM saved on IREE',
  async *measure({ rounds }) {
    const name = 'Saved model on IREE, first result';
    const [onnx, feeds] = [await fetchMiniLm(), miniLmFeeds(1, 16)];
    await using folder = await emptyFolder();
    const saved = join(folder.path, 'minilm.tpm');
    await save(onnx, saved, feeds);
    const sides = {
      ours: () => firstResultOf({ side: 'ours', model: saved, feeds, backend: BACKEND }),
      peer: () => firstResultOf({ side: 'peer', model: onnx, feeds }),
    };
    // This brings each side's files into the page cache.
    await alternate(1, sides);

    const starts = await alternate(rounds, sides);
    yield {
      name,
      unit: 'ms',
      summary: 'median',
      ...figuresOf(starts, 'elapsedMs'),
      difference: checkRounds(name, starts),
      goal: { of: 'ratio', atMost: 1 },
    };
  },
};

async function save(onnx: string, path: string, feeds: Feeds): Promise<void> {
  await using client = await createClient(BACKEND);
  await using model = await loadModel(onnx, { client });
  const shapes = Object.entries(feeds).map(([name, { shape }]) => [name, shape]);
  await model.save(path, { shapes: [Object.fromEntries(shapes)] });
}
