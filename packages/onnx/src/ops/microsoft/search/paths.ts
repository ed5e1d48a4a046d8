// The searches that follow one path for each entry of the batch: the best token, or one that is drawn.

import * as dims from '@tensorport/graph/dims';
import {
  add,
  argsort,
  asRows,
  check,
  concat,
  convert,
  cumulative,
  divide,
  elementwise,
  equal,
  fromSize,
  gatherElements,
  iota,
  less,
  listed,
  maximum,
  minimum,
  multiply,
  narrow,
  reduce,
  reduceInPlace,
  reshape,
  scalar,
  select,
  sizeOf,
  softmax,
  subtract,
  type Value,
  withZeros,
} from '@tensorport/graph/ir';
import { positionOf } from '../../extreme.js';
import { rowOf } from '../../recurrent-layer.js';
import { stepsTaken } from './beams.js';
import { lastLogits, processed, RULES } from './processors.js';
import type { Settings } from './settings.js';
import {
  and,
  asColumn,
  atLeast,
  not,
  numberFrom,
  occurrences,
  or,
  paddedTo,
  tailOf,
} from './tokens.js';
import type { Wires } from './wires.js';
import { part } from './wiring.js';

/** The minimal standard generator, which is C++'s default on Linux. A seed so gives onnxruntime's draws. */
const [MULTIPLIER, MODULUS] = [16807, 2 ** 31 - 1];

const EXTENDED = ['tokens', 'isDone', 'going'] as const;

export const scorePaths = part(
  'scorePaths',
  { reads: [...RULES, 'logits'], writes: ['scores'] },
  (given, context) => ({
    scores: processed(lastLogits(given.logits, sizeOf(given.tokens, 0), context), given, context),
  }),
);

export const chooseBest = part(
  'chooseBest',
  { reads: ['scores', 'tokens', 'isDone'], writes: EXTENDED },
  (given, context) => extended(given, positionOf('maximum', given.scores, 1), context),
);

/** Padding takes the place of the token that ends a sequence, and of all after it. */
function extended(
  { tokens, isDone: wasDone }: Pick<Wires, 'tokens' | 'isDone'>,
  chosen: Value,
  { end, pad }: Settings,
): Record<(typeof EXTENDED)[number], Value> {
  const ids = convert(chosen, 'int32');
  const isDone = or(wasDone, asRows(equal(ids, end)));
  return {
    tokens: concat([tokens, select(asColumn(isDone), pad, ids)], 1),
    isDone,
    going: reduce(not(isDone), 'maximum', [0]),
  };
}

export const closePaths = part(
  'closePaths',
  { reads: ['tokens', 'places'], writes: ['sequences'] },
  ({ tokens, places }, { pad }) => ({ sequences: paddedTo(places, tokens, pad) }),
);

export const seedDraws = part(
  'seedDraws',
  { reads: ['seed'], writes: ['random'] },
  ({ seed }, { label }) => {
    if (!seed) return { random: scalar('int64', 1) };
    const number = numberFrom(seed, 'int64');
    const problem = `${label}: a seed must be from {low} to {high}, but is {found}`;
    const checked = check(number, number, { low: 0, high: MODULUS, problem });
    return { random: maximum(elementwise('remainder', checked, MODULUS), 1) };
  },
);

/** Nucleus sampling: the least likely tokens, beyond a share of `top_p`, get `filter_value`. */
export const filterTail = part(
  'filterTail',
  { reads: ['scores'], writes: ['scores'] },
  ({ scores }, { sampling }) => {
    const order = argsort(scores, sampling.isCustom ? 'descending' : 'ascending');
    const shares = cumulative(softmax(gatherElements(scores, order, 1), [1]), 'add', 1);
    const isCut = sampling.isCustom ? pastShare(shares, sampling) : belowShare(shares, sampling);
    const cut = occurrences(order, sizeOf(scores, 1), isCut);
    return { scores: select(cut, sampling.filterValue, scores) };
  },
);

/** With the likeliest first: each token after the one that passes `top_p`. */
function pastShare(shares: Value, { topP }: Settings['sampling']): Value {
  const before = narrow(withZeros(shares, 1, 1, 0), 1, 0, sizeOf(shares, 1));
  return and(less(topP, before), less(0, iota('int32', shares.shape, 1)));
}

/** With the least likely first: those that add up to no more than what `top_p` leaves. */
function belowShare(shares: Value, { topP, leastKept }: Settings['sampling']): Value {
  const last = fromSize('int64', dims.subtract(sizeOf(shares, 1), 1));
  const isSpare = atLeast(maximum(subtract(last, leastKept), 0), iota('int64', shares.shape, 1));
  return and(elementwise('lessOrEqual', shares, Math.fround(1 - topP)), isSpare);
}

export const chooseDrawn = part(
  'chooseDrawn',
  { reads: ['scores', 'tokens', 'isDone', 'random'], writes: [...EXTENDED, 'random'] },
  (given, context) => {
    const { scores } = given;
    const [fractions, random] = draw(given.random, dims.exact(sizeOf(scores, 0)));
    const shares = cumulative(softmax(scores, [1]), 'add', 1);
    const total = tailOf(shares);
    // A fraction may round up to 1, which must not pass the last token that is possible.
    const isPassed = and(atLeast(multiply(fractions, total), shares), less(shares, total));
    const chosen = reduceInPlace(convert(isPassed, 'int32'), 'add', [1]);
    return { ...extended(given, chosen, context), random };
  },
);

/** `[count, 1]` fractions, and the next state. Each takes two numbers, of which float32 sees the second. */
function draw(state: Value, count: number): [fractions: Value, state: Value] {
  const jumps = [1];
  const next = (x: number): number => (x * MULTIPLIER) % MODULUS;
  while (jumps.length <= count) jumps.push(next(next(jumps.at(-1) as number)));
  const numbers = elementwise(
    'remainder',
    multiply(listed('int64', [count + 1], jumps), state),
    MODULUS,
  );
  const fractions = divide(convert(add(narrow(numbers, 0, 1, count), -1), 'float32'), MODULUS - 1);
  return [asColumn(minimum(fractions, 1)), reshape(narrow(numbers, 0, count, 1), [])];
}

/** `[batch, vocabulary]`: what the last tokens were drawn from. */
export const lastScores = part(
  'lastScores',
  { reads: ['firstScores', 'laterScores'], writes: ['stepScores'] },
  (given) => {
    const taken = stepsTaken(given);
    return { stepScores: rowOf(taken, dims.subtract(sizeOf(taken, 0), 1)) };
  },
);
