import { setTimeout } from 'node:timers/promises';
import { checkAgreement } from '../agreement.js';
import type { Case, Measurement } from '../case.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { alternate, figuresOf, settle } from '../rounds.js';
import { openOurs } from '../sides/ours.js';
import { openPeer } from '../sides/peer.js';
import type { Feeds, Session } from '../sides/session.js';
import { watchEventLoop } from '../stall.js';
import { uniform } from '../statistics.js';

const CALLERS = 64;
const REQUESTS = 512;

/** A server with more work than it can do, and then with none. */
export const fullLoad: Case = {
  name: 'full-load',
  description: 'the longest stall while 64 callers keep MiniLM busy, and its CPU time once idle',
  async *measure({ rounds, backend }) {
    const model = await fetchMiniLm();
    await using ours = await openOurs(model, { backend });
    yield await compareStalls(ours, model, rounds);

    await settle();
    yield {
      name: 'Idle model, CPU time in a second',
      unit: 'ms',
      summary: 'median',
      ours: await repeat(rounds, cpuInOneSecond),
      // The timer that ends the second takes a little.
      goal: { of: 'ours', atMost: 1 },
    };
  },
};

async function compareStalls(ours: Session, model: string, rounds: number): Promise<Measurement> {
  const name = `Stall under ${CALLERS} callers`;
  await using peer = await openPeer(model);
  const feeds = miniLmFeeds(1, 128);
  const difference = checkAgreement(name, await ours.run(feeds), await peer.run(feeds));

  // Only one shape has run, so whatever the other shapes bring about counts too.
  const draw = uniform(1);
  const requests = Array.from({ length: REQUESTS }, () => miniLmFeeds(1, draw(8, 128)));
  const turns = await alternate(rounds, {
    ours: () => watchEventLoop(() => serve(ours, requests)),
    peer: () => watchEventLoop(() => serve(peer, requests)),
  });
  const goal = { of: 'ours', atMost: 15 } as const;
  return { name, unit: 'ms', summary: 'worst', ...figuresOf(turns, 'stallMs'), goal, difference };
}

/** Each caller takes the next request as soon as it has its answer. */
async function serve(session: Session, requests: readonly Feeds[]): Promise<void> {
  const waiting = requests.values();
  const call = async (): Promise<void> => {
    for (const feeds of waiting) await session.run(feeds);
  };
  await Promise.all(Array.from({ length: CALLERS }, call));
}

async function cpuInOneSecond(): Promise<number> {
  const before = process.cpuUsage();
  await setTimeout(1000);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

async function repeat(rounds: number, measure: () => Promise<number>): Promise<number[]> {
  const figures: number[] = [];
  while (figures.length < rounds) figures.push(await measure());
  return figures;
}
