// From logits to the scores that tokens are chosen by, in the order of onnxruntime's rules.

import { badFile } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  check,
  convert,
  describe,
  divide,
  equal,
  fromSize,
  iota,
  isFloat,
  less,
  multiply,
  narrow,
  reshape,
  scalar,
  select,
  sizeOf,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import { checkShape } from '../../expectations.js';
import { rowsFrom } from './prompts.js';
import { and, ngramEnds, numberFrom, occurrences, or, tailOf } from './tokens.js';
import type { Wires } from './wires.js';
import type { Context } from './wiring.js';

/** The score of a token that is ruled out: the least finite float32. */
export const LOWEST: number = -(2 - 2 ** -23) * 2 ** 127;

/** The wires that `processed` reads. */
export const RULES = [
  'prompt',
  'origins',
  'tokens',
  'minLength',
  'repetitionPenalty',
  'vocabularyMask',
  'prefixMask',
  'temperature',
  'presenceMask',
] as const;

type Rules = Pick<Wires, (typeof RULES)[number]>;

/** `[rows, vocabulary]`: the logits of each row's last token, as float32. */
export function lastLogits(logits: Value, rows: dims.Dim, { vocabulary }: Context): Value {
  const [count = -1, length = 0, size = 0] = logits.shape;
  const least = Math.max(vocabulary, 2);
  const isWhole = logits.shape.length === 3 && isFloat(logits.dtype) && dims.equal(count, rows);
  if (!isWhole || dims.less(length, 1) || dims.less(size, least)) {
    throw badFile(
      `its logits must be floats of [${dims.present(rows)}, length, ${least} or more], but are ${describe(logits)}`,
    );
  }
  const all = reshape(tailOf(logits), [rows, size]);
  return convert(vocabulary ? narrow(all, 1, 0, vocabulary) : all, 'float32');
}

export function processed(given: Value, rules: Rules, context: Context): Value {
  const { repetitionPenalty: penalty, temperature, presenceMask, origins, tokens } = rules;
  const size = sizeOf(given, 1);
  let scores = penalty ? penalized(given, tokens, penalty, context.label) : given;
  const bans = bansOf(rules, size, context);
  if (bans.length > 0) scores = select(or(...bans), LOWEST, scores);
  if (temperature) scores = cooled(scores, numberFrom(temperature, 'float32'));
  if (context.sampling.temperature !== 1) {
    scores = cooled(scores, scalar('float32', context.sampling.temperature));
  }
  if (!presenceMask) return scores;
  checkShape('presence_mask', presenceMask, [sizeOf(origins, 0), size]);
  const costs = multiply(convert(presenceMask, 'float32'), context.sampling.presencePenalty);
  return subtract(scores, costs);
}

/** Makes each token that a row already has less likely. */
function penalized(scores: Value, tokens: Value, given: Value, label: string): Value {
  const penalty = numberFrom(given, 'float32');
  const problem = `${label}: repetition_penalty must be above 0`;
  const lowered = select(less(scores, 0), multiply(scores, penalty), divide(scores, penalty));
  const all = select(occurrences(tokens, sizeOf(scores, 1)), lowered, scores);
  return check(all, convert(less(0, penalty), 'int32'), { low: 1, high: 1, problem });
}

function cooled(scores: Value, temperature: Value): Value {
  return divide(scores, select(less(0, temperature), temperature, 1));
}

/** Marks on the tokens that cannot come next, each of which broadcasts to `[rows, size]`. */
function bansOf(rules: Rules, size: dims.Dim, { ngram, end }: Context): Value[] {
  const { prompt, origins, tokens, minLength, vocabularyMask, prefixMask } = rules;
  checkShape('vocab_mask', vocabularyMask, [size]);
  checkShape('prefix_vocab_mask', prefixMask, [sizeOf(origins, 0), size]);
  const length = fromSize('int64', sizeOf(tokens, 1));
  const isFirst = equal(length, fromSize('int64', sizeOf(prompt, 1)));
  const repeated = ngram > 0 ? ngramEnds(tokens, ngram) : undefined;
  return [
    repeated && occurrences(repeated[0], size, repeated[1]),
    vocabularyMask && equal(vocabularyMask, 0),
    prefixMask && and(isFirst, equal(rowsFrom(prefixMask, origins, 0), 0)),
    minLength &&
      and(less(length, numberFrom(minLength, 'int64')), equal(iota('int32', [size], 0), end)),
  ].filter((ban) => ban !== undefined);
}
