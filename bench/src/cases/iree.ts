import { createClient, hostTensor, type Tensor } from '@tensorport/core';
import { buildResNet18 } from '@tensorport/example-image-classification';
import iree from '@tensorport/iree';
import type { Case, Measurement, Settings } from '../case.js';
import { compareTimes } from '../compare.js';
import { doublingModel, doublingProgram } from '../models/doubling.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { openOurs } from '../sides/ours.js';
import { openPeer } from '../sides/peer.js';
import type { Feeds, Outputs } from '../sides/session.js';
import { stripes } from './resnet.js';

/** The same models and the same trivial call, on IREE. */
export const onIree: Case = {
  name: 'iree',
  description: 'MiniLM, ResNet-18 and a trivial program on IREE',
  async *measure(settings) {
    const miniLm = await compareModel(
      'MiniLM on IREE, 1 × 128',
      await fetchMiniLm(),
      miniLmFeeds(1, 128),
      settings,
    );
    yield { ...miniLm, goal: { of: 'ratio', atMost: 2 } };
    const resNet = await compareModel(
      'ResNet-18 on IREE, 1 × 224 × 224',
      await buildResNet18(),
      { pixels: stripes() },
      settings,
    );
    yield { ...resNet, goal: { of: 'ratio', atMost: 2.5 } };
    yield { ...(await compareTrivial(settings)), goal: { of: 'ours', atMost: 10 } };
  },
};

async function compareModel(
  name: string,
  model: string | Uint8Array,
  feeds: Feeds,
  settings: Settings,
): Promise<Measurement> {
  await using ours = await openOurs(model, { backend: 'iree' });
  await using peer = await openPeer(model);
  const calls = { ours: () => ours.run(feeds), peer: () => peer.run(feeds) };
  return await compareTimes(name, calls, settings);
}

async function compareTrivial(settings: Settings): Promise<Measurement> {
  await using client = await createClient(iree, { driver: 'local-sync' });
  using executable = await client.compile(doublingProgram);
  await using peer = await openPeer(doublingModel());
  const x = hostTensor('float32', [4], [1, -2, 3.5, 4]);
  using placed = await client.tensor(x);

  function runSync(): Outputs {
    using y = executable.runSync([placed])[0] as Tensor;
    return { y: { shape: y.shape, data: y.readSync() } };
  }
  const calls = { ours: runSync, peer: () => peer.run({ x }) };
  return await compareTimes("Trivial program on IREE's local-sync, runSync on a tensor", calls, {
    ...settings,
    unit: 'µs',
  });
}
