import { badFile } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { check, select, sizeOf } from '@tensorport/graph/ir';
import { checkFloats, checkRank, checkShape } from '../../expectations.js';
import { operator } from '../../operator.js';
import { checkTokens, ngramEnds, occurrences } from './tokens.js';

export const NGramRepeatBlock = operator(2, ({ inputs: [tokens, scores], attributes, label }) => {
  const size = attributes.int('ngram_size');
  if (size < 1) throw badFile(`ngram_size must be at least 1, but is ${size}`);
  checkTokens('input_ids', tokens, 'int64');
  checkFloats(scores);
  checkRank('input_ids', tokens, 2);
  checkRank('scores', scores, 2);
  const vocabulary = sizeOf(scores, 1);
  checkShape('scores', scores, [sizeOf(tokens, 0), vocabulary]);
  const found = ngramEnds(tokens, size);
  if (!found || dims.equal(vocabulary, 0)) return scores;
  const [ends, repeats] = found;
  const blocked = select(occurrences(ends, vocabulary, repeats), -Infinity, scores);
  return check(blocked, select(repeats, ends, 0), {
    low: 0,
    high: dims.subtract(vocabulary, 1),
    problem: `${label}: a token must be from {low} to {high}, but is {found}`,
  });
});
