import { availableParallelism } from 'node:os';
import type { StepTime } from '@tensorport/core/backend';
import { buildResNet18 } from '@tensorport/example-image-classification';
import type { Case, Measurement, Settings } from '../case.js';
import { compareTimes } from '../compare.js';
import { fetchMiniLm, miniLmFeeds } from '../models/minilm.js';
import { openOurs } from '../sides/ours.js';
import type { Feeds, Session } from '../sides/session.js';
import { timed } from '../timing.js';
import { listen } from '../warm-up.js';
import { stripes } from './resnet.js';

const MANY = 16;
/** What is allowed for handing out a step's tasks and waiting for the last. */
const HANDOVER_MS = 0.003;

/** How the work divides among more threads than this machine may have cores. */
export const cores: Case = {
  name: 'cores',
  description: 'an estimate of the time on 16 cores, and the cost of too many threads',
  async *measure(settings) {
    const models = [
      ['MiniLM, 8 × 128', await fetchMiniLm(), miniLmFeeds(8, 128)],
      ['ResNet-18', await buildResNet18(), { pixels: stripes() }],
    ] as const;
    for (const [name, model, feeds] of models) {
      yield* await estimate(name, model, feeds, settings);
      yield await oversubscribe(name, model, feeds, settings);
    }
  },
};

async function estimate(
  name: string,
  model: string | Uint8Array,
  feeds: Feeds,
  { rounds }: Settings,
): Promise<Measurement[]> {
  await using one = await openOurs(model, { backend: 'cpu', threads: 1 });
  await using many = await openOurs(model, { backend: 'cpu', threads: MANY });
  const { steps: divided } = await timeSteps(many, feeds);
  const runs: { call: number; steps: number; saved: number }[] = [];
  for (let round = 0; round < rounds; round++) {
    const { ms, steps } = await timeSteps(one, feeds);
    runs.push({
      call: ms,
      steps: steps.reduce((sum, step) => sum + step.ms, 0),
      saved: steps.reduce((sum, step, at) => sum + savingOf(step, divided[at]), 0),
    });
  }
  const measure = (part: 'call' | 'steps'): Measurement => ({
    name: `${name}, its ${part} estimated for ${MANY} cores`,
    unit: 'ms',
    summary: 'median',
    ours: runs.map((run) => run[part] - run.saved),
    peer: runs.map((run) => run[part]),
    peerName: 'one thread',
    note: "from each step's tasks and serial time, with no limit on memory's bandwidth",
  });
  return [{ ...measure('steps'), goal: { of: 'ratio', atMost: 0.1 } }, measure('call')];
}

/** The milliseconds that a step on one thread would save, if it were divided as `many` is. */
function savingOf({ dividedMs }: StepTime, many: StepTime | undefined): number {
  if (!many || many.waves === many.tasks) return 0;
  return dividedMs * (1 - many.waves / many.tasks) - HANDOVER_MS;
}

async function timeSteps(
  session: Session,
  feeds: Feeds,
): Promise<{ ms: number; steps: StepTime[] }> {
  await session.run(feeds);
  using programs = listen<{ steps: StepTime[] }>('tensorport:steps');
  const ms = await timed(() => session.run(feeds));
  return { ms, steps: programs.messages.flatMap(({ steps }) => steps) };
}

async function oversubscribe(
  name: string,
  model: string | Uint8Array,
  feeds: Feeds,
  settings: Settings,
): Promise<Measurement> {
  const count = availableParallelism();
  await using crowded = await openOurs(model, { backend: 'cpu', threads: 4 * count });
  await using fitting = await openOurs(model, { backend: 'cpu', threads: count });
  const calls = { ours: () => crowded.run(feeds), peer: () => fitting.run(feeds) };
  const times = await compareTimes(`${name}, ${4 * count} threads`, calls, settings);
  return { ...times, peerName: `${count} threads`, goal: { of: 'ratio', atMost: 1.2 } };
}
