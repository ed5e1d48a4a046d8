import type { Case, Goal, Measurement } from '../case.js';
import { compareTimes } from '../compare.js';
import { type FirstResult, firstResultOf } from '../fresh-process/parent.js';
import { type ZooModel, zooModels } from '../models/zoo.js';
import { checkResemblance } from '../resemblance.js';
import { alternate, figuresOf, LONG_TURN_ROUNDS } from '../rounds.js';
import { openOurs } from '../sides/ours.js';
import { openPeer } from '../sides/peer.js';
import type { Outputs, Side } from '../sides/session.js';
import { geometricMean, summarize } from '../statistics.js';

const WORST: Goal = { of: 'ratio', atMost: 1.2 };
/** For a model that takes the peer less than `BRIEF_MS`, where a call's own cost shows. */
const BRIEF: Goal = { of: 'ratio', atMost: 1, orMore: 0.03 };
const BRIEF_MS = 0.3;

/** Warm runs of every kind of model. */
export const zoo: Case = {
  name: 'zoo',
  description: 'a warm run of 32 models for text, vision and sound, in float32 and quantized',
  async *measure(settings) {
    const rows: Measurement[] = [];
    for await (const model of zooModels(settings.only)) {
      const check = await checkOf(model);
      await using ours = await openOurs(model.path, settings);
      await using peer = await openPeer(model.path);
      const calls = { ours: () => ours.run(model.feeds), peer: () => peer.run(model.feeds) };
      const times = await compareTimes(model.name, calls, { ...settings, check });
      const row = { ...times, goal: (summarize(times).peer ?? 0) < BRIEF_MS ? BRIEF : WORST };
      rows.push(row);
      yield row;
    }
    yield* overall('The zoo', rows, 0.8);
  },
};

/** What a start costs, for every kind of model. */
export const zooStart: Case = {
  name: 'zoo-start',
  description: "a new process's time to its first result and its peak memory, for the same models",
  async *measure({ rounds, backend, only }) {
    const [times, peaks]: [Measurement[], Measurement[]] = [[], []];
    for await (const model of zooModels(only)) {
      const job = { model: model.path, feeds: model.feeds, backend };
      const start = (side: Side) => (): Promise<FirstResult> => firstResultOf({ ...job, side });
      const sides = { ours: start('ours'), peer: start('peer') };
      // This also brings each side's files into the page cache.
      const [ours, peer] = [await sides.ours(), await sides.peer()];
      const difference = (await checkOf(model))(ours.outputs, peer.outputs);
      const starts = await alternate(Math.min(rounds, LONG_TURN_ROUNDS), sides);
      times.push({
        name: `${model.name}, first result`,
        unit: 'ms',
        summary: 'median',
        ...figuresOf(starts, 'elapsedMs'),
        goal: { of: 'ratio', atMost: 0.8 },
        difference,
      });
      peaks.push({
        name: `${model.name}, peak memory`,
        unit: 'MB',
        summary: 'median',
        ...figuresOf(starts, 'peakMb'),
        goal: { of: 'ratio', atMost: 1 },
      });
    }
    yield* [...times, ...overall('First results', times)];
    yield* [...peaks, ...overall('Peak memory', peaks)];
  },
};

async function checkOf(model: ZooModel): Promise<(ours: Outputs, peer: Outputs) => number> {
  const { feeds, original } = model;
  await using session = original === undefined ? undefined : await openPeer(original);
  const unquantized = await session?.run(feeds);
  return (ours, peer) => checkResemblance(model, ours, peer, unquantized);
}

/** The rows' geometric mean, and the worst of those whose goal is a ratio alone. */
function* overall(
  subject: string,
  rows: readonly Measurement[],
  atMost?: number,
): Iterable<Measurement> {
  const [first] = rows;
  if (!first) return;
  const means = (side: Side): number[] =>
    first.ours.map((_, round) => geometricMean(rows.map((row) => row[side]?.[round] ?? NaN)));
  yield {
    name: `${subject}, geometric mean of ${rows.length}`,
    unit: first.unit,
    summary: 'median',
    ours: means('ours'),
    peer: means('peer'),
    goal: atMost === undefined ? undefined : { of: 'ratio', atMost },
  };
  const ratioOf = (row: Measurement): number => summarize(row).ratio ?? NaN;
  const [worst] = rows.filter((row) => row.goal !== BRIEF).sort((a, b) => ratioOf(b) - ratioOf(a));
  if (worst) yield { ...worst, name: `${subject}, the worst: ${worst.name}`, products: undefined };
}
