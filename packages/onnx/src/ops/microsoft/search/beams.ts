// Beam search, for all entries of the batch at once.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  argsort,
  asRows,
  broadcast,
  concat,
  convert,
  divide,
  elementwise,
  equal,
  fromSize,
  gather,
  gatherElements,
  gatherPoints,
  iota,
  less,
  logSoftmax,
  maximum,
  multiply,
  narrow,
  reduce,
  reshape,
  select,
  sizeOf,
  softmax,
  topK,
  type Value,
  withZeros,
  wrapped,
} from '@tensorport/graph/ir';
import { sizeIn } from '../../arguments.js';
import { LOWEST, lastLogits, processed, RULES } from './processors.js';
import { withTimestamps } from './timestamps.js';
import { and, asColumn, filled, not, numberFrom, or, paddedTo, tailOf } from './tokens.js';
import type { Wires } from './wires.js';
import { part } from './wiring.js';

/** All beams start alike, so all but the first start too low to be chosen. */
const UNUSED_BEAM = -1e9;

const HELD = ['finished', 'finishedScores', 'tokens', 'places', 'lengthPenalty'] as const;
type Held = Pick<Wires, (typeof HELD)[number]>;
type Finished = Pick<Wires, 'finished' | 'finishedScores'>;

export const openBeams = part(
  'openBeams',
  { reads: ['origins', 'places'], writes: ['totals', 'finished', 'finishedScores'] },
  ({ origins: { shape }, places }, { pad }) => ({
    totals: select(equal(iota('int32', shape, 1), 0), filled('float32', shape, 0), UNUSED_BEAM),
    finished: filled('int32', [...shape, ...places.shape], pad),
    finishedScores: filled('float32', shape, -Infinity),
  }),
);

export const scoreBeams = part(
  'scoreBeams',
  { reads: [...RULES, 'logits', 'totals', 'processor'], writes: ['scores'] },
  (given, context) => {
    const { logits, tokens, totals, processor } = given;
    const odds = logSoftmax(lastLogits(logits, sizeOf(tokens, 0), context), [1]);
    const plain = processed(odds, given, context);
    const scores = processor ? withTimestamps(plain, tokens, processor, context) : plain;
    return { scores: add(scores, asColumn(asRows(totals))) };
  },
);

export const chooseBeams = part(
  'chooseBeams',
  {
    reads: [...HELD, 'scores', 'isDone'],
    writes: ['tokens', 'parents', 'totals', 'finished', 'finishedScores', 'isDone', 'going'],
  },
  (given, { end, pad, stopsEarly }) => {
    const { tokens, finishedScores } = given;
    const beams = dims.exact(sizeOf(finishedScores, 1));
    const { totals, parents, ids } = candidatesOf(given.scores, sizeOf(finishedScores, 0), beams);
    const [isEnd, wasDone] = [equal(ids, end), asColumn(given.isDone)];
    const best = (x: Value): Value => narrow(x, 1, 0, beams);
    const ending = and(best(isEnd), not(wasDone));
    const kept = withFinished(given, best(parents), best(totals), ending, pad);
    const isDone = or(given.isDone, isSettled({ ...given, ...kept }, totals, stopsEarly));

    const order = best(argsort(convert(isEnd, 'int32')));
    const next = (x: Value, ifDone: number): Value =>
      select(wasDone, ifDone, gatherElements(x, order, 1));
    const rows = next(parents, 0);
    return {
      ...kept,
      tokens: concat([gather(tokens, asRows(rows), 0), asColumn(asRows(next(ids, pad)))], 1),
      parents: rows,
      totals: next(totals, 0),
      isDone,
      going: reduce(not(isDone), 'maximum', [0]),
    };
  },
);

/** The best ways to go on, `[batch, 2 × beams]` of them, since one from each beam may end. */
function candidatesOf(
  scores: Value,
  batch: dims.Dim,
  beams: number,
): Record<'totals' | 'parents' | 'ids', Value> {
  const all = reshape(scores, [batch, dims.multiply(beams, sizeOf(scores, 1))]);
  const [totals, places] = topK(all, 2 * beams, { axis: 1, largest: true }) as [Value, Value];
  const size = fromSize('int64', sizeOf(scores, 1));
  return {
    totals,
    parents: add(divide(places, size), multiply(iota('int64', places.shape, 0), beams)),
    ids: convert(wrapped(places, size), 'int32'),
  };
}

/** A total as the score of a sequence of the present length. */
function perLength(totals: Value, { tokens, lengthPenalty }: Held): Value {
  const length = fromSize('float32', sizeOf(tokens, 1));
  if (!lengthPenalty) return divide(totals, length);
  return divide(totals, elementwise('power', length, numberFrom(lengthPenalty, 'float32')));
}

/** The best of the finished sequences and those of `rows` that are `ending`. The older wins a tie. */
function withFinished(
  held: Held,
  rows: Value,
  totals: Value,
  ending: Value,
  pad: number,
): Finished {
  const { finished, finishedScores, tokens, places } = held;
  const own = select(ending, maximum(perLength(totals, held), LOWEST), -Infinity);
  const scores = concat([finishedScores, own], 1);
  const sequences = concat([finished, gather(paddedTo(places, tokens, pad), rows, 0)], 1);
  const order = narrow(argsort(scores, 'descending'), 1, 0, sizeOf(finishedScores, 1));
  return {
    finished: gatherPoints(sequences, [iota('int64', order.shape, 0), order]),
    finishedScores: gatherElements(scores, order, 1),
  };
}

/** `[batch]`: whether each beam has a finished sequence, and no candidate promises a better one. */
function isSettled(held: Held, totals: Value, stopsEarly: boolean): Value {
  const worst = asRows(tailOf(held.finishedScores));
  const isFull = less(-Infinity, worst);
  if (stopsEarly) return isFull;
  // onnxruntime steps through the candidates by the number of beams, although each entry has twice
  // as many. So an entry after the first stops by those of its neighbours, and that decides its result.
  const beams = fromSize('int64', sizeOf(held.finishedScores, 1));
  const [entry, place] = [0, 1].map((axis) => iota('int64', totals.shape, axis)) as [Value, Value];
  const seen = gather(asRows(totals), add(multiply(entry, beams), place), 0);
  return and(isFull, not(less(worst, perLength(reduce(seen, 'maximum', [1]), held))));
}

/** The scores have the dtype of the penalties. */
function inOutputType(x: Value, given: Pick<Wires, 'lengthPenalty' | 'repetitionPenalty'>): Value {
  return convert(x, (given.lengthPenalty ?? given.repetitionPenalty ?? x).dtype);
}

export const closeBeams = part(
  'closeBeams',
  {
    reads: [...HELD, 'totals', 'isDone', 'returnedCount', 'repetitionPenalty'],
    writes: ['sequences', 'sequenceScores'],
  },
  (given, { pad }) => {
    const { totals, isDone, returnedCount, tokens } = given;
    const [count, beams] = [returnedCount ? sizeIn(returnedCount) : 1, sizeOf(totals, 1)];
    if (dims.less(count, 1) || dims.less(beams, count)) {
      throw invalid(
        `num_return_sequences must be from 1 to ${dims.present(beams)}, but is ${dims.present(count)}`,
      );
    }
    const rows = reshape(iota('int64', [sizeOf(tokens, 0)], 0), totals.shape);
    const ending = broadcast(not(isDone), totals.shape, [0]);
    const { finished, finishedScores } = withFinished(given, rows, totals, ending, pad);
    return {
      sequences: narrow(finished, 1, 0, count),
      sequenceScores: inOutputType(narrow(finishedScores, 1, 0, count), given),
    };
  },
);

/** `[steps, batch, beams, vocabulary]`, with zeros for the steps that were not needed. */
export const stackScores = part(
  'stackScores',
  {
    reads: [
      'firstScores',
      'laterScores',
      'origins',
      'places',
      'prompt',
      'lengthPenalty',
      'repetitionPenalty',
    ],
    writes: ['stepScores'],
  },
  (given) => {
    const taken = stepsTaken(given);
    const [count, , size] = taken.shape as [dims.Dim, dims.Dim, dims.Dim];
    const most = dims.subtract(sizeOf(given.places, 0), sizeOf(given.prompt, 1));
    const all = withZeros(taken, 0, 0, dims.subtract(most, count));
    return { stepScores: inOutputType(reshape(all, [most, ...given.origins.shape, size]), given) };
  },
);

/** `[steps, rows, vocabulary]`. A loop that never ran knows no shape for its scores. */
export function stepsTaken(given: Pick<Wires, 'firstScores' | 'laterScores'>): Value {
  const { firstScores, laterScores } = given;
  if (!firstScores) return laterScores;
  const first = reshape(firstScores, [1, ...firstScores.shape]);
  return dims.equal(sizeOf(laterScores, 0), 0) ? first : concat([first, laterScores], 0);
}

/** `[batch]`: how likely Whisper finds it, after the prompt, that nothing is said. */
export const noSpeech = part(
  'noSpeech',
  {
    reads: ['logits', 'origins', 'lengthPenalty', 'repetitionPenalty'],
    writes: ['silence'],
  },
  (given, context) => {
    const { shape } = given.origins;
    const odds = softmax(lastLogits(given.logits, dims.product(shape), context), [1]);
    const token = context.whisper.noSpeech;
    if (token < 0 || !dims.less(token, sizeOf(odds, 1))) {
      throw badFile(`no_speech_token_id must be in the vocabulary, but is ${token}`);
    }
    const byBeam = reshape(narrow(odds, 1, token, 1), shape);
    return { silence: inOutputType(asRows(narrow(byBeam, 1, 0, 1)), given) };
  },
);
