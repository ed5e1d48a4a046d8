import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  check,
  convert,
  elementwise,
  fromSize,
  gather,
  iota,
  less,
  maximum,
  narrow,
  reduce,
  reduceInPlace,
  reshape,
  select,
  sizeOf,
  subtract,
  transpose,
} from '@tensorport/graph/ir';
import { correlate } from '../convolve.js';
import { checkFloats, checkRank, checkShape } from '../expectations.js';
import { operator } from '../operator.js';
import { checkIndexType } from '../positions.js';

const UNPADDED = { strides: [1], dilations: [1], before: [0], after: [0] };

/** Each row holds a word's characters and then zeros. Its vector is a convolution's greatest response. */
export const WordConvEmbedding = operator(4, ({ inputs, attributes, label }) => {
  const [words, weights, bias, table] = inputs;
  checkIndexType(words);
  checkFloats(weights, bias, table);
  checkRank('the words', words, 2);
  checkRank('the weights', weights, 4);
  checkRank('the table of characters', table, 2);
  const stated = (name: string, size: dims.Dim): dims.Dim =>
    attributes.int(name, -1) === -1 ? size : attributes.int(name);
  const count = stated('embedding_size', sizeOf(weights, 0));
  const width = stated('conv_window_size', sizeOf(weights, 2));
  const depth = stated('char_embedding_size', sizeOf(table, 1));
  checkShape('the weights', weights, [count, 1, width, depth]);
  if (dims.less(width, 1) || dims.less(sizeOf(words, 1), width)) {
    throw invalid(`a window of ${dims.present(width)} does not suit ${dims.format(words.shape)}`);
  }

  const isWord = less(0, narrow(words, 1, 0, 1));
  const lengths = reduceInPlace(convert(less(0, words), 'int64'), 'add', [1]);
  const reach = select(isWord, maximum(lengths, fromSize('int64', width)), 0);
  const read = select(less(iota('int64', words.shape, 1), reach), words, 0);
  const problem = `${label}: a character must be from {low} to {high}, but is {found}`;
  const range = { low: 0, high: dims.subtract(sizeOf(table, 0), 1), problem };
  const vectors = transpose(gather(table, check(read, read, range), 0), [0, 2, 1]);
  const filters = transpose(reshape(weights, [count, width, depth]), [0, 2, 1]);
  const responses = correlate(vectors, filters, bias, 1, UNPADDED);
  const last = reshape(subtract(reach, fromSize('int64', width)), [sizeOf(words, 0), 1, 1]);
  const isPast = less(last, iota('int64', responses.shape, 2));
  const greatest = reduce(select(isPast, -Infinity, responses), 'maximum', [2]);
  return select(isWord, elementwise('tanh', greatest), 0);
});
