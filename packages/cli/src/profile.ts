import { fileError, quote, replaceFile } from '@tensorport/core/backend';
import { Profile, type StepTotal } from '@tensorport/onnx/tools';
import { section } from './terminal/text.js';

const MOST_RUNS = 20;
const MOST_NODES_SHOWN = 10;

/** Where the time of a mean run goes. */
export interface Profiled {
  /** The path of the trace. */
  readonly trace: string;
  readonly kinds: readonly StepTotal[];
  readonly nodes: readonly StepTotal[];
}

/** Profiles up to `seconds` of runs, one at a time. Nothing, on a backend that reports no steps. */
export async function profileRuns(
  run: () => Promise<unknown>,
  seconds: number,
  trace: string,
  signal: AbortSignal,
): Promise<Profiled | undefined> {
  using profile = new Profile();
  const end = performance.now() + seconds * 1000;
  let runs = 0;
  do await profile.record(run);
  while (++runs < MOST_RUNS && performance.now() < end);
  const kinds = profile.byKind();
  if (kinds.length === 0) return undefined;
  await replaceFile(trace, (file) => file.writeFile(profile.trace()), signal).catch((cause) => {
    throw fileError(`the trace ${quote(trace)} cannot be written`, cause);
  });
  return { trace, kinds, nodes: profile.byNode() };
}

export function describeProfile(backend: string, profiled: Profiled | undefined): string[] {
  if (!profiled) return ['', `${backend} has no steps to profile.`];
  const { trace, kinds, nodes } = profiled;
  const head = ['kind', 'steps', 'ms', 'share', 'GFLOP/s'];
  return [
    ...section(`Steps of one run on ${backend}`, [[...head, 'slowest'], ...kinds.map(rowOf)]),
    ...section('The slowest nodes', [
      [...head, 'node'],
      ...nodes.slice(0, MOST_NODES_SHOWN).map(rowOf),
    ]),
    '',
    `Wrote a trace to ${trace}. Open it at https://ui.perfetto.dev.`,
  ];
}

function rowOf({ kind, steps, ms, share, gigaflops, node }: StepTotal): (string | number)[] {
  const rate = gigaflops > 0 ? Number(gigaflops.toPrecision(3)) : '';
  return [kind, Math.round(steps), ms.toFixed(3), `${(100 * share).toFixed(1)}%`, rate, node];
}
