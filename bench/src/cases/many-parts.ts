import type { Case, Measurement, Settings } from '../case.js';
import { checkRounds } from '../fresh-process/parent.js';
import { growingSequence, rowFeeds, splitAndConcat } from '../models/many-parts.js';
import { alternate, figuresOf, LONG_TURN_ROUNDS } from '../rounds.js';
import { withEmptyCache } from '../scratch.js';
import { openOurs } from '../sides/ours.js';
import { openPeer } from '../sides/peer.js';
import type { Feeds, Outputs, Session } from '../sides/session.js';

/** How much larger the second size is. Time that grew with its square would have a ratio of 4. */
const FACTOR = 4;

/** A Split into thousands of parts, and a Concat of them all. */
export const split: Case = {
  name: 'split',
  description: 'loading and running a Split and a Concat of 2,048 and 8,192 parts',
  measure: (settings) => compareGrowth('Split and Concat', 'parts', 8192, splitAndConcat, settings),
};

/** A long loop that appends to a sequence. */
export const sequence: Case = {
  name: 'sequence',
  description: 'loading and running a loop of 1,000 and 4,000 steps that grows a sequence',
  measure: (settings) => compareGrowth('Sequence loop', 'steps', 4000, growingSequence, settings),
};

async function* compareGrowth(
  subject: string,
  things: string,
  count: number,
  build: (count: number) => Uint8Array,
  settings: Settings,
): AsyncIterable<Measurement> {
  const measure = (size: number): Promise<Measurement> => {
    const name = `${subject}, ${size.toLocaleString('en')} ${things}`;
    return compareFirstRuns(name, build(size), rowFeeds(size), settings);
  };
  const [small, large] = [await measure(count / FACTOR), await measure(count)];
  yield small;
  yield { ...large, goal: { of: 'ours', atMost: 1000 } };
  yield {
    ...large,
    peer: small.ours.map((ms) => FACTOR * ms),
    peerName: `${FACTOR} times the smaller`,
    goal: { of: 'ratio', atMost: 1.25 },
  };
}

async function compareFirstRuns(
  name: string,
  model: Uint8Array,
  feeds: Feeds,
  settings: Settings,
): Promise<Measurement> {
  async function turn(open: () => Promise<Session>): Promise<{ outputs: Outputs; ms: number }> {
    const start = performance.now();
    await using session = await open();
    return { outputs: await session.run(feeds), ms: performance.now() - start };
  }
  const turns = await alternate(Math.min(settings.rounds, LONG_TURN_ROUNDS), {
    ours: () => withEmptyCache(() => turn(() => openOurs(model, settings))),
    peer: () => turn(() => openPeer(model)),
  });
  const difference = checkRounds(name, turns);
  return { name, unit: 'ms', summary: 'median', ...figuresOf(turns, 'ms'), difference };
}
