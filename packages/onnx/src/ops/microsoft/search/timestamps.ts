// Whisper's rules for timestamps, which are all tokens from `firstTimestamp` up.

import * as dims from '@tensorport/graph/dims';
import {
  add,
  check,
  convert,
  equal,
  fromSize,
  gatherElements,
  iota,
  less,
  maximum,
  reduceInPlace,
  select,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';
import { logSumExp } from '../../logits.js';
import { LOWEST } from './processors.js';
import { and, atLeast, not, numberFrom, or } from './tokens.js';
import type { Context } from './wiring.js';

/** The value of `logits_processor` that turns these rules on. */
const TIMESTAMPS = 1;
/** Speech starts within a second, in steps of 20 ms. */
const LATEST_FIRST = 50;

export function withTimestamps(
  scores: Value,
  tokens: Value,
  processor: Value,
  context: Context,
): Value {
  const isOn = equal(numberFrom(processor, 'int32'), TIMESTAMPS);
  const { firstTimestamp } = context.whisper;
  if (firstTimestamp < 0) {
    const problem = `${context.label}: timestamps need the attribute "beginning_timestamp_token_id"`;
    return check(scores, convert(isOn, 'int32'), { low: 0, high: 0, problem });
  }
  const ids = iota('int32', scores.shape, 1);
  const allowed = select(bansOf(ids, tokens, context), LOWEST, scores);
  const isText = less(ids, firstTimestamp);
  const bestText = reduceInPlace(select(isText, allowed, -Infinity), 'maximum', [1]);
  // A timestamp comes next if all of them together are likelier than any one other token.
  const isDue = less(bestText, logSumExp(select(isText, -Infinity, allowed), [1]));
  return select(isOn, select(and(isDue, isText), LOWEST, allowed), scores);
}

/** Timestamps come in pairs, apart from the first, and never go back. */
function bansOf(ids: Value, tokens: Value, { whisper, start, end }: Context): Value {
  const { firstTimestamp } = whisper;
  const isAmong = (...some: number[]): Value => or(...some.map((id) => equal(ids, id)));
  const places = iota('int64', tokens.shape, 1);
  const lastPlace = fromSize('int64', dims.subtract(sizeOf(tokens, 1), 1));
  const stamps = select(atLeast(tokens, firstTimestamp), places, -1);
  const latest = reduceInPlace(stamps, 'maximum', [1]);
  const earlier = reduceInPlace(select(less(stamps, lastPlace), stamps, -1), 'maximum', [1]);

  const hasBegun = atLeast(earlier, 0);
  const endsInOne = equal(latest, lastPlace);
  const isOpen = and(endsInOne, hasBegun, less(add(earlier, 1), lastPlace));
  const time = gatherElements(tokens, maximum(latest, 0), 1);
  const isPast = or(less(ids, time), and(equal(ids, time), not(isOpen)));
  const isStamp = atLeast(ids, firstTimestamp);
  return or(
    isAmong(whisper.noTimestamps, whisper.startOfLm),
    and(hasBegun, isAmong(start, whisper.translate, whisper.transcribe)),
    and(endsInOne, not(isOpen), isStamp),
    and(isOpen, less(ids, end)),
    and(atLeast(latest, 0), isStamp, isPast),
    and(not(hasBegun), less(firstTimestamp, add(ids, -LATEST_FIRST))),
  );
}
