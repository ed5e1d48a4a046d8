import type { Measurement } from './case.js';

/** A measurement's rounds as single figures, judged against its goal. */
export interface Result extends Omit<Measurement, 'ours' | 'peer'> {
  readonly ours: number;
  readonly peer?: number;
  /** Ours over the peer's. */
  readonly ratio?: number;
  /** The lowest and highest ratio within one round, which show the noise. */
  readonly ratioRange?: readonly [number, number];
  readonly met?: boolean;
  readonly rounds: Pick<Measurement, 'ours' | 'peer'>;
}

/** Turns rounds into a result. */
export function summarize(measurement: Measurement): Result {
  const { summary, goal, ours: ourRounds, peer: peerRounds } = measurement;
  const combine = summary === 'worst' ? worst : median;
  const ours = combine(ourRounds);
  const peer = peerRounds && combine(peerRounds);
  const eachRound = (relate: Relation): number[] | undefined =>
    peerRounds?.map((theirs, round) => relate(ourRounds[round] ?? NaN, theirs));
  const overall = (relate: Relation): number | undefined => {
    if (peer === undefined) return undefined;
    return summary === 'paired' ? median(eachRound(relate) ?? []) : relate(ours, peer);
  };
  const [ratio, ratios] = [overall(quotient), eachRound(quotient)];
  const isClose = (overall(excess) ?? NaN) <= (goal?.orMore ?? NaN);
  return {
    ...measurement,
    ours,
    peer,
    ratio,
    ratioRange: ratios && [Math.min(...ratios), Math.max(...ratios)],
    met: goal && (isClose || ({ ours, ratio }[goal.of] ?? NaN) <= goal.atMost),
    rounds: { ours: ourRounds, peer: peerRounds },
  };
}

type Relation = (ours: number, peer: number) => number;
const quotient: Relation = (ours, peer) => ours / peer;
const excess: Relation = (ours, peer) => ours - peer;

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/** The mean of ratios that treats a halving and a doubling alike. */
export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

function worst(values: readonly number[]): number {
  return Math.max(...values);
}

/** Draws integers from `least` to `most`, the same ones for the same seed. */
export function uniform(seed: number): (least: number, most: number) => number {
  let state = seed;
  return (least, most) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return least + Math.floor((state / 2 ** 32) * (most - least + 1));
  };
}

type Range = readonly [least: number, most: number];

/** Pairs of integers from two ranges, no two alike, and the same ones every time. */
export function distinctPairs(count: number, first: Range, second: Range): [number, number][] {
  const draw = uniform(1);
  const pairs = new Map<string, [number, number]>();
  while (pairs.size < count) {
    const pair: [number, number] = [draw(...first), draw(...second)];
    pairs.set(pair.join(), pair);
  }
  return [...pairs.values()];
}
