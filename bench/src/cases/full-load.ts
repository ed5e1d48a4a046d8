import { setTimeout } from 'node:timers/promises';
import { checkAgreement } from '../agreement.js';
import type { Case } from '../case.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { settle } from '../rounds.js';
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
  async *measure({ rounds }) {
    const name = `Stall under ${CALLERS} callers`;
    const model = await fetchMiniLm();
    await using ours = await openOurs(model);
    const draw = uniform(1);
    const requests = Array.from({ length: REQUESTS }, () => miniLmFeeds(1, draw(8, 128)));
    const difference = await compareOnce(name, ours, model);

    // Only the first result is ready, so the compiles that the load brings about count too.
    const stalls = await repeat(rounds, async () => {
      return (await watchEventLoop(() => serve(ours, requests))).stallMs;
    });
    const goal = { of: 'ours', atMost: 15 } as const;
    yield { name, unit: 'ms', summary: 'worst', ours: stalls, goal, difference };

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

async function compareOnce(name: string, ours: Session, model: string): Promise<number> {
  await using peer = await openPeer(model);
  const feeds = miniLmFeeds(1, 128);
  return checkAgreement(name, await ours.run(feeds), await peer.run(feeds));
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
