// Operators that line one sequence up with another. The lengths of their results depend on every element.

import { type HostTensor, hostTensor } from '@tensorport/core';
import { allocateBytes, HeldMemory, isTurnOver, type Steps } from '@tensorport/core/backend';
import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { convert, describe, reshape } from '@tensorport/graph/ir';
import { checkFloats, checkRank, checkShape } from '../../expectations.js';
import { onHost } from '../../host.js';
import { allOf, operator } from '../../operator.js';
import { checkTokens } from './tokens.js';

const ELEMENTS_PER_STEP = 1 << 14;

/** The ways into a cell, as a bit for each axis that they move along. */
const [DOWN, ACROSS] = [1, 2];

export const DynamicTimeWarping = operator(1, ({ inputs: [costs] }) => {
  checkFloats(costs);
  const { shape } = costs;
  if (shape.length !== 2 && !(shape.length === 3 && dims.equal(shape[0] as dims.Dim, 1))) {
    throw invalid(`it needs one matrix where it has ${describe(costs)}`);
  }
  const matrix = convert(reshape(costs, shape.slice(-2)), 'float32');
  return onHost([matrix], ([given]) => cheapestPath(given as HostTensor<'float32'>));
});

function* cheapestPath(costs: HostTensor<'float32'>): Steps<HostTensor[]> {
  const [rows, columns] = costs.shape as [number, number];
  using _room = HeldMemory.take(costs.data.length, 'the moves of DynamicTimeWarping');
  const moves = yield* bestMoves(costs.data, columns);
  const longest = moves.length > 0 ? rows + columns : 0;
  // The path is found from its end, so it fills each half from the back.
  const both = new Int32Array(2 * longest);
  let start = longest;
  for (let [row, column] = [rows - 1, columns - 1]; row >= 0 && column >= 0; ) {
    both[--start] = row;
    both[longest + start] = column;
    const move = moves[row * columns + column] as number;
    if (move & DOWN) row--;
    if (move & ACROSS) column--;
    if (start % ELEMENTS_PER_STEP === 0) yield;
  }
  const length = longest - start;
  both.copyWithin(longest, longest + start);
  return [{ dtype: 'int32', shape: [2, length], data: both.slice(start, longest + length) }];
}

/** The way that reaches each cell at the least cost. Any tie goes across, as in Whisper. */
function* bestMoves(costs: Float32Array, columns: number): Steps<Uint8Array> {
  const moves = allocateBytes(costs.length);
  const totals = new Float32Array(Math.min(columns, costs.length)).fill(Infinity);
  let [corner, left] = [0, Infinity];
  for (let at = 0; at < costs.length; at++) {
    const column = at % columns;
    if (column === 0 && at > 0) corner = left = Infinity;
    const above = totals[column] as number;
    const isCorner = corner < above && corner < left;
    const isAbove = above < corner && above < left;
    moves[at] = isCorner ? DOWN | ACROSS : isAbove ? DOWN : ACROSS;
    left = Math.fround((isCorner ? corner : isAbove ? above : left) + (costs[at] as number));
    totals[column] = left;
    corner = above;
    if (at % ELEMENTS_PER_STEP === 0 && isTurnOver()) yield;
  }
  return moves;
}

export const BifurcationDetector = operator([3, 4], ({ inputs, attributes }) => {
  const [source, current, match, guess] = inputs;
  const [least, most] = [attributes.int('min_ngram_size', 1), attributes.int('max_ngram_size', 3)];
  if (least < 1 || most < least) throw badFile(`n-grams cannot have ${least} to ${most} tokens`);
  for (const given of allOf(inputs)) checkTokens('each input', given, 'int64');
  for (const given of allOf([source, current, guess])) checkRank('a list of tokens', given, 1);
  checkShape(
    'prev_suffix_match_idx',
    match,
    match.shape.map(() => 1),
  );
  return onHost(allOf(inputs), function* (hosts) {
    const [from, sofar, last, next] = hosts as readonly [Tokens, Tokens, Tokens, Tokens?];
    const tokens = next
      ? joined(sofar.data, yield* agreed(next.data, from.data, Number(last.data[0])))
      : sofar.data;
    const end = yield* endOfSuffix(from.data, tokens, least, most);
    return [
      { dtype: 'int64', shape: [tokens.length], data: tokens },
      hostTensor('int64', last.shape, [end]),
    ];
  });
});

type Tokens = HostTensor<'int64'>;

/** The guess up to and with its first token that differs from the source, which it follows from `start`. */
function* agreed(guess: BigInt64Array, source: BigInt64Array, start: number): Steps<BigInt64Array> {
  const rest = source.length - start;
  if (start < 0 || rest < 0) {
    throw invalid(`prev_suffix_match_idx must be from 0 to ${source.length}, but is ${start}`);
  }
  if (guess.length !== rest + 1) {
    throw invalid(`pred_tokens must have ${rest + 1} tokens, but has ${guess.length}`);
  }
  let same = 0;
  while (same < rest && guess[same] === source[start + same]) {
    if (++same % ELEMENTS_PER_STEP === 0) yield;
  }
  return guess.subarray(0, same + 1);
}

function joined(first: BigInt64Array, second: BigInt64Array): BigInt64Array {
  const both = new BigInt64Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

/** Where in the source the longest n-gram ends that `tokens` end in, or -1 if that is not one place. */
function* endOfSuffix(
  source: BigInt64Array,
  tokens: BigInt64Array,
  least: number,
  most: number,
): Steps<number> {
  // Each longer n-gram can end only where the one before it does.
  const ends = new Int32Array(source.length);
  let [count, found] = [source.length, -1];
  for (let size = 1; size <= Math.min(most, tokens.length); size++) {
    const [token, before] = [tokens[tokens.length - size], count];
    count = 0;
    for (let at = 0; at < before; at++) {
      const end = size === 1 ? at + 1 : (ends[at] as number);
      if (source[end - size] === token) ends[count++] = end;
      if (at % ELEMENTS_PER_STEP === 0 && isTurnOver()) yield;
    }
    if (count === 0) break;
    if (size >= least) found = count === 1 ? (ends[0] as number) : -1;
    if (size >= least && found === source.length) break;
  }
  return found;
}
