import { checkAgreement, checkCosine } from './agreement.js';
import type { Measurement, Products, Settings } from './case.js';
import { alternate } from './rounds.js';
import type { Outputs, Side } from './sides/session.js';
import { timeCalls } from './timing.js';
import { listen, warmUp } from './warm-up.js';

/** More than it takes for a model to see that a shape is steady. */
const WARMING_CALLS = 10;

/** The same work on each side. */
export type Calls = Readonly<Record<Side, () => Outputs | Promise<Outputs>>>;

interface Options extends Settings {
  readonly unit?: 'ms' | 'µs';
  /** For sides that round differently by design. It takes the place of the usual tolerance. */
  readonly leastCosine?: number;
  /** Takes the place of both. It gives the outputs' difference, or throws. */
  readonly check?: (ours: Outputs, peer: Outputs) => number;
}

/** Times the same work on both sides once it is warm, and checks its outputs before and after. */
export async function compareTimes(
  name: string,
  calls: Calls,
  { rounds, unit = 'ms', leastCosine, check: ownCheck }: Options,
): Promise<Measurement> {
  const check = async (): Promise<number> => {
    const [ours, peer] = [await calls.ours(), await calls.peer()];
    if (ownCheck) return ownCheck(ours, peer);
    if (leastCosine === undefined) return checkAgreement(name, ours, peer);
    return checkCosine(name, ours, peer, leastCosine);
  };
  const scale = unit === 'µs' ? 1000 : 1;

  using traces = listen<{ products?: Products }>('tensorport:trace');
  const before = await check();
  await warmUp(async () => {
    for (let call = 0; call < WARMING_CALLS; call++) await calls.ours();
  });
  const times = await alternate(rounds, {
    ours: async () => scale * (await timeCalls(calls.ours)),
    peer: async () => scale * (await timeCalls(calls.peer)),
  });
  const difference = Math.max(before, await check());
  const products = total(traces.messages.flatMap(({ products }) => products ?? []));
  return { name, unit, summary: 'median', ...times, difference, leastCosine, products };
}

function total(counts: readonly Products[]): Products | undefined {
  const sum = (key: keyof Products): number => counts.reduce((sum, count) => sum + count[key], 0);
  return sum('all') > 0 ? { all: sum('all'), onKernels: sum('onKernels') } : undefined;
}
