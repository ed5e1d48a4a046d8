import { checkAgreement } from '../agreement.js';
import type { Case, Measurement, Settings } from '../case.js';
import { exportedDecoder } from '../models/decoder.js';
import { cacheFeeds, TOKEN_FLOATS, tokenFeeds } from '../models/decoder-feeds.js';
import { detector } from '../models/detector.js';
import { variedImages } from '../models/images.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { noise } from '../models/seeded.js';
import { uNet } from '../models/unet.js';
import { settle } from '../rounds.js';
import { withEmptyCache } from '../scratch.js';
import { openOurs } from '../sides/ours.js';
import { openPeer } from '../sides/peer.js';
import type { Feeds, Session } from '../sides/session.js';
import { distinctPairs } from '../statistics.js';
import { timed } from '../timing.js';
import { listen } from '../warm-up.js';

const SHAPES = 300;
/** Over hundreds of images, some two scores are so close that the sides order them differently. */
const CHECKED_SHAPES = 3;
const PROMPT_EVERY = 25;

/** A model, and requests of which no two have one shape. */
type Workload = readonly [model: string | Uint8Array, requests: readonly Feeds[]];

/** What a shape costs the first time that a model meets it. */
export const newShapes: readonly Case[] = [
  newShapesOf('encoder', 'MiniLM', async () => [
    await fetchMiniLm(),
    distinctPairs(SHAPES, [1, 4], [3, 130]).map(([batch, length]) => miniLmFeeds(batch, length)),
  ]),
  newShapesOf('unet', 'U-Net', async () => [uNet(), variedImages(SHAPES, 48, 160)]),
  newShapesOf('detector', 'Detector', async () => [detector(), variedImages(SHAPES, 96, 320)]),
  newShapesOf('decoder', 'Decoder', async () => [exportedDecoder(), decoderSteps()]),
];

/** Single tokens after a cache that grows, with a prompt now and then. The first has no cache. */
function decoderSteps(): Feeds[] {
  const values = noise(1, SHAPES * TOKEN_FLOATS);
  return Array.from({ length: SHAPES }, (_, past) => ({
    ...tokenFeeds(past, past % PROMPT_EVERY === 0 ? 8 + past / PROMPT_EVERY : 1),
    ...cacheFeeds(past, values),
  }));
}

function newShapesOf(kind: string, subject: string, prepare: () => Promise<Workload>): Case {
  return {
    name: `new-shapes-${kind}`,
    description: `${subject}: the first run over the second, at ${SHAPES} shapes that it never saw`,
    async *measure(settings) {
      const workload = await prepare();
      yield* await withEmptyCache(() => compareRuns(subject, workload, settings));
    },
  };
}

async function compareRuns(
  subject: string,
  [model, requests]: Workload,
  settings: Settings,
): Promise<Measurement[]> {
  const name = `${subject} at a new shape`;
  using traces = listen<{ stage: number }>('tensorport:trace');
  await using ours = await openOurs(model, settings);
  const { first, second } = await runEachTwice(ours, requests);
  await using peer = await openPeer(model);
  const theirs = await runEachTwice(peer, requests);

  let difference = 0;
  for (const feeds of requests.slice(0, CHECKED_SHAPES)) {
    const apart = checkAgreement(name, await ours.run(feeds), await peer.run(feeds));
    difference = Math.max(difference, apart);
  }
  const times = { name, unit: 'ms', summary: 'paired', ours: first } as const;
  const goal = { of: 'ratio', atMost: 1.3, orMore: 1 } as const;
  return [
    { ...times, peer: second, peerName: 'its second run', goal },
    { ...times, peer: theirs.first, difference },
    {
      name: `${subject}, most traces of a stage`,
      unit: 'count',
      summary: 'worst',
      ours: [mostRepeats(traces.messages.map(({ stage }) => stage))],
      goal: { of: 'ours', atMost: 4 },
      note: `the traces of all stages come to ${traces.messages.length}`,
    },
  ];
}

async function runEachTwice(
  session: Session,
  requests: readonly Feeds[],
): Promise<Record<'first' | 'second', number[]>> {
  await settle();
  const times = { first: [] as number[], second: [] as number[] };
  for (const feeds of requests) {
    times.first.push(await timed(() => session.run(feeds)));
    times.second.push(await timed(() => session.run(feeds)));
  }
  return times;
}

function mostRepeats(values: readonly number[]): number {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return Math.max(0, ...counts.values());
}
